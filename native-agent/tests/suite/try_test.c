/* belfry try on one node, under real UCX. */
#include "support/client.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NODE SHIPPED "--loopback-only "
#define TRY SHIPPED_TREE "/libexec/belfry-try --json --timeout 300 --published /nowhere"
#define TRY_NEW TRY " --ucx " NEW_UCX

/* Warnings are left out, since they depend on the machine's /dev/shm. */
static const json_t *expect_job_passed(const struct ending *ending)
{
    expect_json(ending->result, "{'outcome':'passed','reason':null,'step':null,'simulated':true}");
    assert_int_equal(ending->status, 0);
    return ending->result;
}

/* By the software NIC's own account. */
static long long wqes_on(const struct ending *ending, const char *transport, const char *device)
{
    long long sum = 0;
    const json_t *queues = json_at(ending->report, "queues");
    for (size_t i = 0; i < json_array_size(queues); i++) {
        const json_t *queue = json_array_get(queues, i);
        if (strcmp(text_at(queue, "transport"), transport) == 0 &&
            strcmp(text_at(queue, "device"), device) == 0) {
            sum += number_at(queue, "wqes");
        }
    }
    return sum;
}

static void a_healthy_node_passes_every_step_on_rc_and_dc_under_either_ucx(void **state)
{
    (void)state;
    static const char *const CALLS[][2] = {{TRY, "1.13."},
                                           {TRY " --ucx " NEW_UCX "/bin/ucx_info", "1.22."},
                                           {SANITIZED_TRY " --json --timeout 300", "1.13."}};
    for (size_t i = 0; i < COUNT_OF(CALLS); i++) {
        const struct ending *ending = agent_run(NODE, "%s", CALLS[i][0]);
        const json_t *result = expect_job_passed(ending);
        expect_contains(text_at(result, "ucx.version"), CALLS[i][1]);
        expect_json(result, "{'revision':null,'lanes':[{'transport':'rc_mlx5','device':'mlx5_0:1'},"
                            "{'transport':'dc_mlx5','device':'mlx5_0:1'}]}");
        assert_int_equal(json_array_size(json_at(result, "steps")), 17);
        assert_true(wqes_on(ending, "rc", "mlx5_0") > 4095); /* more than a receive queue holds */
        assert_true(wqes_on(ending, "dc", "mlx5_0") > 512);
    }
}

static void it_agrees_with_a_perftest_pair_on_which_settings_break_a_job(void **state)
{
    (void)state;
    json_t *recorded = json_load_file(TESTS "/data/perftest-outcomes.json", 0, NULL);
    const json_t *cases = json_at(recorded, "cases");
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *known = json_array_get(cases, i);
        char node[256];
        text_format(node, sizeof node, NODE "%s", text_at(known, "settings"));
        expect_json(agent_run(node, TRY_NEW)->result, "{'outcome':'%s'}",
                    json_is_true(json_at(known, "runs")) ? "passed" : "failed");
    }
    json_decref(recorded);
}

static void a_failure_names_its_step_and_lane_and_a_fix(void **state)
{
    (void)state;
    const struct ending *ending = agent_run(NODE "UCX_IB_MLX5_DEVX=no", TRY_NEW);
    expect_contains(expect_finding(ending, "failed", "ucx_traffic_failed"),
                    "step fence on rc_mlx5/mlx5_0:1");
    expect_contains(text_at(ending->result, "findings.0.fix"), "UCX_FENCE_MODE=weak");

    ending = agent_run(NODE "UCX_RC_TX_QUEUE_LEN=many", TRY_NEW);
    expect_contains(expect_finding(ending, "failed", "ucx_cannot_start"), "'many'");
    expect_json(ending->result, "{'step':'worker','rejectedKey':'TX_QUEUE_LEN'}");
}

static void one_wrong_bit_is_found_in_a_small_message_and_in_one_of_megabytes(void **state)
{
    (void)state;
    static const char *const NODES[] = {NODE "--fault corrupt-payload=170-180",
                                        NODE "--fault corrupt-payload=1000000-3000000"};
    for (size_t i = 0; i < COUNT_OF(NODES); i++) {
        expect_contains(
            expect_finding(agent_run(NODES[i], TRY_NEW), "failed", "ucx_traffic_failed"),
            "bytes arrived with 0x");
    }
}

