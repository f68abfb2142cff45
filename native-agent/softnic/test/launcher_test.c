/* belfry-simulate as a command. */
#include "process.h"
#include "suite.h"

#include <signal.h>

#define NO_LITTER "! ls -d belfry-simulate-* 2>/dev/null"

static struct process process;

TEST(a_mistake_exits_2_and_says_what_is_accepted)
{
    static const char *const cases[][2] = {
        {"--profile connectx9 -- true", "connectx7, no-blueflame, bluefield3, ls64"},
        {"--fault lost-dorbell -- true", "lost-doorbell, corrupt-payload"},
        {"--fault lost-doorbell=often -- true", "multi-block, always, every:N"},
        {"--fault lost-doorbell=every:0 -- true", "from 1 to"},
        {"--fault corrupt-payload=9-3 -- true", "MAX in corrupt-payload"},
        {"--fault crash@mlx5_1 -- true", "Add --devices 2"},
        {"--without dc,teleport -- true", "unknown feature 'teleport'"},
        {"--reorder=chaos -- true", "relaxed-ordering, adaptive-routing, pcie-atomics"},
        {"--seed -1 -- true", "whole number"},
        {"--seed 18446744073709551616 -- true", "whole number"},
        {"--devices=65 -- true", "from 0 to 64"},
        {"--strict=no -- true", "takes no value"},
        {"--report -- true", "--report needs a value"},
        {"--report missing/r.json -- true", "No such file"},
        {"--stirct -- true", "--profile, --fault, --strict"},
        {"--profile \"$(printf 'a\\033b')\" -- true", "'a?b'"},
        {"--node 254 -- true", "from 0 to 253"},
        {"--mtu 1500 -- true", "256, 512, 1024, 2048, 4096"},
        {"--subnet 1@mlx5_2 -- true", "Add --devices 3"},
        {"--pkeys 0xffff,,1 -- true", "such as 0xffff,0x8001"},
        {"--pkeys 0x8001 --link-layer roce -- true", "no partitions"},
        {"--role router -- true", "adapter, virtual-function, switch-management"},
        {"--link-layer roce@mlx5_1 -- true", "Add --devices 2"},
        {"--link-layer roce --fault dead-leg -- true", "needs --bond"},
        {"--bond -- true", "need --link-layer roce"},
        {"--fault absent-while -- true", "needs a file"},
        {"--fault unreachable=1 -- true", "takes no value"},
        {"--record-wqes 9 -- true", "Add --report"},
        {"--strict", "no command"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect(2, cases[i][1], "\"$SIMULATE\" %s", cases[i][0]);
    }
    expect(127, "cannot run 'no-such-program'", "\"$SIMULATE\" -- no-such-program");
    expect(0, "", NO_LITTER);
}

TEST(help_lists_profiles_and_faults)
{
    assert_non_null(strstr(expect(0, "bluefield3", "\"$SIMULATE\" --help"), "slow-store"));
}

TEST(input_status_and_death_by_signal_pass_through)
{
    expect(42, "hello", "echo hello | \"$SIMULATE\" --seed=3 -- sh -c 'cat; exit 42'");
    expect(-SIGUSR2, "", "exec \"$SIMULATE\" -- sh -c 'kill -USR2 $$'");
    expect(0, "", NO_LITTER);
}

TEST(a_signal_to_the_launcher_reaches_the_command)
{
    process_start(&process, "exec \"$SIMULATE\" -- sh -c 'trap \"exit 9\" TERM; echo ready; "
                            "while :; do sleep 0.05; done'");
    process_await_output(&process, "ready");
    kill(process.pid, SIGTERM);
    process_finish(&process);
    assert_int_equal(process.status, 9);
}

TEST(killing_the_launcher_ends_the_command_and_leaves_no_litter)
{
    process_start(&process, "exec \"$SIMULATE\" -- sh -c 'echo $$ ready; exec sleep 1000'");
    process_await_output(&process, "ready");
    expect(0, "belfry-simulate-", "ls");
    kill(process.pid, SIGKILL);
    process_finish(&process);
    expect(0, "",
           "until " NO_LITTER
           " && ! grep -qs '^State:.[RSD]' /proc/%ld/status; do sleep 0.02; done",
           strtol(process.output, NULL, 10));
}

TEST(a_launch_clears_away_an_abandoned_directory_but_no_live_or_kept_one)
{
    process_start(&process, "exec \"$SIMULATE\" -- sh -c 'echo ready; cat; ibv_devices'");
    process_await_output(&process, "ready");
    expect(0, "", "cp -a belfry-simulate-* copy && mv copy belfry-simulate-abandoned");
    expect(0, "", "\"$SIMULATE\" --sysfs belfry-simulate-kept -- true && \"$SIMULATE\" -- true");
    process_finish(&process);
    assert_non_null(strstr(process.output, "mlx5_0"));
    expect(0, "", "rm -r belfry-simulate-kept && " NO_LITTER);
}

TEST(a_kept_sysfs_tree_follows_the_traffic_and_never_replaces_other_files)
{
    const char *port = "tree/class/infiniband/mlx5_0/ports/1";
    expect(0, "", "\"$SIMULATE\" --sysfs tree --devices 2 -- true");
    expect(0, "", "\"$SIMULATE\" --sysfs tree -- \"$BUILD/poster\" doorbell 50 200");
    expect(0, "2500\n50\n50\n",
           "cd %s && cat counters/port_xmit_data counters/port_rcv_packets "
           "hw_counters/rx_write_requests",
           port);
    expect(0, "SOFTWARE_MODEL\n28.99.0000\n0\n16\n",
           "cd tree/class/infiniband && ! test -e mlx5_1 && cd mlx5_0 && "
           "cat board_id fw_ver device/numa_node device/current_link_width");
    expect(2, "new or empty",
           "mkdir mine && touch mine/file && \"$SIMULATE\" --sysfs mine -- true");
}

TEST(the_hosts_own_devices_are_hidden_and_untouched)
{
    expect(0, "host: touched", "ibv_devices; true");
    const char *output = expect(0, "mlx5_0",
                                "SYSFS_PATH=/elsewhere \"$SIMULATE\" -- sh -c 'ibv_devinfo && "
                                "! cat /dev/infiniband/uverbs1 /dev/infiniband/rdma_cm'");
    assert_null(strstr(output, "host: touched"));
    expect(0, "uverbs0\n", "\"$SIMULATE\" -- ls /dev/infiniband");
}

TEST(cards_are_listed_in_the_order_of_their_numbers_on_any_file_system)
{
    static const char *const places[] = {"", "--sysfs ordered"};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        assert_string_equal(expect(0, "",
                                   "\"$SIMULATE\" --devices 12 %s -- ibv_devices | "
                                   "sed -n 's/ *mlx5_\\([0-9]*\\).*/\\1/p' | xargs",
                                   places[i]),
                            "0 1 2 3 4 5 6 7 8 9 10 11\n");
    }
}

