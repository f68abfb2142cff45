/* Other people's programs, unmodified, in strict mode. The argument is a pattern of test names. */
#include "process.h"
#include "suite.h"

#include <netinet/in.h>
#include <signal.h>

/* The socket stays bound, so the kernel gives the port to nobody else. The servers set
 * SO_REUSEADDR, and can still listen there. */
static unsigned reserve_port(void)
{
    struct sockaddr_in name = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof name;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    require(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
                bind(fd, (struct sockaddr *)&name, size) == 0 &&
                getsockname(fd, (struct sockaddr *)&name, &size) == 0,
            "find a free port");
    return ntohs(name.sin_port);
}

/* The server and the client each have a launcher of their own. The report is the client's. */
static void run_pair(const char *options, const char *command, const char *text)
{
    static struct process server;
    unsigned port = reserve_port();
    process_start(&server, "exec \"$SIMULATE\" --loopback-only %s -- %s -p %u", options, command,
                  port);
    process_await_output(&server, "host: listening");
    expect(0, text,
           "exec \"$SIMULATE\" --report report.json --loopback-only %s -- %s -p %u "
           "127.0.0.1",
           options, command, port);
    process_finish(&server);
    if (server.status != 0 || strstr(server.output, "invalid data") != NULL) {
        fail_msg("the server of %s ended with %d:\n%s", command, server.status, server.output);
    }
    assert_int_equal(reported("totals.errors"), 0);
}

TEST(pingpong_over_rc)
{
    run_pair("--strict", "ibv_rc_pingpong -c -n 50", "50 iters");
    assert_int_equal(reported("totals.opcodes.send"), 50);
    /* libmlx5 copies a block with one ST4 on AArch64, and with eight moves on x86-64. */
#if defined(__aarch64__)
    assert_int_equal(reported("totals.stores.64"), 50);
#else
    assert_int_equal(reported("totals.stores.8"), 50 * 8);
#endif
    run_pair("", "ibv_rc_pingpong -c -n 50 -e -N", "50 iters");
    run_pair("--strict --link-layer roce", "ibv_rc_pingpong -c -n 50 -g 4", "50 iters");
}

TEST(pingpong_over_ud_and_a_shared_receive_queue)
{
    run_pair("--strict", "ibv_ud_pingpong -c -n 50", "50 iters");
    run_pair("--strict --link-layer roce", "ibv_ud_pingpong -c -n 50 -g 1 -s 1000", "50 iters");
    run_pair("--strict", "ibv_srq_pingpong -c -n 64", "64 iters");
}

