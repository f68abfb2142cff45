/* The AArch64 agent, under qemu on x86-64. The software NIC carries ST64B out and counts it. */
#include "support/client.h"

#include <string.h>

#define LS64 "--profile ls64"
#define NO_LS64 "--profile bluefield3 --arch aarch64"

static long long blueflame_blocks(const json_t *result)
{
    const json_t *blocks = json_at(result, "covered.blocks");
    return number_at(blocks, "1") + 2 * number_at(blocks, "2") + 3 * number_at(blocks, "3") +
           4 * number_at(blocks, "4");
}

static void st64b_is_one_store_a_block_and_generic_is_four_even_with_ls64(void **state)
{
    (void)state;
    for (size_t i = 0; i < 32; i++) {
        const char *mode = ALL_MMIO_MODES[i % 4];
        bool st64b = i >= 16;
        const char *copy = st64b ? "st64b" : "generic";
        const struct ending *ending =
            agent_run(LS64 " --strict",
                      "probe --transport %s --mmio-mode %s --bf-copy-mode %s --messages 400",
                      ALL_TRANSPORTS[i / 4 % 4], mode, copy);
        const json_t *result = expect_passed(ending);
        expect_json(result, "{'mmioMode':'%s','bfCopyMode':'%s','completed':400}", mode, copy);
        expect_json(ending->report, "{'violations':[]}");
        long long blocks = strncmp(mode, "bf_", 3) == 0 ? blueflame_blocks(result) : 0;
        assert_int_equal(report_sum(ending, "stores.st64b"), st64b ? blocks : 0);
        assert_int_equal(report_sum(ending, "stores.16"), st64b ? 0 : 4 * blocks);
        assert_int_equal(report_sum(ending, "stores.8"), 400 - number_at(result, "blueflamePosts"));
    }
}

static void a_full_probe_passes_with_st64b_and_threads(void **state)
{
    (void)state;
    const json_t *result = expect_passed(agent_run(
        LS64,
        "probe --coverage full --transport dc_mlx5 --mmio-mode bf_post_mt --bf-copy-mode st64b"));
    expect_json(result,
                "{'posted':70000,'covered':{'inlineSizes':188,'threads':4,'maskedAtomics':2}}");
    assert_true(number_at(result, "covered.splitByRingWrap") > 0);
}

static void auto_follows_the_hwcap_bit(void **state)
{
    (void)state;
    const struct ending *ending = agent_run(LS64 " --strict", "probe --messages 1");
    expect_json(expect_passed(ending), "{'bfCopyMode':'st64b'}");
    assert_int_equal(report_sum(ending, "stores.st64b"), 1);
    ending = agent_run(NO_LS64 " --strict", "probe --messages 1");
    expect_json(expect_passed(ending), "{'bfCopyMode':'generic'}");
    assert_int_equal(report_sum(ending, "stores.st64b"), 0);
}

static void explicit_st64b_without_the_bit_is_refused_before_any_post(void **state)
{
    (void)state;
    const struct ending *ending = agent_run(NO_LS64, "probe --bf-copy-mode st64b");
    expect_contains(expect_finding(ending, "failed", "st64b_unsupported"), "HWCAP3=0x0");
    assert_int_equal(report_sum(ending, "wqes"), 0);
}

static void info_reports_the_bit(void **state)
{
    (void)state;
    expect_json(agent_run(LS64, "info")->result,
                "{'cpu':{'arch':'aarch64','ls64':{'supported':true,'hwcap3':'0x8'}},"
                "'libmlx5':{},'devices':[{'boardId':'SOFTWARE_MODEL','blueflameSize':256}]}");
    expect_json(agent_run(NO_LS64, "info")->result,
                "{'cpu':{'arch':'aarch64','ls64':{'supported':false}}}");
}

static void losing_st64b_stores_fails_that_copy_alone(void **state)
{
    (void)state;
    const char *device = LS64 " --fault lost-doorbell=st64b";
    expect_contains(expect_finding(agent_run(device, "probe --bf-copy-mode st64b" BRIEF_WAIT),
                                   "failed", "doorbell_lost"),
                    "with bf_post and st64b");
    expect_passed(agent_run(device, "probe --bf-copy-mode generic --messages 200"));
}

static void a_bus_error_costs_only_the_worker(void **state)
{
    (void)state;
    expect_contains(expect_finding(agent_run(LS64 " --fault crash=SIGBUS", "probe"), "failed",
                                   "worker_crashed"),
                    "SIGBUS");
}

static void a_probe_passes_with_pages_of_64_kib(void **state)
{
    (void)state;
#if defined(__aarch64__)
    skip(); /* only qemu can choose the size of a page */
#endif
    expect_passed(agent_run(LS64 " --page-size 65536", "probe --transport dc_mlx5 --messages 400"));
}

static void the_other_runs_use_st64b_too(void **state)
{
    (void)state;
    expect_json(expect_passed(agent_run(LS64 " --combining 100", "combining --posts 100")),
                "{'copies':[{'bfCopyMode':'generic','combined':100},{'bfCopyMode':'st64b','"
                "combined':100}]}");
    expect_json(expect_passed(agent_run(LS64, "atomics --transport dc_mlx5")),
                "{'bfCopyMode':'st64b'}");
    expect_json(expect_passed(agent_run(LS64, "all-to-all --iterations 2")),
                "{'bfCopyMode':'st64b'}");
}

/* The tests have no UCX for AArch64, so it gets as far as looking for one. */
static void the_agent_starts_the_aarch64_trial_job(void **state)
{
    (void)state;
    struct served served = served_start(LS64 " --loopback-only", "");
    struct channel client = client_ask("{'type':'run','kind':'job','until':'load'}");
    expect_json(client_answer(&client), "{'result':{'simulated':true,'steps':[{'name':'load'}]}}");
    client_close(&client);
    served_stop(&served);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(st64b_is_one_store_a_block_and_generic_is_four_even_with_ls64),
        cmocka_unit_test(a_full_probe_passes_with_st64b_and_threads),
        cmocka_unit_test(auto_follows_the_hwcap_bit),
        cmocka_unit_test(explicit_st64b_without_the_bit_is_refused_before_any_post),
        cmocka_unit_test(info_reports_the_bit),
        cmocka_unit_test(losing_st64b_stores_fails_that_copy_alone),
        cmocka_unit_test(a_bus_error_costs_only_the_worker),
        cmocka_unit_test(a_probe_passes_with_pages_of_64_kib),
        cmocka_unit_test(the_other_runs_use_st64b_too),
        cmocka_unit_test(the_agent_starts_the_aarch64_trial_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
