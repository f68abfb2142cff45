/* What real cards and nodes do that could be mistaken for a fault of the modes. */
#include "support/launch.h"

#include <sched.h>

static void an_error_that_comes_after_the_firmwares_retries_is_not_a_lost_doorbell(void **state)
{
    (void)state;
    const struct ending *ending = agent_run("--fault error-cqe=3 --fault late-error=1600", "probe");
    expect_finding(ending, "failed", "completion_error");
    expect_json(ending->result, "{'waitMs':5000}");
    assert_true(number_at(ending->result, "durationNs") > 1600000000);
}

static void a_port_whose_loopback_goes_to_a_router_proves_nothing(void **state)
{
    (void)state;
    static const char *const RUNS[] = {"probe", "probe --path devx --transport dc_mlx5",
                                       "probe --transport ud_mlx5", "atomics"};
    for (size_t i = 0; i < COUNT_OF(RUNS); i++) {
        const struct ending *ending =
            agent_run("--link-layer roce --fault loopback-routed", "%s --wait-ms 100", RUNS[i]);
        expect_contains(expect_finding(ending, "inconclusive", "setup_failed"),
                        "which is not the MAC of its interface");
    }
    expect_finding(agent_run("--link-layer roce --fault lost-doorbell", "probe --wait-ms 100"),
                   "failed", "doorbell_lost");
}

static void a_verbs_dc_initiator_is_given_the_mode_that_masked_atomics_need(void **state)
{
    (void)state;
    const struct ending *ending =
        agent_run("--fault dc-atomic-mode", "probe --transport dc_mlx5 --messages 40");
    expect_json(expect_passed(ending), "{'path':'verbs','covered':{'maskedAtomics':2}}");
    assert_int_equal(report_sum(ending, "errors"), 0);
    expect_json(
        json_at(expect_passed(agent_run("--fault dc-atomic-mode", "atomics --transport dc_mlx5")),
                "checks.3"),
        "{'outcome':'passed'}");
}

static void the_address_vector_is_short_only_where_ucx_would_make_it_so(void **state)
{
    (void)state;
    static const struct {
        const char *device;
        const char *options;
        int bytes;
    } CASES[] = {
        {"", "dc_mlx5 --path devx", 16},
        {"", "dc_mlx5", 48},
        {"", "ud_mlx5", 16},
        {"--without devx", "ud_mlx5", 48},
        {"--without compact-av", "ud_mlx5", 48},
        {"--without compact-av", "dc_mlx5 --path devx", 48},
        {"--link-layer roce", "dc_mlx5 --path devx", 48},
        {"--subnet 1", "ud_mlx5", 48},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        expect_json(expect_passed(agent_run(CASES[i].device, "probe --messages 40 --transport %s",
                                            CASES[i].options)),
                    "{'addressVectorBytes':%d}", CASES[i].bytes);
    }
}

static void combining_is_tested_on_ud_with_nops_of_one_segment_as_the_kernel_does(void **state)
{
    (void)state;
    const struct ending *ending = agent_run("--strict --record-wqes 1", "combining --posts 4");
    expect_passed(ending);
    expect_json(ending->report,
                "{'violations':[],'queues':[{'transport':'ud'},{'transport':'ud'}]}");
    assert_int_equal(json_string_length(json_at(ending->report, "queues.1.wqeBytes.0")), 2 * 16);
}

static void dc_is_skipped_on_a_bond_that_has_no_dc_targets(void **state)
{
    (void)state;
    expect_passed(agent_run("--link-layer roce --bond",
                            "probe --transport dc_mlx5 --path devx --messages 40"));
    const char *bond = "--link-layer roce --bond --without lag-dct";
    expect_skipped(agent_run(bond, "probe --transport dc_mlx5"), "bond");
    expect_skipped(agent_run(bond, "probe --transport dc_mlx5 --path devx"), "bond");
    expect_skipped(
        agent_run("--link-layer roce --bond --without lag-dct,devx", "probe --transport dc_mlx5"),
        "bond");
    expect_json(json_at(agent_run(bond, "info")->result, "devices.0.transports.dc_mlx5"),
                "{'available':false,'paths':[]}");
}

static void dma_copy_alone_does_not_make_gga(void **state)
{
    (void)state;
    const char *device = "--profile bluefield3 --without exported-keys";
    expect_json(json_at(agent_run(device, "info")->result, "devices.0"),
                "{'offloads':{'dmaCopy':true},'transports':{'gga_mlx5':{'available':false}}}");
    expect_skipped(agent_run(device, "probe --transport gga_mlx5 --path devx"),
                   "cannot export keys");
}

static void representors_are_not_ports(void **state)
{
    (void)state;
    const char *device = "--link-layer roce --representors 3";
    expect_json(agent_run(device, "info")->result, "{'devices':[{'ports':[{'number':1}]}]}");
    expect_skipped(agent_run(device, "probe --port 3"), "mlx5_0 port 3 carries no RDMA");
    expect_skipped(agent_run("--link-layer roce --representors 3 --fault port-down", "probe"),
                   "mlx5_0 port 1 is not active");
}

static cpu_set_t allowed_cpus;

/* A thread of the software NIC lands late data, and the agent waits only 100 ms for it. On one CPU,
 * whatever holds that thread up holds the agent up too, and the agent does not count that time. */
static int keep_to_one_cpu(void **state)
{
    (void)state;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    return sched_getaffinity(0, sizeof allowed_cpus, &allowed_cpus) != 0 ||
           sched_setaffinity(0, sizeof one, &one) != 0;
}

static int restore_cpus(void **state)
{
    (void)state;
    return sched_setaffinity(0, sizeof allowed_cpus, &allowed_cpus);
}

static void data_that_lands_after_its_completion_is_not_corrupt(void **state)
{
    (void)state;
    expect_passed(agent_run("--fault late-data", "probe --messages 40"));
    expect_passed(
        agent_run("--fault late-data", "probe --messages 40 --transport dc_mlx5 --path devx"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_error_that_comes_after_the_firmwares_retries_is_not_a_lost_doorbell),
        cmocka_unit_test(a_port_whose_loopback_goes_to_a_router_proves_nothing),
        cmocka_unit_test(a_verbs_dc_initiator_is_given_the_mode_that_masked_atomics_need),
        cmocka_unit_test(the_address_vector_is_short_only_where_ucx_would_make_it_so),
        cmocka_unit_test(combining_is_tested_on_ud_with_nops_of_one_segment_as_the_kernel_does),
        cmocka_unit_test(dc_is_skipped_on_a_bond_that_has_no_dc_targets),
        cmocka_unit_test(dma_copy_alone_does_not_make_gga),
        cmocka_unit_test(representors_are_not_ports),
        cmocka_unit_test_setup_teardown(data_that_lands_after_its_completion_is_not_corrupt,
                                        keep_to_one_cpu, restore_cpus),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
