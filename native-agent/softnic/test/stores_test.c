/* Counting stores, and the rules of strict mode, each shown by a bug planted in the poster.
 * With the argument "aarch64", the same tests run on the AArch64 build under qemu.
 */
#include "process.h"
#include "suite.h"

#include <signal.h>

#define POSTER "exec \"$SIMULATE\" --report report.json %s %s -- \"$BUILD/%s\" "

static const char *arch = "";
static const char *poster = "poster";

static const char *post(int status, const char *text, const char *options, const char *arguments)
{
    return expect(status, text, POSTER "%s", arch, options, poster, arguments);
}

static bool cpu_has(const char *style)
{
    static struct process probe;
    process_start(&probe, POSTER "%s 0", arch, "", poster, style);
    process_finish(&probe);
    return probe.status != 77;
}

TEST(each_width_of_store_is_counted_exactly_across_ring_wraps)
{
    static const struct {
        const char *style;
        const char *count;
        int stores_a_block;
    } cases[] = {{"copy8", "totals.stores.8", 8},
                 {"copy16", "totals.stores.16", 4},
                 {"copy32", "totals.stores.32", 2},
                 {"copy64", "totals.stores.64", 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char arguments[32];
        if (!cpu_has(cases[i].style)) {
            print_message("This CPU has no instruction for %s.\n", cases[i].style);
            continue;
        }
        (void)snprintf(arguments, sizeof arguments, "%s 100 150", cases[i].style);
        post(0, "completed 100", "--strict", arguments);
        assert_int_equal(reported(cases[i].count), 100 * 3 * cases[i].stores_a_block);
        assert_int_equal(reported("queues.0.blueflamePosts"), 100);
        assert_int_equal(reported("queues.0.doorbells"), 0);
        assert_int_equal(reported("queues.0.multiBlockWqes"), 100);
        assert_int_equal(reported("queues.0.wrappedWqes"), 2); /* at 128 and 256 of 300 blocks */
        assert_int_equal(reported("queues.0.halves.1"), 50);
        assert_int_equal(reported("totals.st64bPosts"), 0);
    }
}

TEST(a_doorbell_is_one_store_whatever_the_size_of_its_wqe)
{
    post(0, "completed 100", "--strict", "doorbell 100 250");
    assert_int_equal(reported("totals.stores.8"), 100);
    assert_int_equal(reported("totals.doorbells"), 100);
    assert_int_equal(reported("totals.blocks"), 500);
    assert_int_equal(reported("totals.opcodes.write"), 100);
}

TEST(polling_counts_wqes_and_does_not_guess_at_stores)
{
    post(0, "completed 3000", "", "copy16 3000 150");
    assert_int_equal(reported("totals.wqes"), 3000);
    assert_int_equal(reported("totals.doorbells"), -1);
}

TEST(strict_mode_names_the_one_rule_that_each_bug_breaks)
{
    static const char *const cases[][2] = {
        {"late 3", "late-record"},         {"same-half 3", "same-half"},
        {"short 3", "short-copy"},         {"long 3", "long-copy"},
        {"reversed 3", "reversed-copy"},   {"torn 3", "torn-store"},
        {"differs 3", "copy-differs"},     {"stray 1 8 0", "stray-store"},
        {"load 3", "unknown-access"},      {"early 1 8 0", "queue-not-ready"},
        {"overrun 1 8 0", "ring-overrun"}, {"unpolled 65 8 0", "cq-overrun"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char verdict[64];
        (void)snprintf(verdict, sizeof verdict, "the rule %s was broken", cases[i][1]);
        const char *output = post(1, verdict, "--strict", cases[i][0]);
        assert_null(strstr(strstr(output, "the rule") + 1, "the rule"));
        assert_true(reported("violations.0.count") > 0);
    }
    post(1, "the rule uncached-copy was broken 3 times", "--strict --without blueflame",
         "copy16 3");
}

TEST(without_strict_mode_untidy_posts_work_and_a_missing_doorbell_does_not)
{
    post(0, "completed 40", "", "same-half 40");
    post(0, "completed 3", "", "short 3");
    post(0, "completed 40", "", "load 40");
    post(1, "lost at 1", "", "silent 1 8 100");
}

TEST(the_nop_test_finds_the_combining_rate_in_either_mode)
{
    post(0, "combined 400", "", "nop 400");
    post(0, "combined 0", "", "nop-doorbell 400");
    post(0, "combined 0", "--combining 0", "nop 400");
    char found[32];
    const char *output = strstr(post(0, "combined", "--combining 25", "nop 400"), "combined");
    (void)snprintf(found, sizeof found, "%s", output);
    assert_in_range(strtol(found + strlen("combined"), NULL, 10), 70, 130);
    post(0, found, "--combining 25 --strict", "nop 400");
}

TEST(st64b_is_carried_out_in_the_ls64_profile_and_is_illegal_elsewhere)
{
    post(0, "completed 100", "--profile ls64 --strict --combining 0", "st64b 100 150");
    assert_int_equal(reported("totals.stores.st64b"), 300);
    assert_int_equal(reported("totals.st64bPosts"), 100);
    assert_int_equal(reported("totals.combinedPosts"), 100);
    post(0, "completed 100", "--profile ls64", "st64b 100 150");
    post(1, "lost at 1", "--profile ls64 --fault lost-doorbell=st64b", "st64b 1 8 100");
    post(0, "completed 5", "--profile ls64 --fault lost-doorbell=st64b", "copy16 5");
    expect(-SIGILL, "", "ulimit -c 0; " POSTER "st64b 1", arch, "", poster);
}

TEST(pages_of_64_kib_work)
{
    post(0, "completed 100", "--page-size 65536 --strict", "copy16 100 150");
}

TEST(the_callers_preloaded_libraries_stay_out_of_qemu)
{
    expect(0, "preloaded: nothing",
           "mkdir bin && printf '#!/bin/sh\\necho preloaded: ${LD_PRELOAD:-nothing}' "
           ">bin/qemu-aarch64 && chmod +x bin/* && PATH=$PWD/bin:$PATH " POSTER,
           arch, "", poster);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_width_of_store_is_counted_exactly_across_ring_wraps),
        cmocka_unit_test(a_doorbell_is_one_store_whatever_the_size_of_its_wqe),
        cmocka_unit_test(polling_counts_wqes_and_does_not_guess_at_stores),
        cmocka_unit_test(strict_mode_names_the_one_rule_that_each_bug_breaks),
        cmocka_unit_test(without_strict_mode_untidy_posts_work_and_a_missing_doorbell_does_not),
        cmocka_unit_test(the_nop_test_finds_the_combining_rate_in_either_mode),
    };
    const struct CMUnitTest emulated_tests[] = {
        cmocka_unit_test(st64b_is_carried_out_in_the_ls64_profile_and_is_illegal_elsewhere),
        cmocka_unit_test(pages_of_64_kib_work),
        cmocka_unit_test(the_callers_preloaded_libraries_stay_out_of_qemu),
    };
    bool emulated = argc > 1 && strcmp(argv[1], "aarch64") == 0;
    if (emulated) {
        arch = "--arch aarch64 --aarch64-tree \"$AARCH64_TREE\"";
        poster = "poster-aarch64";
    }
    require(scratch_enter(NULL) == 0, "make a scratch directory");
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    failures += emulated ? cmocka_run_group_tests(emulated_tests, NULL, NULL) : 0;
    return scratch_leave(NULL) + failures;
}