static void every_rail_carries_traffic_and_a_bad_one_is_named(void **state)
{
    (void)state;
    const struct ending *ending = agent_run(NODE "--devices 4", TRY_NEW);
    expect_job_passed(ending);
    for (char device[] = "mlx5_0"; device[5] < '4'; device[5]++) {
        assert_true(wqes_on(ending, "rc", device) > 512);
    }
    /* With no UD, each rail's RC is connected through tcp. */
    ending = agent_run(NODE "UCX_TLS=rc_mlx5,tcp --devices 4", TRY_NEW);
    expect_job_passed(ending);
    assert_true(wqes_on(ending, "rc", "mlx5_3") > 512);
    /* Left to itself, UCX uses the first two or three. */
    ending = agent_run(NODE "--devices 4 --fault corrupt-payload=170-180@mlx5_3", TRY_NEW);
    expect_contains(expect_finding(ending, "failed", "ucx_traffic_failed"),
                    "step rails (tag) on rc_mlx5/mlx5_3:1");
}

static void a_rank_that_is_slow_to_exit_hides_no_failure_of_the_other(void **state)
{
    (void)state;
#define SLOW_EXIT NODE "SLOW_DRIVER=exit LD_PRELOAD=" SLOW_DRIVER
    expect_job_passed(agent_run(SLOW_EXIT, TRY_NEW));
    /* The second rank hangs on mlx5_5, and meanwhile the first finishes. */
    expect_contains(
        expect_finding(agent_run(SLOW_EXIT " --devices 6 --fault lost-doorbell@mlx5_5", TRY_NEW),
                       "failed", "ucx_traffic_failed"),
        "mlx5_5:1");
}

static void a_crash_fails_and_a_job_that_is_killed_or_gets_no_cpu_is_inconclusive(void **state)
{
    (void)state;
    expect_contains(
        expect_finding(agent_run(NODE "UCX_HANDLE_ERRORS=freeze --fault crash=SIGSEGV", TRY_NEW),
                       "failed", "ucx_cannot_start"),
        "died of signal 11");
    expect_finding(agent_run(NODE "--fault crash=SIGKILL", TRY_NEW), "inconclusive",
                   "worker_killed");
    /* A hang is called after 2 s. */
    expect_finding(agent_run(NODE "--fault crash=SIGSTOP", TRY_NEW " --timeout 3"), "inconclusive",
                   "run_timeout");
}

static pid_t number_in_file(const char *path)
{
    json_t *number = json_load_file(path, JSON_DECODE_ANY, NULL);
    pid_t value = (pid_t)json_integer_value(number);
    json_decref(number);
    return value;
}

static void no_rank_outlives_the_program(void **state)
{
    (void)state;
    int input = -1;
    char command[512];
    const char *pid_file = scratch_file("pid", "0");
    text_format(command, sizeof command, "/bin/sh %s",
                scratch_file("start.sh", "echo $$ >%s; exec " TRY_NEW, pid_file));
    pid_t launcher = agent_start(NODE "--fault crash=SIGSTOP", command, &input);
    pid_t program = 0;
    pid_t rank = 0;
    AWAIT((program = number_in_file(pid_file)) != 0 && (rank = child_of(program)) != 0)
    kill(program, SIGKILL);
    AWAIT(!is_alive(rank))
    await_exit(launcher);
    close(input);
}

static void a_log_that_a_job_could_not_open_fails_and_one_that_it_could_is_left_alone(void **state)
{
    (void)state;
    const struct ending *ending = agent_run(NODE "UCX_LOG_FILE=/missing/x.log", TRY_NEW);
    expect_finding(ending, "failed", "ucx_cannot_start");
    expect_json(ending->result, "{'step':'load','rejectedKey':'LOG_FILE'}");

    char node[256];
    struct stat log;
    text_format(node, sizeof node, NODE "UCX_IB_MTU=7 UCX_IB_SL=x UCX_LOG_FILE=%s",
                scratch_file("job.log", "kept\n"));
    ending = agent_run(node, TRY_NEW);
    expect_json(ending->result, "{'overridden':['LOG_FILE'],'rejectedKey':'SL'}");
    assert_int_equal(stat(scratch_path("job.log"), &log), 0);
    assert_int_equal(log.st_size, strlen("kept\n"));
}

