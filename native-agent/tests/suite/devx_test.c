/* The DEVX path, and the nodes on which UCX would not take it. */
#include "support/launch.h"

#include <string.h>

static const char *const DEVX_TRANSPORTS[] = {"rc_mlx5", "dc_mlx5", "gga_mlx5"};

static void every_mode_keeps_the_devices_rules_on_queues_made_by_devx(void **state)
{
    (void)state;
    for (size_t i = 0; i < 12; i++) {
        const struct ending *ending =
            agent_run("--profile bluefield3 --strict",
                      "probe --path devx --messages 300 --transport %s --mmio-mode %s",
                      DEVX_TRANSPORTS[i / 4], ALL_MMIO_MODES[i % 4]);
        expect_json(expect_passed(ending), "{'path':'devx','mmioMode':'%s','completed':300}",
                    ALL_MMIO_MODES[i % 4]);
        expect_json(ending->report, "{'violations':[],'queues':[{'setUp':'devx','wqes':300,'page':{"
                                    "'type':'write-combining'}}]}");
    }
}

static void a_full_probe_passes_on_each_transport_that_the_card_has(void **state)
{
    (void)state;
    static const char *const MODES[] = {"db_lock", "auto", "db"};
    static const int INLINE_SIZES[] = {428, 220, 0};
    for (size_t i = 0; i < COUNT_OF(DEVX_TRANSPORTS); i++) {
        /* Only DC goes on past the index wrap, which is the same code on all three. */
        const struct ending *ending = agent_run(
            ANY_DEVICE, "probe --path devx --coverage full --transport %s --mmio-mode %s %s",
            DEVX_TRANSPORTS[i], MODES[i], i == 1 ? "" : "--messages 1");
        if (on_hardware() && strcmp(text_at(ending->result, "outcome"), "skipped") == 0) {
            print_message("Not on this card: %s\n", text_at(ending->result, "reason"));
            continue;
        }
        const json_t *result = expect_passed(ending);
        assert_true(on_hardware() || number_at(result, "covered.inlineSizes") == INLINE_SIZES[i]);
        assert_int_equal(number_at(result, "covered.indexWraps") > 0, i == 1);
    }
}

static void atomics_and_measurements_run_on_it_too(void **state)
{
    (void)state;
    for (size_t i = 0; i < 2; i++) {
        const struct ending *ending =
            agent_run("", "atomics --path devx --transport %s", DEVX_TRANSPORTS[i]);
        expect_json(json_at(expect_passed(ending), "checks.14"),
                    "{'name':'masked_fetch_add','outcome':'passed'}");
        expect_json(json_at(ending->report, "queues.3"), "{'setUp':'devx'}");
    }
    const struct ending *ending =
        agent_run("", "measure --path devx --messages 8 --modes db,bf_post");
    expect_json(expect_passed(ending), "{'path':'devx'}");
    expect_json(ending->report, "{'queues':[{'setUp':'devx'},{'setUp':'devx'}]}");
}

static void a_fault_is_caught_and_its_message_names_the_path(void **state)
{
    (void)state;
    expect_contains(
        expect_finding(agent_run("--fault lost-doorbell", "probe --path devx --wait-ms 50"),
                       "failed", "doorbell_lost"),
        "rc_mlx5 on mlx5_0 through DEVX, with bf_post and generic:");
    expect_contains(expect_finding(agent_run("--fault corrupt-payload=220-220",
                                             "probe --path devx --transport dc_mlx5"),
                                   "failed", "payload_mismatch"),
                    "220-byte inline send");
    expect_finding(agent_run("--fault uar-exhausted", "probe --path devx"), "inconclusive",
                   "uar_exhausted");
    expect_finding(agent_run("--fault low-memlock=16384", "probe --path devx"), "inconclusive",
                   "memlock_limit");
}

