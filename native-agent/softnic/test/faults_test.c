/* Each fault and profile, as a program meets it. */
#include "process.h"
#include "suite.h"

#include <signal.h>
#include <time.h>

enum {
    EXIT_SET_UP = 10
};

static void post(int status, const char *text, const char *options, const char *arguments)
{
    expect(status, text, "exec \"$SIMULATE\" --report report.json %s -- \"$BUILD/poster\" %s",
           options, arguments);
}

TEST(a_doorbell_is_lost_always_or_once_in_n_or_by_the_size_of_its_wqe)
{
    post(1, "lost at 1", "--fault lost-doorbell", "doorbell 9 8 100");
    post(1, "lost at 1", "--fault lost-doorbell", "copy16 9 8 100");
    post(1, "lost at 50", "--fault lost-doorbell=every:50", "copy16 99 8 100");
    assert_int_equal(reported("totals.lostDoorbells"), 1);
    post(0, "completed 20", "--fault lost-doorbell=multi-block", "copy16 20 28");
    post(1, "lost at 1", "--fault lost-doorbell=multi-block", "copy16 20 29 100");
}

TEST(a_fault_on_one_kind_of_store_spares_the_other_even_when_they_start_alike)
{
    post(1, "lost at 1", "--fault lost-doorbell=doorbell", "doorbell 5 8 100");
    post(0, "completed 5", "--fault lost-doorbell=doorbell", "copy8 5");
    post(0, "completed 5", "--fault lost-doorbell=doorbell", "hesitant 5");
    /* A copy descheduled after its first store passes for a doorbell, so any may be lost first. */
    post(1, "lost at", "--fault lost-doorbell=blueflame", "copy8 5 8 100");
    post(0, "completed 5", "--fault lost-doorbell=blueflame", "doorbell 5");
}

TEST(corruption_hits_exactly_its_range_of_sizes)
{
    post(1, "corrupt at 1", "--fault corrupt-payload", "doorbell 1 1");
    post(0, "completed", "--fault corrupt-payload=35-226", "doorbell 5 34");
    post(1, "corrupt at 1", "--fault corrupt-payload=35-226", "doorbell 5 35");
    post(1, "corrupt at 1", "--fault corrupt-payload=35-226", "doorbell 5 226");
    post(0, "completed", "--fault corrupt-payload=35-226", "doorbell 5 227");
}

TEST(the_nth_wqe_fails_and_only_on_the_named_device)
{
    post(1, "syndrome 0x14 at 7", "--devices 2 --fault error-cqe=7@mlx5_1", "copy16 9 8 30000 1");
    post(0, "completed 9", "--devices 2 --fault error-cqe=7@mlx5_1", "copy16 9 8 30000 0");
}

TEST(a_port_is_down_from_the_start_or_goes_down_and_stays_so)
{
    expect(0, "PORT_DOWN", "\"$SIMULATE\" --fault port-down -- ibv_devinfo");
    expect(0, "1: DOWN",
           "\"$SIMULATE\" --fault port-down=20 -- sh -c '\"$BUILD/poster\" doorbell 20 && "
           "\"$BUILD/poster\" doorbell 1 | grep -q 0x15 && "
           "cat /sys/class/infiniband/mlx5_0/ports/1/state'");
}

TEST(doorbell_pages_and_locked_memory_run_out)
{
    post(EXIT_SET_UP, "create a QP: Cannot allocate memory", "--fault uar-exhausted", "doorbell 1");
    post(0, "thread domain no", "--fault uar-exhausted=1", "doorbell 1");
    post(0, "thread domain yes", "--fault uar-exhausted=2", "doorbell 1");
    post(EXIT_SET_UP, "register memory: Cannot allocate memory", "--fault low-memlock=16384",
         "doorbell 1");
    post(0, "completed", "--fault low-memlock=1048576", "doorbell 1");
    expect(0, "16\n", "\"$SIMULATE\" --fault low-memlock=16384 -- sh -c 'ulimit -l'");
}

TEST(a_crash_kills_the_poster_and_the_report_survives)
{
    post(-SIGBUS, "", "--fault crash", "doorbell 1");
    post(-SIGSEGV, "", "--fault crash=SIGSEGV", "doorbell 1");
    post(-SIGKILL, "", "--fault crash=SIGKILL --strict", "doorbell 1");
    assert_int_equal(reported("queues.0.doorbells"), 1);
}

