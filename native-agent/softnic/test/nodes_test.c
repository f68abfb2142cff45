/* What passes between two nodes, each under a launcher of its own. */
#include "process.h"
#include "suite.h"

#define ALL " rc dc ud."
#define NONE "."
#define ROCE "--link-layer roce "

/* Each side is its launcher's options and then, after "-- N", neighbour's last arguments. */
static void meet(const char *a, const char *b, const char *a_hears, const char *b_hears)
{
    char wanted[2][32];
    (void)snprintf(wanted[0], sizeof wanted[0], "a heard%s", a_hears);
    (void)snprintf(wanted[1], sizeof wanted[1], "b heard%s", b_hears);
    const char *output =
        expect(0, "",
               "rm -f back && mkfifo back && A=\"$BUILD/neighbour a\" && "
               "B=\"$BUILD/neighbour b\" && "
               "\"$SIMULATE\" --node 1 %s <back | \"$SIMULATE\" --node 253 %s >back",
               a, b);
    if (strstr(output, wanted[0]) == NULL || strstr(output, wanted[1]) == NULL) {
        fail_msg("%s, with %s: wanted \"%s\" and \"%s\", but got:\n%s", a, b, wanted[0], wanted[1],
                 output);
    }
}

TEST(each_node_has_addresses_of_its_own_and_reaches_the_others)
{
    expect(
        0, "0xc2\nfe80:0000:0000:0007:0002:c903:0000:0302\n0x8001\n0002:c903:0000:0302\n",
        "\"$SIMULATE\" --node 3 --devices 2 --subnet 7@mlx5_1 --pkeys 0xffff,8001 --sysfs t -- "
        "true && cd t/class/infiniband/mlx5_1/ports/1 && cat lid gids/0 pkeys/1 ../../node_guid");
    expect(0, "::ffff:127.7.1.4",
           "\"$SIMULATE\" --node 3 --devices 2 --subnet 7 " ROCE "-- ibv_devinfo -v -d mlx5_1");
    meet("-- $A 1000", "-- $B 1000", ALL, ALL);
    meet(ROCE "-- $A 1000", ROCE "-- $B 1000", ALL, ALL);
}

TEST(an_unreachable_node_passes_on_loopback_and_nothing_enters_or_leaves_it)
{
    expect(0, "completed", "\"$SIMULATE\" --fault unreachable -- \"$BUILD/poster\" doorbell 3");
    meet("--fault unreachable -- $A 8", "-- $B 8", NONE, NONE);
    meet("--fault unreachable -- $A 8", "--node 1 -- $B 8", ALL, ALL);
}

TEST(a_partition_needs_the_same_number_and_one_full_member)
{
    meet("--pkeys 0xffff,0x8001 -- $A 8 1", "--pkeys 0x0001 -- $B 8", ALL, ALL);
    meet("--pkeys 0xffff,0x8001 -- $A 8 1", "--pkeys 0xffff,0x8001 -- $B 8 0", NONE, NONE);
    meet("--pkeys 0x0001 -- $A 8", "--pkeys 0x0001 -- $B 8", NONE, NONE);
}

TEST(a_packet_larger_than_the_receivers_mtu_is_lost)
{
    meet("-- $A 1024", "--mtu 1024 -- $B 1024", ALL, ALL);
    /* The smaller side cuts its message to size, which DC takes and RC refuses. */
    meet("-- $A 1025", "--mtu 1024 -- $B 1025", " dc.", NONE);
}

TEST(subnets_and_versions_of_roce_must_agree)
{
    meet("--subnet 1 -- $A 8", "-- $B 8", NONE, NONE);
    meet(ROCE "-- $A 8 0 3", ROCE "-- $B 8 0 4", " ud.", " ud.");
    expect(10, "cannot resolve the neighbour",
           "rm -f back && mkfifo back && \"$SIMULATE\" " ROCE "-- \"$BUILD/neighbour\" a 8 <back | "
           "\"$SIMULATE\" " ROCE "--subnet 1 -- \"$BUILD/neighbour\" b 8 >back");
}

TEST(a_management_bridge_reaches_no_other_node)
{
    meet("--role switch-management -- $A 8", "--role switch-management -- $B 8", NONE, NONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_node_has_addresses_of_its_own_and_reaches_the_others),
        cmocka_unit_test(an_unreachable_node_passes_on_loopback_and_nothing_enters_or_leaves_it),
        cmocka_unit_test(a_partition_needs_the_same_number_and_one_full_member),
        cmocka_unit_test(a_packet_larger_than_the_receivers_mtu_is_lost),
        cmocka_unit_test(subnets_and_versions_of_roce_must_agree),
        cmocka_unit_test(a_management_bridge_reaches_no_other_node),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