static void with_no_write_combining_auto_is_db_on_a_non_cached_page(void **state)
{
    (void)state;
    const struct ending *ending =
        agent_run("--profile no-blueflame --strict", "probe --path devx --messages 40");
    expect_json(expect_passed(ending), "{'mmioMode':'db'}");
    expect_json(ending->report, "{'violations':[],'queues':[{'page':{'type':'non-cached'}}]}");
    /* UCX before 1.22 copies to that page all the same, and its jobs run. */
    ending = agent_run("--profile no-blueflame", "probe --path devx --mmio-mode bf_post");
    assert_true(number_at(expect_passed(ending), "blueflamePosts") > 0);
}

static void where_ucx_would_not_take_devx_it_is_skipped_with_the_reason(void **state)
{
    (void)state;
    expect_skipped(agent_run("--without devx", "probe --path devx"), "mlx5_0 grants no DEVX.");
    expect_skipped(agent_run("--without devx-events", "probe --path devx"),
                   "no DEVX event channel");
    expect_skipped(agent_run("--without dc", "probe --path devx --transport dc_mlx5"),
                   "no DC transport");
    const struct ending *ending = agent_run("", "probe --path devx --transport ud_mlx5");
    expect_skipped(ending, "by verbs alone");
    expect_json(ending->result, "{'path':'devx'}");
}

static void info_lists_the_paths_that_ucx_can_take_its_own_choice_first(void **state)
{
    (void)state;
    static const char *const CASES[][4] = {
        {"--profile bluefield3", "['devx','verbs']", "['verbs']", "['devx']"},
        {"--profile no-blueflame", "['devx','verbs']", "['verbs']", "[]"},
        {"--profile bluefield3 --without devx", "['verbs']", "['verbs']", "[]"},
        {"--profile bluefield3 --without devx-events", "['verbs']", "['verbs']", "[]"},
        {"--profile bluefield3 --without exported-keys", "['devx','verbs']", "['verbs']", "[]"},
        {"--fault low-memlock=0", "null", "null", "[]"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        expect_json(json_at(agent_run(CASES[i][0], "info")->result, "devices.0.transports"),
                    "{'rc_mlx5':{'paths':%s},'dc_mlx5':{'paths':%s},'ud_mlx5':{'paths':%s},'gga_"
                    "mlx5':{'paths':%s}}",
                    CASES[i][1], CASES[i][1], CASES[i][2], CASES[i][3]);
    }
}

static void
memory_is_relaxed_when_that_is_asked_for_or_the_firmware_allows_nothing_else(void **state)
{
    (void)state;
    const struct ending *ending = agent_run("--seed 1", "probe --path devx --messages 40");
    expect_json(expect_passed(ending), "{'relaxedOrdering':false}");
    expect_json(ending->report, "{'keys':{'relaxed':0}}");
    static const char *const RELAXED[][2] = {{"--seed 1", " --relaxed-ordering"},
                                             {"--relaxed-keys-only", ""}};
    for (size_t i = 0; i < COUNT_OF(RELAXED); i++) {
        ending = agent_run(RELAXED[i][0], "probe --path devx --messages 40%s", RELAXED[i][1]);
        expect_json(expect_passed(ending), "{'relaxedOrdering':true}");
        expect_json(ending->report, "{'keys':{'strict':0}}");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_mode_keeps_the_devices_rules_on_queues_made_by_devx),
        cmocka_unit_test(a_full_probe_passes_on_each_transport_that_the_card_has),
        cmocka_unit_test(atomics_and_measurements_run_on_it_too),
        cmocka_unit_test(a_fault_is_caught_and_its_message_names_the_path),
        cmocka_unit_test(with_no_write_combining_auto_is_db_on_a_non_cached_page),
        cmocka_unit_test(where_ucx_would_not_take_devx_it_is_skipped_with_the_reason),
        cmocka_unit_test(info_lists_the_paths_that_ucx_can_take_its_own_choice_first),
        cmocka_unit_test(
            memory_is_relaxed_when_that_is_asked_for_or_the_firmware_allows_nothing_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