static void staying_off_the_cards_passes_only_where_the_settings_ask_for_it(void **state)
{
    (void)state;
    static const char *const ASKED[] = {NODE "UCX_TLS=tcp,self", NODE "UCX_TLS=sm,self",
                                        NODE "UCX_TLS=^ib", NODE "UCX_TLS=^rc,ud,dc,gga",
                                        NODE "UCX_NET_DEVICES=lo"};
    for (size_t i = 0; i < COUNT_OF(ASKED); i++) {
        expect_json(json_at(expect_job_passed(agent_run(ASKED[i], TRY_NEW)), "findings.0"),
                    "{'code':'ucx_no_rdma','severity':'warning'}");
    }
    /* Under UCX 1.13 this denies UD too. */
    expect_job_passed(agent_run(NODE "UCX_TLS=^rc,dc", TRY));
    static const char *const UNASKED[][2] = {
        {NODE "UCX_NET_DEVICES=mlx5_9:1", "'mlx5_9:1' is not available"},
        {NODE "UCX_IB_GID_INDEX=99", "index=99"},
        {NODE "--fault port-down", "No port of this node's cards is active"},
        {NODE "UCX_TLS=^dc --fault port-down", "No port of this node's cards is active"},
        {NODE "UCX_TLS=^rc,ud --fault port-down", "No port of this node's cards is active"},
        {NODE "UCX_TLS=^rc,dc --fault port-down", "No port of this node's cards is active"},
        {NODE "UCX_TLS=^ud,ud:aux UCX_IB_GID_INDEX=99", "index=99"},
        {NODE "MLX5_TOTAL_UUARS=1024", "MLX5_TOTAL_UUARS is 1024"},
        {NODE "MLX5_NUM_LOW_LAT_UUARS=16", "MLX5_NUM_LOW_LAT_UUARS is 16"},
    };
    for (size_t i = 0; i < COUNT_OF(UNASKED); i++) {
        expect_contains(expect_finding(agent_run(UNASKED[i][0], TRY_NEW), "failed", "ucx_no_rdma"),
                        UNASKED[i][1]);
    }
    expect_finding(agent_run(NODE "--devices 0", TRY_NEW), "inconclusive", "no_device");
}

/* The software NIC keeps its files in /dev/shm, so it is started again inside. */
static const struct ending *run_in_namespaces(const char *setup, const char *command)
{
    return agent_run(
        NODE, "/usr/bin/env -u LD_PRELOAD unshare --map-root-user --mount --ipc /bin/sh -e %s",
        scratch_file("setup.sh",
                     "%s\nexec " SHIPPED_TREE "/libexec/belfry-simulate --loopback-only -- %s\n",
                     setup, command));
}

static void a_limit_that_stops_the_job_is_named(void **state)
{
    (void)state;
    expect_contains(expect_finding(agent_run(NODE "--fault low-memlock=8388608", TRY_NEW), "failed",
                                   "memlock_limit"),
                    "256 MiB");
    expect_finding(agent_run(NODE "--fault uar-exhausted", TRY_NEW), "inconclusive",
                   "uar_exhausted");
    expect_contains(
        expect_finding(run_in_namespaces("mount -t tmpfs -o size=2m none /dev/shm", TRY), "failed",
                       "shared_memory_limit"),
        "/dev/shm has");
    expect_contains(expect_finding(run_in_namespaces("echo 1 >/proc/sys/kernel/shmmni", TRY_NEW),
                                   "failed", "shared_memory_limit"),
                    "kernel.shmmni leaves 1");
    /* UCX 1.22 gets by for two ranks, and would not for one on each core. */
    const struct ending *ending =
        run_in_namespaces("mount -t tmpfs -o size=4m none /dev/shm", TRY_NEW);
    expect_json(expect_job_passed(ending),
                "{'findings':[{'code':'shared_memory_limit','severity':'warning'}]}");
}

static void it_passes_within_the_256_mib_a_card_that_the_doctor_asks_for(void **state)
{
    (void)state;
    expect_job_passed(agent_run(NODE "--fault low-memlock=268435456", TRY));
    expect_job_passed(agent_run(NODE "--fault low-memlock=268435456", TRY_NEW));
    expect_job_passed(agent_run(NODE "--devices 4 --fault low-memlock=1073741824", TRY_NEW));
}

static void a_broken_install_is_named_with_the_loaders_own_words(void **state)
{
    (void)state;
    expect_contains(
        expect_finding(
            run_in_namespaces("mount --bind /dev/null " NEW_UCX "/lib/libmlx5.so.1", TRY_NEW),
            "failed", "ucx_install_broken"),
        "libmlx5.so.1: file too short");
    /* UCX goes on without this module, on plain verbs. */
    char *text = json_dumps(
        run_in_namespaces("mount --bind /dev/null " NEW_UCX "/lib/ucx/libuct_ib_mlx5.so.0", TRY_NEW)
            ->result,
        0);
    expect_contains(text, "module libuct_ib_mlx5.so.0 does not load");
    free(text);
    /* Debian's libucs, under the libucp of 1.22. */
    const char *message = expect_finding(agent_run(NODE "LD_PRELOAD=libucs.so.0", TRY_NEW),
                                         "failed", "ucx_install_broken");
    expect_contains(message, "undefined symbol");
    expect_contains(
        expect_finding(agent_run(NODE "--devices 26", TRY), "failed", "ucx_cannot_start"),
        "Assertion");
}