TEST(perftest_writes_reads_sends_and_does_atomics_on_rc_and_dc)
{
    static const char *const cases[][2] = {
        {"ib_write_bw -q 4 -l 4", "totals.opcodes.write"},
        {"ib_read_bw", "totals.opcodes.read"},
        {"ib_send_bw", "totals.opcodes.send"},
        {"ib_atomic_bw -A CMP_AND_SWAP", "totals.opcodes.compareSwap"},
        {"ib_write_bw -c DC", "totals.opcodes.write"},
        {"ib_write_lat", "totals.opcodes.write"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char command[64];
        (void)snprintf(command, sizeof command, "%s -F -n 100", cases[i][0]);
        run_pair("--strict", command, "#iterations");
        assert_true(reported(cases[i][1]) >= 100);
    }
}

static void run_ucx(const char *options, const char *mode, const char *arguments)
{
    const char *output = expect(0, "Final:",
                                "UCX_IB_MMIO_MODE=%s exec \"$SIMULATE\" --report report.json "
                                "--loopback-only %s -- "
                                "\"$UCX_PERFTEST\" -l -d mlx5_0:1 -n 500 -w 10 %s",
                                mode, options, arguments);
    assert_null(strstr(output, "ERROR"));
    assert_true(reported("totals.wqes") >= 500);
}

TEST(ucx_runs_on_each_transport_with_the_stores_that_its_mode_implies)
{
    static const char *const transports[] = {
        "-t am_bw -s 100 -x rc_mlx5", "-t am_bw -s 100 -x dc_mlx5", "-t am_bw -s 100 -x ud_mlx5"};
    for (size_t i = 0; i < COUNT_OF(transports); i++) {
        run_ucx("--strict --without devx", "bf_post", transports[i]);
        assert_int_equal(reported("totals.blueflamePosts"), reported("totals.wqes"));
        assert_int_equal(reported("totals.stores.16"), 4 * reported("totals.blocks"));
        assert_string_equal(reported_text("queues.0.setUp"), "verbs");
        run_ucx("--strict --without devx", "db", transports[i]);
        assert_int_equal(reported("totals.doorbells"), reported("totals.wqes"));
    }
}

TEST(ucx_runs_by_polling_and_without_blueflame)
{
    run_ucx("", "auto", "-t put_bw -x rc_mlx5");
    run_ucx("", "auto", "-t cswap -s 8 -x dc_mlx5");
    run_ucx("--strict --profile no-blueflame", "auto", "-t get -D bcopy -x rc_mlx5");
    assert_int_equal(reported("totals.blueflamePosts"), 0);
    assert_string_equal(reported_text("queues.0.page.type"), "non-cached");
}

/* Debian's UCX is linked in an order that makes it patch whichever mmap dlsym finds first. */
TEST(ucx_of_the_distribution_lists_the_mlx5_transports)
{
    expect(0, "Transport: rc_mlx5",
           "UCX_MODULES=ib exec \"$SIMULATE\" --loopback-only -- ucx_info -d -t rc_mlx5");
}

TEST(ucx_runs_between_two_processes)
{
    run_pair("--strict --without devx",
             "env UCX_TLS=rc_x UCX_FENCE_MODE=weak \"$UCX_PERFTEST\" -t tag_bw -n 300 -w 10",
             "Final:");
    assert_true(reported("totals.opcodes.send") >= 300);
}

TEST(ucx_takes_verbs_where_devx_has_no_events)
{
    run_ucx("--strict --without devx-events", "auto", "-t put_bw -x rc_mlx5");
    assert_string_equal(reported_text("queues.0.setUp"), "verbs");
}

TEST(devx_carries_each_operation_on_rc_and_dc_in_each_mode)
{
    static const char *const modes[][2] = {{"bf_post", "totals.blueflamePosts"},
                                           {"bf_post_mt", "totals.blueflamePosts"},
                                           {"db", "totals.doorbells"}};
    static const char *const operations[][2] = {{"put_bw", "totals.opcodes.write"},
                                                {"get -D bcopy", "totals.opcodes.read"},
                                                {"am_bw -s 100", "totals.opcodes.send"},
                                                {"cswap -s 8", "totals.opcodes.compareSwap"},
                                                {"fadd -s 4", "totals.opcodes.maskedFetchAdd"}};
    for (size_t i = 0; i < 2 * COUNT_OF(modes) * COUNT_OF(operations); i++) {
        const char *const *mode = modes[i / 2 % COUNT_OF(modes)];
        const char *const *operation = operations[i / 2 / COUNT_OF(modes)];
        char arguments[64];
        (void)snprintf(arguments, sizeof arguments, "-x %s_mlx5 -t %s", i % 2 == 0 ? "rc" : "dc",
                       operation[0]);
        run_ucx("--strict", mode[0], arguments);
        assert_string_equal(reported_text("queues.0.setUp"), "devx");
        assert_true(reported(operation[1]) >= 500);
        assert_int_equal(reported(mode[1]), reported("totals.wqes"));
    }
}

TEST(devx_queues_show_their_context_and_wqes_in_the_report)
{
    run_ucx("--strict --record-wqes 2", "db", "-t put_bw -s 8 -x rc_mlx5");
    assert_string_equal(reported_text("queues.0.page.type"), "write-combining");
    assert_string_equal(reported_text("queues.0.context.receiveQueue"), "shared");
    assert_int_equal(reported("queues.0.context.atomicMode"), 3);
    assert_int_equal(reported("queues.0.context.cqeBytes"), 128);
    /* The second RDMA write: index 1, opcode 8, three segments, and 8 bytes inline. */
    const char *wqe = reported_text("queues.0.wqeBytes.1");
    assert_int_equal(strlen(wqe), 2 * 48);
    assert_memory_equal(wqe, "00000108", 8);
    assert_memory_equal(wqe + 64, "80000008", 8);
    assert_string_equal(reported_text("queues.0.wqeBytes.2"), "");
}

TEST(devx_lets_ucp_put_and_add_between_two_processes_with_its_own_fences_and_gid)
{
    static const char *const cases[][3] = {
        {"--strict", "rc_x \"$UCX_PERFTEST\" -t ucp_put_bw", "totals.opcodes.write"},
        {"--strict", "dc_x \"$UCX_PERFTEST\" -t ucp_fadd -s 8", "totals.opcodes.fetchAdd"},
        {"--strict --link-layer roce", "rc_x \"$UCX_PERFTEST\" -t tag_bw -E sleep", "totals.wqes"},
        {"--strict --link-layer roce", "dc_x \"$UCX_PERFTEST\" -t ucp_put_bw", "totals.wqes"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char command[128];
        (void)snprintf(command, sizeof command, "env UCX_TLS=%s -n 100 -w 10", cases[i][1]);
        run_pair(cases[i][0], command, "Final:");
        assert_true(reported(cases[i][2]) >= 100);
    }
}

TEST(devx_lets_gga_copy_within_a_process_and_between_two)
{
    run_ucx("--strict --profile bluefield3", "auto", "-t get -D zcopy -s 4096 -x gga_mlx5");
    assert_true(reported("totals.opcodes.dmaCopy") >= 500);
    /* Each side of put_lat waits to see the other's bytes arrive. */
    run_pair("--strict --profile bluefield3",
             "\"$UCX_PERFTEST\" -d mlx5_0:1 -x gga_mlx5 -t put_lat -D zcopy -s 4096 -n 20 -w 1",
             "Final:");
    assert_true(reported("totals.opcodes.dmaCopy") >= 20);
    assert_null(strstr(expect(0, "rc_mlx5",
                              "exec \"$SIMULATE\" --loopback-only --profile bluefield3 --without "
                              "exported-keys -- \"${UCX_PERFTEST%%/*}/ucx_info\" -d"),
                       "gga_mlx5"));
}

/* Debian 12's UCX copies to BlueFlame with memmove, a defect that strict mode would report. */
#define DISTRIBUTIONS_UCX "env UCX_MODULES=ib UCX_IB_MMIO_MODE=db "

TEST(devx_carries_the_ucx_of_the_distribution_too)
{
    run_pair("--strict", DISTRIBUTIONS_UCX "UCX_TLS=dc_x ucx_perftest -t tag_bw -n 100 -w 10",
             "Final:");
    assert_true(reported("totals.opcodes.send") >= 100);
    run_pair("--strict --link-layer roce",
             DISTRIBUTIONS_UCX "UCX_TLS=rc_x ucx_perftest -t ucp_put_bw -n 100 -w 10", "Final:");
    assert_true(reported("totals.opcodes.write") >= 100);
}

/* UCX never initialises the lock of a DEVX doorbell page, so the heap's contents decide whether it
 * is held: here the heap is filled. The deadline is in CPU time, which no load can stretch. */
static void run_on_a_filled_heap(int status, const char *mode, const char *options,
                                 const char *transport)
{
    expect(status, "",
           "ulimit -t 2 && GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.perturb=1 "
           "UCX_IB_MMIO_MODE=%s exec \"$SIMULATE\" --report report.json --strict "
           "--loopback-only --profile bluefield3 %s -- \"$UCX_PERFTEST\" -l -d mlx5_0:1 -n 50 -w 1 "
           "-t put_bw -D zcopy -s 4096 -x %s",
           mode, options, transport);
}

TEST(db_lock_hangs_ucx_at_its_first_post_on_devx_and_works_on_verbs)
{
    static const char *const transports[] = {"rc_mlx5", "dc_mlx5", "gga_mlx5"};
    run_on_a_filled_heap(0, "db_lock", "--without devx", "rc_mlx5");
    assert_true(reported("totals.doorbells") >= 50);
    for (size_t i = 0; i < COUNT_OF(transports); i++) {
        run_on_a_filled_heap(0, "db", "", transports[i]);
        run_on_a_filled_heap(-SIGKILL, "db_lock", "", transports[i]);
        assert_int_equal(reported("totals.opcodes.write") + reported("totals.opcodes.dmaCopy"), 0);
    }
}

TEST(mpi_runs_collectives_on_four_ranks_by_either_path)
{
    static const char *const paths[] = {"", "--without devx"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        expect(0, "4 ranks, 0 wrong",
               "UCX_TLS=rc_x,self exec \"$SIMULATE\" --strict --loopback-only --report report.json "
               "%s -- \"$MPIRUN\" -n 4 --oversubscribe --allow-run-as-root --mca pml ucx "
               "--mca btl self \"$BUILD/collective\"",
               paths[i]);
        assert_true(reported("totals.opcodes.read") + reported("totals.opcodes.write") >= 12);
        assert_int_equal(reported("totals.errors"), 0);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pingpong_over_rc),
        cmocka_unit_test(pingpong_over_ud_and_a_shared_receive_queue),
        cmocka_unit_test(perftest_writes_reads_sends_and_does_atomics_on_rc_and_dc),
        cmocka_unit_test(ucx_runs_on_each_transport_with_the_stores_that_its_mode_implies),
        cmocka_unit_test(ucx_runs_by_polling_and_without_blueflame),
        cmocka_unit_test(ucx_of_the_distribution_lists_the_mlx5_transports),
        cmocka_unit_test(ucx_runs_between_two_processes),
        cmocka_unit_test(ucx_takes_verbs_where_devx_has_no_events),
        cmocka_unit_test(devx_carries_each_operation_on_rc_and_dc_in_each_mode),
        cmocka_unit_test(devx_queues_show_their_context_and_wqes_in_the_report),
        cmocka_unit_test(
            devx_lets_ucp_put_and_add_between_two_processes_with_its_own_fences_and_gid),
        cmocka_unit_test(devx_lets_gga_copy_within_a_process_and_between_two),
        cmocka_unit_test(devx_carries_the_ucx_of_the_distribution_too),
        cmocka_unit_test(db_lock_hangs_ucx_at_its_first_post_on_devx_and_works_on_verbs),
        cmocka_unit_test(mpi_runs_collectives_on_four_ranks_by_either_path),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