TEST(a_slow_store_delays_its_own_kind_and_no_other)
{
    struct timespec start;
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    post(0, "completed", "--fault slow-store=blueflame:100000", "copy16 10");
    clock_gettime(CLOCK_MONOTONIC, &end);
    assert_true((end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec >=
                1000000000);
    /* Were these delayed, they would take hours. */
    post(0, "completed", "--fault slow-store=blueflame:10000000", "doorbell 1000");
}

TEST(profiles_and_missing_features_show_through_libmlx5)
{
    post(0, "blueflame 256, thread domain yes", "", "copy16 3");
    post(0, "blueflame 0, thread domain no", "--profile no-blueflame --strict", "doorbell 3");
    post(0, "blueflame 256, thread domain no", "--without thread-domain --strict", "copy16 3");
    post(0, "completed", "--without devx", "copy16 3");
    expect(0, "41692", "\"$SIMULATE\" --profile bluefield3 -- ibv_devinfo");
    expect(0, "SOFTWARE_MODEL", "\"$SIMULATE\" --devices 64 -- ibv_devinfo -d mlx5_63");
    expect(0, "ATOMIC_NONE", "\"$SIMULATE\" --without atomics -- ibv_devinfo -v");
    expect(EXIT_SET_UP, "create a QP", "\"$SIMULATE\" -- \"$BUILD/chain\" copy read 0");
    expect(EXIT_SET_UP, "run the first WQE",
           "\"$SIMULATE\" --profile bluefield3 --without transpose -- \"$BUILD/chain\" transpose "
           "read 0");
}

TEST(a_port_goes_down_and_a_card_vanishes_for_as_long_as_a_file_exists)
{
    static const char script[] =
        "await() { until \"$@\" >/dev/null 2>&1; do sleep 0.02; done; }; "
        "card=/sys/class/infiniband/mlx5_0; "
        "ibv_devices | grep -q mlx5_0 && exit 1; rm gone; await test -e $card; "
        "touch down; await grep DOWN $card/ports/1/state; "
        "\"$BUILD/poster\" doorbell 1 | grep -q 0x15 || exit 2; "
        "rm down; await grep ACTIVE $card/ports/1/state; \"$BUILD/poster\" doorbell 1 || exit 3; "
        "touch gone; await test ! -e $card; ibv_devices | grep -o \"mlx5_.\"; "
        "rm gone; await test -e $card; cat $card/ports/1/counters/link_downed";
    expect(0, "completed 1\nmlx5_1\n1\n",
           "touch gone && \"$SIMULATE\" --devices 2 --fault port-down-while=down "
           "--fault absent-while=gone@mlx5_0 -- sh -c '%s'",
           script);
}

TEST(a_link_retrains_narrower_or_waits_for_a_subnet_manager_for_as_long_as_a_file_exists)
{
    static const char script[] =
        "await() { until grep -q \"$1\" $card/$2; do sleep 0.02; done; }; "
        "card=/sys/class/infiniband/mlx5_0; touch half narrow; "
        "await \"^200 Gb/sec (2X NDR)\" ports/1/rate; await ^8 device/current_link_width; "
        "ibv_devinfo -v | grep -o 2X; \"$BUILD/poster\" doorbell 1 >/dev/null || exit 1; "
        "rm half narrow; touch unmanaged; await ^400 ports/1/rate; await INIT ports/1/state; "
        "await ^16 device/current_link_width; "
        "ibv_devinfo | grep -o PORT_INIT; cat $card/ports/1/phys_state "
        "$card/device/current_link_width";
    expect(0, "2X\nPORT_INIT\n5: LinkUp\n16\n",
           "\"$SIMULATE\" --fault half-rate-while=half --fault narrow-pcie-while=narrow "
           "--fault no-subnet-manager-while=unmanaged -- sh -c '%s'",
           script);
}

TEST(firmware_that_allows_only_relaxed_keys_refuses_a_strict_one)
{
    post(EXIT_SET_UP, "register memory: Operation not supported", "--relaxed-keys-only",
         "doorbell 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_doorbell_is_lost_always_or_once_in_n_or_by_the_size_of_its_wqe),
        cmocka_unit_test(a_fault_on_one_kind_of_store_spares_the_other_even_when_they_start_alike),
        cmocka_unit_test(corruption_hits_exactly_its_range_of_sizes),
        cmocka_unit_test(the_nth_wqe_fails_and_only_on_the_named_device),
        cmocka_unit_test(a_port_is_down_from_the_start_or_goes_down_and_stays_so),
        cmocka_unit_test(doorbell_pages_and_locked_memory_run_out),
        cmocka_unit_test(a_crash_kills_the_poster_and_the_report_survives),
        cmocka_unit_test(a_slow_store_delays_its_own_kind_and_no_other),
        cmocka_unit_test(profiles_and_missing_features_show_through_libmlx5),
        cmocka_unit_test(a_port_goes_down_and_a_card_vanishes_for_as_long_as_a_file_exists),
        cmocka_unit_test(
            a_link_retrains_narrower_or_waits_for_a_subnet_manager_for_as_long_as_a_file_exists),
        cmocka_unit_test(firmware_that_allows_only_relaxed_keys_refuses_a_strict_one),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