static void
it_says_which_revision_the_job_reads_and_when_that_is_not_the_published_one(void **state)
{
    (void)state;
    static const char BLOCK[] =
        "# BEGIN Belfry: edits inside this block are overwritten. Use belfry "
        "config set. Revision %d.\n[Belfry managed settings]\n"
        "UCX_TLS=sm,self\n# END Belfry\n";
    char node[256];
    assert_int_equal(mkdir(scratch_path("old"), 0700), 0);
    scratch_file("old/ucx.conf", BLOCK, 6);
    scratch_file("ucx.env", "UCX_TLS=sm,self\n");
    const char *published = scratch_file("ucx.conf", BLOCK, 7);

    text_format(node, sizeof node, NODE "UCX_CONFIG_DIR=%s", scratch_path(""));
    const json_t *result = expect_job_passed(agent_run(node, TRY " --published %s", published));
    expect_json(result, "{'revision':7,'ucx':{'confFiles':['%s']}}", published);
    char *text = json_dumps(result, 0);
    assert_null(strstr(text, "file_not_read"));
    free(text);

    static const char *const UNREAD[][2] = {{"old", "reads revision 6, and"},
                                            {"none", "does not read revision 7"}};
    for (size_t i = 0; i < COUNT_OF(UNREAD); i++) {
        text_format(node, sizeof node, NODE "UCX_CONFIG_DIR=%s", scratch_path(UNREAD[i][0]));
        text = json_dumps(agent_run(node, TRY " --published %s", published)->result, 0);
        expect_contains(text, UNREAD[i][1]);
        free(text);
    }

    /* As the shipped TaskProlog gives a job its settings. */
    expect_json(agent_run(NODE "UCX_TLS=sm,self", TRY " --published %s", published)->result,
                "{'revision':7,'ucx':{'confFiles':[]}}");
}

static void a_wrong_call_says_what_is_wrong(void **state)
{
    (void)state;
    static const char *const CALLS[][2] = {
        {"--ucx /nowhere", "no libucp.so.0 belongs to '/nowhere'"},
        {"--timeout 1m", "--timeout must be a whole number"},
        {"--timeout", "--timeout needs a value"},
        {"now", "does not take 'now'"},
        {"--rank 1", "go with --meet"},
        {"--meet /tmp", "No launcher has given this process a rank"},
        {"--meet /tmp --rank 2 --ranks 2", "Rank 2 is not one of 2"},
        {"--meet /missing/meeting --rank 0 --ranks 1", "No such file or directory"},
    };
    for (size_t i = 0; i < COUNT_OF(CALLS); i++) {
        const struct ending *ending = agent_run(NODE, SANITIZED_TRY " --json %s", CALLS[i][0]);
        assert_int_equal(ending->status, 2);
        expect_contains(text_at(ending->result, "detail"), CALLS[i][1]);
    }
}

static void the_one_file_runs_in_a_root_that_has_only_libc(void **state)
{
    (void)state;
    char setup[1024];
    text_format(
        setup, sizeof setup,
        "root=%s; mkdir $root; cp " SHIPPED_TREE "/libexec/belfry-try $root;"
        "cp --parents $(ldd $root/belfry-try | grep -Eo '/\\S*/(ld-|lib(c|dl|pthread)\\.)\\S*')"
        " $root",
        scratch_path("root"));
    expect_finding(
        run_in_namespaces(setup, "env -u LD_PRELOAD unshare --root $root /belfry-try --json"),
        "inconclusive", "ucx_unavailable");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_healthy_node_passes_every_step_on_rc_and_dc_under_either_ucx),
        cmocka_unit_test(it_agrees_with_a_perftest_pair_on_which_settings_break_a_job),
        cmocka_unit_test(a_failure_names_its_step_and_lane_and_a_fix),
        cmocka_unit_test(one_wrong_bit_is_found_in_a_small_message_and_in_one_of_megabytes),
        cmocka_unit_test(every_rail_carries_traffic_and_a_bad_one_is_named),
        cmocka_unit_test(a_rank_that_is_slow_to_exit_hides_no_failure_of_the_other),
        cmocka_unit_test(a_crash_fails_and_a_job_that_is_killed_or_gets_no_cpu_is_inconclusive),
        cmocka_unit_test(no_rank_outlives_the_program),
        cmocka_unit_test(a_log_that_a_job_could_not_open_fails_and_one_that_it_could_is_left_alone),
        cmocka_unit_test(staying_off_the_cards_passes_only_where_the_settings_ask_for_it),
        cmocka_unit_test(a_limit_that_stops_the_job_is_named),
        cmocka_unit_test(it_passes_within_the_256_mib_a_card_that_the_doctor_asks_for),
        cmocka_unit_test(a_broken_install_is_named_with_the_loaders_own_words),
        cmocka_unit_test(
            it_says_which_revision_the_job_reads_and_when_that_is_not_the_published_one),
        cmocka_unit_test(a_wrong_call_says_what_is_wrong),
        cmocka_unit_test(the_one_file_runs_in_a_root_that_has_only_libc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
