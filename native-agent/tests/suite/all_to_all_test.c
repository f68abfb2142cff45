/* The software NIC's --reorder runs WQEs in any order that their flags allow, by seed. */
#include "support/launch.h"

#include <string.h>

#define SMALL "all-to-all --ranks 2 --block-bytes 64 --iterations 2"
#define ADAPTIVE_ROUTING "--reorder=adaptive-routing"

static const struct ending *on_seed(const char *reorder, unsigned seed, const char *flags)
{
    char device[96];
    text_format(device, sizeof device, SHIPPED "%s --seed %u", reorder, seed);
    return agent_run(device, SMALL " %s", flags);
}

static void expect_some_seed_to_fail(const char *reorder, const char *flags)
{
    for (unsigned seed = 1; seed <= 200; seed++) {
        const struct ending *ending = on_seed(reorder, seed, flags);
        if (ending->status != 0) {
            expect_contains(expect_finding(ending, "failed", "payload_mismatch"),
                            "A fence may be missing");
            return;
        }
    }
    fail_msg("No seed failed with %s %s", reorder, flags);
}

static void the_whole_result_is_right_across_rank_counts_and_block_sizes(void **state)
{
    (void)state;
    static const int CASES[][2] = {{2, 64}, {3, 192}, {8, 8192}, {32, 128}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        int ranks = CASES[i][0];
        const struct ending *ending =
            agent_run(ANY_DEVICE, "all-to-all --ranks %d --block-bytes %d --iterations 9", ranks,
                      CASES[i][1]);
        if (on_hardware() && strcmp(text_at(ending->result, "outcome"), "skipped") == 0) {
            skip();
        }
        expect_json(expect_passed(ending), "{'iterations':9,'posted':%d,'bytesChecked':%d}",
                    9 * ranks * (3 + 3 * ranks), 9 * ranks * ranks * CASES[i][1]);
    }
}

static void the_phases_add_up_and_the_umr_wait_is_a_share_of_them(void **state)
{
    (void)state;
    /* Enough iterations to wrap both rings, in the middle of a UMR. */
    const struct ending *ending = agent_run("--strict", "all-to-all --iterations 120");
    const json_t *result = expect_passed(ending);
    assert_true(report_sum(ending, "wrappedWqes") > 0);
    long long total_ns = number_at(result, "totalNs");
    assert_int_equal(number_at(result, "phases.umrNs") + number_at(result, "phases.exchangeNs") +
                         number_at(result, "phases.waitOnDataNs"),
                     total_ns);
    assert_in_range(number_at(result, "umrWaitNs"), 1, number_at(result, "phases.umrNs"));
    double share = (double)number_at(result, "umrWaitNs") / (double)total_ns;
    assert_float_equal(real_at(result, "umrWaitShare"), share, 1e-6);
}

static void the_flags_that_ucc_merged_pass_on_a_thousand_seeds(void **state)
{
    (void)state;
    for (unsigned seed = 1; seed <= 1000; seed++) {
        expect_passed(on_seed("--reorder", seed, ""));
    }
}

static void a_write_without_its_small_fence_fails_on_some_seed(void **state)
{
    (void)state;
    expect_some_seed_to_fail("--reorder", "--write-flags 0");
    expect_some_seed_to_fail("--reorder", "--write-flags 0x40");
}

static void under_adaptive_routing_the_fetch_add_needs_strong_ordering(void **state)
{
    (void)state;
    expect_some_seed_to_fail(ADAPTIVE_ROUTING, "");
    for (unsigned seed = 1; seed <= 200; seed++) {
        expect_passed(on_seed(ADAPTIVE_ROUTING, seed, "--fetch-add-flags 0x60"));
    }
}

static void a_wait_for_a_completion_that_was_not_asked_for_is_diagnosed(void **state)
{
    (void)state;
    expect_contains(expect_finding(agent_run("", SMALL " --umr-flags 0x20" BRIEF_WAIT), "failed",
                                   "completion_not_requested"),
                    "the UMR, whose flags 0x20");
    expect_contains(expect_finding(agent_run("", SMALL " --wait-on-data-flags 0" BRIEF_WAIT),
                                   "failed", "completion_not_requested"),
                    "the wait-on-data, whose flags 0x00");
}

static void completions_on_every_step_are_tolerated(void **state)
{
    (void)state;
    expect_passed(
        agent_run("", "all-to-all --ranks 32 --block-bytes 64 --iterations 3 --umr-flags 0x28 "
                      "--transpose-flags 8 --write-flags 0x28 --fetch-add-flags 8 "
                      "--wait-on-data-flags 0x88"));
}

static void a_failed_exchange_is_blamed_and_not_the_wait_that_it_starves(void **state)
{
    (void)state;
    expect_finding(agent_run("--fault error-cqe=5", SMALL BRIEF_WAIT), "failed",
                   "completion_error");
}

static void a_device_without_the_offloads_is_skipped_with_the_reason(void **state)
{
    (void)state;
    expect_skipped(agent_run("--without transpose", SMALL), "needs transpose");
    expect_skipped(agent_run("--without wait-on-data", SMALL), "needs wait-on-data");
    expect_skipped(agent_run("--without umr", SMALL), "no UMR");
    expect_skipped(agent_run("--without devx", SMALL), "needs DEVX");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_whole_result_is_right_across_rank_counts_and_block_sizes),
        cmocka_unit_test(the_phases_add_up_and_the_umr_wait_is_a_share_of_them),
        cmocka_unit_test(the_flags_that_ucc_merged_pass_on_a_thousand_seeds),
        cmocka_unit_test(a_write_without_its_small_fence_fails_on_some_seed),
        cmocka_unit_test(under_adaptive_routing_the_fetch_add_needs_strong_ordering),
        cmocka_unit_test(a_wait_for_a_completion_that_was_not_asked_for_is_diagnosed),
        cmocka_unit_test(completions_on_every_step_are_tolerated),
        cmocka_unit_test(a_failed_exchange_is_blamed_and_not_the_wait_that_it_starves),
        cmocka_unit_test(a_device_without_the_offloads_is_skipped_with_the_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
