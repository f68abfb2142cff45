/* The write_combining and measure runs. */
#include "support/launch.h"

static void the_doorbell_control_never_combines(void **state)
{
    (void)state;
    const struct ending *ending = agent_run(ANY_DEVICE, "combining");
    if (on_hardware() && ending->status != 0) {
        expect_skipped(ending, "no BlueFlame");
        skip();
    }
    expect_json(expect_passed(ending),
                "{'control':{'mmioMode':'db','posts':1016,'combined':0,'share':0.0}}");
}

static void the_share_is_the_rate_at_which_the_device_combines(void **state)
{
    (void)state;
    expect_json(expect_passed(agent_run("--combining 0", "combining")),
                "{'copies':[{'combined':0}]}");
    expect_json(expect_passed(agent_run("--combining 100", "combining")),
                "{'copies':[{'bfCopyMode':'generic','posts':1016,'combined':1016,'share':1.0}]}");
    const json_t *result =
        expect_passed(agent_run("--combining 30 --seed 1", "combining --posts 4000"));
    assert_float_equal(real_at(result, "copies.0.share"), 0.30, 0.03);
}

static void combining_is_skipped_where_there_is_no_blueflame(void **state)
{
    (void)state;
    expect_skipped(agent_run("--profile no-blueflame", "combining"), "no BlueFlame");
}

static void there_is_one_sample_for_each_entry_in_the_order_given(void **state)
{
    (void)state;
    const json_t *result = expect_passed(agent_run(
        ANY_DEVICE, "measure --objective rate --messages 100 --modes db:generic,db_lock,db"));
    expect_json(result, "{'unit':'messages_per_second','messages':100,'samples':[{'mmioMode':'db',"
                        "'bfCopyMode':'generic'},{'mmioMode':'db_lock'},{'mmioMode':'db'}]}");
    assert_true(real_at(result, "samples.2.value") > 0);
    assert_true(number_at(result, "cpu") >= 0);
}

static void each_sample_is_taken_in_its_own_mode_on_every_transport(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(ALL_TRANSPORTS); i++) {
        const struct ending *ending = agent_run(
            "--profile bluefield3 --strict",
            "measure --transport %s --messages 9 --modes bf_post,db,bf_post", ALL_TRANSPORTS[i]);
        expect_json(expect_passed(ending), "{'unit':'ns','nearDevice':true}");
        /* Each sample follows a warm-up of 32. */
        assert_int_equal(report_sum(ending, "blueflamePosts"), 2 * (32 + 9));
        assert_int_equal(report_sum(ending, "doorbells"), 32 + 9);
    }
}

static void a_delay_on_one_kind_of_store_shows_in_its_samples(void **state)
{
    (void)state;
    const char *device = "--fault slow-store=blueflame:2000";
    assert_true(real_at(expect_passed(agent_run(device, "measure --messages 5 --modes bf_post")),
                        "samples.0.value") >= 2e6);
    assert_true(real_at(expect_passed(agent_run(
                            device, "measure --objective rate --messages 32 --modes bf_post")),
                        "samples.0.value") <= 500);
}

static void a_pair_that_cannot_work_fails_the_run_before_any_sample(void **state)
{
    (void)state;
    const struct ending *ending = agent_run("--profile no-blueflame", "measure --modes db,bf_post");
    expect_finding(ending, "failed", "blueflame_unavailable");
    expect_json(ending->result, "{'samples':[]}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_doorbell_control_never_combines),
        cmocka_unit_test(the_share_is_the_rate_at_which_the_device_combines),
        cmocka_unit_test(combining_is_skipped_where_there_is_no_blueflame),
        cmocka_unit_test(there_is_one_sample_for_each_entry_in_the_order_given),
        cmocka_unit_test(each_sample_is_taken_in_its_own_mode_on_every_transport),
        cmocka_unit_test(a_delay_on_one_kind_of_store_shows_in_its_samples),
        cmocka_unit_test(a_pair_that_cannot_work_fails_the_run_before_any_sample),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
