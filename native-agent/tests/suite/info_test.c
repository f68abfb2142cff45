#include "support/launch.h"

#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static const json_t *first_device(const char *device)
{
    const struct ending *ending = agent_run(device, "info");
    assert_int_equal(ending->status, 0);
    return json_at(ending->result, "devices.0");
}

static void any_node_has_a_version_a_libmlx5_and_rc(void **state)
{
    (void)state;
    const json_t *info = agent_run(ANY_DEVICE, "info")->result;
    expect_json(info, "{'version':'" BELFRY_VERSION "','shutUpBf':false,'simulated':%s}",
                on_hardware() ? "false" : "true");
    assert_true(number_at(info, "libmlx5.release") >= 44);
    expect_json(json_at(info, "devices.0"),
                "{'error':null,'transports':{'rc_mlx5':{'available':true}}}");
}

static void a_connectx7_is_described_in_full(void **state)
{
    (void)state;
    const json_t *device = first_device("--profile connectx7");
    expect_json(device,
                "{'name':'mlx5_0','simulated':true,'boardId':'SOFTWARE_MODEL','partId':4129,"
                "'pciAddress':'0000:f0:00.0','numaNode':0,'blueflameSize':256,'threadDomain':true,"
                "'devx':true,'uar':{'blueflame':'ok','nonCached':'ok'},"
                "'ports':[{'number':1,'state':'active','linkLayer':'infiniband','mtu':4096}],"
                "'transports':{'dc_mlx5':{'available':true,'reason':null},"
                "'ud_mlx5':{'available':true},'gga_mlx5':{'available':false}},"
                "'atomics':{'scope':'device','masked':true,'pcie':false},"
                "'offloads':{'umr':true,'dmaCopy':false,'transpose':true,'waitOnData':true},"
                "'dpa':false}");
    expect_contains(text_at(device, "pcieLink"), " x16");
}

static void a_bluefield3_adds_dma_copy_and_the_dpa(void **state)
{
    (void)state;
    expect_json(first_device("--link-layer roce --profile bluefield3"),
                "{'partId':41692,'dpa':true,'offloads':{'dmaCopy':true},"
                "'ports':[{'linkLayer':'ethernet'}],'transports':{'gga_mlx5':{'available':true}}}");
}

static void what_only_devx_can_tell_is_null_without_it(void **state)
{
    (void)state;
    expect_json(first_device("--profile bluefield3 --without devx"),
                "{'devx':false,'dpa':null,'atomics':{'scope':'device','masked':null,'pcie':null},"
                "'offloads':{'umr':null,'dmaCopy':null,'waitOnData':null}}");
}

static void a_device_with_no_write_combining_has_no_blueflame(void **state)
{
    (void)state;
    expect_json(first_device("--profile no-blueflame"),
                "{'blueflameSize':0,'threadDomain':false,'uar':{'blueflame':'unsupported','"
                "nonCached':'ok'}}");
}

static void a_port_that_is_down_hides_nothing_else(void **state)
{
    (void)state;
    expect_json(agent_run("--devices 2 --fault port-down@mlx5_1", "info")->result,
                "{'devices':[{'name':'mlx5_0','ports':[{'state':'active'}]},"
                "{'name':'mlx5_1','ports':[{'state':'down'}],'blueflameSize':256,"
                "'transports':{'dc_mlx5':{'available':true}}}]}");
}

static void a_shortage_makes_facts_unknown_and_not_false(void **state)
{
    (void)state;
    const json_t *device = first_device("--fault low-memlock=0");
    expect_json(device, "{'blueflameSize':null,'transports':{'rc_mlx5':{'available':null}}}");
    expect_contains(text_at(device, "transports.rc_mlx5.reason"), "locked-memory limit of 0 bytes");
    expect_json(first_device("--fault uar-exhausted"),
                "{'threadDomain':null,'blueflameSize':null,'uar':{'blueflame':'exhausted'}}");
}

/* Root may lock past the limit, as the chart's agent does. Anyone else may not. */
static void a_memlock_limit_is_reported_only_where_the_kernel_enforces_it(void **state)
{
    (void)state;
    enum {
        LIMIT = 65536
    };
    static char twice_that[2 * LIMIT];
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_MEMLOCK, &before), 0);
    assert_int_equal(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){LIMIT, before.rlim_max}), 0);
    /* ASan's mlock does nothing. */
    bool exempt = syscall(SYS_mlock, twice_that, sizeof twice_that) == 0;
    const json_t *info = agent_run(ANY_DEVICE, "info")->result;
    assert_int_equal(setrlimit(RLIMIT_MEMLOCK, &before), 0);

    expect_json(info, "{'memlockBytes':%d}", exempt ? -1 : LIMIT);
}

static void a_port_has_its_gids_partitions_and_the_gid_that_a_probe_takes(void **state)
{
    (void)state;
    expect_json(json_at(first_device(""), "ports.0"),
                "{'gidIndex':0,'gids':[{'index':0,'type':'ib','interface':null}],'pkeys':[{'index':"
                "0,'pkey':32767,'fullMember':true}]}");
    const json_t *port = json_at(first_device("--link-layer roce"), "ports.0");
    expect_json(port,
                "{'gidIndex':4,'mtu':1024,'gids':[{'index':0,'type':'roce_v1'},{'index':1,'type':'"
                "roce_v2'},{'index':3,'type':'roce_v1'},{'index':4,'type':'roce_v2'}]}");
    expect_contains(text_at(port, "gids.0.gid"), "fe80:");
    expect_contains(text_at(port, "gids.3.gid"), "::ffff:");
    assert_string_equal(text_at(port, "interface"), text_at(port, "gids.3.interface"));
}

static void each_card_of_a_mixed_node_says_what_it_is(void **state)
{
    (void)state;
    const json_t *info =
        agent_run("--devices 5 --link-layer roce@mlx5_1 --role virtual-function@mlx5_2 "
                  "--role switch-management@mlx5_3 --fault no-subnet-manager-while=/@mlx5_3 "
                  "--fault port-down@mlx5_4",
                  "info")
            ->result;
    static const char *const EXPECTED[] = {
        ("{'virtualFunction':false,'managesSwitches':false,'relaxedKeysOnly':false,"
         "'ports':[{'linkLayer':'infiniband','state':'active','linkUp':true}]}"),
        "{'ports':[{'linkLayer':'ethernet','gidIndex':4}]}",
        "{'virtualFunction':true,'managesSwitches':false,'partId':4126,'pcieLink':null}",
        "{'managesSwitches':true,'ports':[{'state':'init','linkUp':true}]}",
        "{'ports':[{'state':'down','linkUp':false}]}",
    };
    for (size_t i = 0; i < COUNT_OF(EXPECTED); i++) {
        expect_json(json_array_get(json_at(info, "devices"), i), "%s", EXPECTED[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_node_has_a_version_a_libmlx5_and_rc),
        cmocka_unit_test(a_connectx7_is_described_in_full),
        cmocka_unit_test(a_bluefield3_adds_dma_copy_and_the_dpa),
        cmocka_unit_test(what_only_devx_can_tell_is_null_without_it),
        cmocka_unit_test(a_device_with_no_write_combining_has_no_blueflame),
        cmocka_unit_test(a_port_that_is_down_hides_nothing_else),
        cmocka_unit_test(a_shortage_makes_facts_unknown_and_not_false),
        cmocka_unit_test(a_memlock_limit_is_reported_only_where_the_kernel_enforces_it),
        cmocka_unit_test(a_port_has_its_gids_partitions_and_the_gid_that_a_probe_takes),
        cmocka_unit_test(each_card_of_a_mixed_node_says_what_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
