/* The device reorders a pair of WQEs if, and only if, no rule and no fence orders them. */
#include "process.h"
#include "suite.h"

static const char *run(const char *options, const char *pairs)
{
    return expect(0, "\n", "\"$SIMULATE\" --profile bluefield3 %s -- \"$BUILD/chain\" %s", options,
                  pairs);
}

static void assert_orders(const char *options, const char *ordered, const char *unordered)
{
    assert_null(strchr(run(options, ordered), '1'));
    for (const char *line = run(options, unordered); *line != '\0'; line = strchr(line, '\n') + 1) {
        assert_true(strcspn(line, "1") < strcspn(line, "\n"));
    }
}

TEST(infinibands_table_holds)
{
    assert_orders("--reorder", "write write 0  write read 0  write add 0  add read 0",
                  "read write 0  add write 0  read add 0  add add 0");
}

TEST(each_fence_waits_for_its_own_kinds_and_no_others)
{
    assert_orders("--reorder",
                  "transpose read 20  transpose read 80  read write 40  read write 80  "
                  "copy read 80  write transpose 60",
                  "transpose read 0  transpose read 40  read write 20  copy read 20  "
                  "write transpose 80");
}

TEST(each_condition_frees_what_it_should_until_the_right_fence_is_added)
{
    assert_orders("--reorder=relaxed-ordering", "write add 60  write read 0",
                  "write write 0  write add 80");
    assert_orders("--reorder=adaptive-routing", "write add 60  add read 40",
                  "write add 80  write read 0  add read 0");
    assert_orders("--reorder=pcie-atomics", "write add 0  add read 40", "add read 0");
}

TEST(nothing_is_reordered_unless_asked)
{
    assert_null(strchr(run("", "transpose read 0  read write 0"), '1'));
}

/* The device lets a held WQE go when the program seems to be waiting for it, and a very badly timed
 * pause can look like that. So a replay may, rarely, miss a reordering. */
TEST(a_seed_replays_its_schedule_and_another_seed_gives_another)
{
    char first[64];
    (void)snprintf(first, sizeof first, "%s", run("--reorder --seed 7", "read write 0"));
    const char *options[] = {"--reorder --seed 7", "--reorder --seed 8"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const char *second = run(options[i], "read write 0");
        unsigned differences = 0;
        for (size_t at = 0; first[at] != '\0'; at++) {
            differences += first[at] != second[at];
        }
        assert_int_equal(differences > 5, i == 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(infinibands_table_holds),
        cmocka_unit_test(each_fence_waits_for_its_own_kinds_and_no_others),
        cmocka_unit_test(each_condition_frees_what_it_should_until_the_right_fence_is_added),
        cmocka_unit_test(nothing_is_reordered_unless_asked),
        cmocka_unit_test(a_seed_replays_its_schedule_and_another_seed_gives_another),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