TEST(an_installed_tree_works_from_an_awkward_path_and_names_what_it_lacks)
{
    expect(0, "", "mkdir -p 'a b:c/lib' 'a b:c/libexec' && cp \"$SIMULATE\" 'a b:c/libexec'");
    expect(2, "libbelfry-softnic.so is missing", "'./a b:c/libexec/belfry-simulate' -- true");
    expect(0, "mlx5_0",
           "cp \"${SIMULATE%%/*}/libbelfry-softnic.so\" 'a b:c/lib' && "
           "'./a b:c/libexec/belfry-simulate' -- ibv_devices");
#if defined(__x86_64__)
    expect(2, "libexec/aarch64/lib/libbelfry-softnic.so, which is missing",
           "'./a b:c/libexec/belfry-simulate' --profile ls64 -- belfry-agent info");
#endif
}

TEST(simulations_side_by_side_keep_their_own_faults_and_counts)
{
    expect(0, "",
           "for n in 1 2 3 4 5 6; do "
           "\"$SIMULATE\" --fault error-cqe=${n}0 -- \"$BUILD/poster\" copy16 99 >out$n & "
           "done; wait; for n in 1 2 3 4 5 6; do grep -q \"at ${n}0\" out$n || exit 1; done");
}

TEST(the_hosts_interfaces_can_be_hidden_but_for_loopback)
{
    assert_string_equal(expect(0, "",
                               "\"$SIMULATE\" --loopback-only --link-layer roce -- sh -c "
                               "'ls /sys/class/net && cat /sys/class/net/lo/ifindex'"),
                        "lo\nsoftnic0\n1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mistake_exits_2_and_says_what_is_accepted),
        cmocka_unit_test(help_lists_profiles_and_faults),
        cmocka_unit_test(input_status_and_death_by_signal_pass_through),
        cmocka_unit_test(a_signal_to_the_launcher_reaches_the_command),
        cmocka_unit_test(killing_the_launcher_ends_the_command_and_leaves_no_litter),
        cmocka_unit_test(a_launch_clears_away_an_abandoned_directory_but_no_live_or_kept_one),
        cmocka_unit_test(a_kept_sysfs_tree_follows_the_traffic_and_never_replaces_other_files),
        cmocka_unit_test(the_hosts_own_devices_are_hidden_and_untouched),
        cmocka_unit_test(cards_are_listed_in_the_order_of_their_numbers_on_any_file_system),
        cmocka_unit_test(an_installed_tree_works_from_an_awkward_path_and_names_what_it_lacks),
        cmocka_unit_test(simulations_side_by_side_keep_their_own_faults_and_counts),
        cmocka_unit_test(the_hosts_interfaces_can_be_hidden_but_for_loopback),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
