/* belfry try --meet, on simulated nodes. */
#include "support/launch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The script starts a simulation for each rank. The one around it only collects the output. */
#define AROUND SHIPPED "--loopback-only "
#define MEET "/usr/bin/env -u LD_PRELOAD " TESTS "/meet "
#define TRY SHIPPED_TREE "/libexec/belfry-try"

static void expect_rank(const char *meeting, unsigned rank, const char *expected)
{
    char name[64];
    text_format(name, sizeof name, "%s/%u.json", meeting, rank);
    json_t *result = json_load_file(scratch_path(name), 0, NULL);
    expect_json(result, "%s", expected);
    json_decref(result);
}

static void the_node_in_another_partition_and_the_unreachable_one_are_named(void **state)
{
    (void)state;
    const struct ending *ending =
        agent_run(AROUND, MEET TRY " %s 5 0=--pkeys=0x8002 3=--fault=unreachable -- --timeout 300",
                  scratch_path("faults"));
    expect_json(ending->result,
                "{'outcome':'failed','ranks':[{'rank':0,'host':'n0','outcome':'failed'},"
                "{'outcome':'passed'},{'outcome':'passed'},{'host':'n3','outcome':'failed'},"
                "{'outcome':'passed'}]}");
    assert_int_equal(ending->status, 1);
    expect_contains(text_at(ending->result, "ranks.3.reason"), "it hung");
    expect_rank("faults", 2, "{'outcome':'passed','rank':2}");
    expect_rank("faults", 3, "{'outcome':'failed','step':'connect'}");
}

static void a_node_that_can_lock_enough_for_a_job_but_not_for_the_trial_is_not_blamed(void **state)
{
    (void)state;
    /* 320 MiB holds one worker, and not two. */
    const struct ending *ending = agent_run(
        AROUND, MEET TRY " %s 3 1=--fault=low-memlock=335544320 -- --timeout 300 --ucx " NEW_UCX,
        scratch_path("memlock"));
    expect_json(ending->result,
                "{'ranks':[{'outcome':'passed'},{'outcome':'inconclusive'},{'outcome':'passed'}]}");
    expect_contains(text_at(ending->result, "ranks.1.reason"), "locks more than a job does");
    assert_int_equal(ending->status, 1);
    expect_rank("memlock", 1, "{'outcome':'inconclusive'}");
}

static void the_files_of_a_meeting_that_was_killed_do_no_harm(void **state)
{
    (void)state;
    char current[64];
    assert_int_equal(mkdir(scratch_path("stale"), 0700), 0);
    assert_int_equal(mkdir(scratch_path("stale/shared"), 0700), 0);
    assert_int_equal(mkdir(scratch_path("stale/shared/00000000000000aa"), 0700), 0);
    text_format(current, sizeof current, "stale/shared/current.%u", (unsigned)getuid());
    scratch_file(current, "00000000000000aa");
    scratch_file("stale/shared/00000000000000aa/1.plan", "00000000000000bb 0 old");
    scratch_file("stale/shared/00000000000000aa/1.standing", "4");
    /* Rank 0's cards make it the slower to arrive, so rank 1 meets the old files first. */
    const struct ending *ending = agent_run(
        AROUND, MEET SANITIZED_TRY " %s 2 0=--devices=2 -- --timeout 300", scratch_path("stale"));
    expect_json(ending->result, "{'ranks':[{'outcome':'passed'},{'outcome':'passed'}]}");
    assert_int_equal(ending->status, 0);
    expect_rank("stale", 1, "{'outcome':'passed','peers':[{'host':'n0','outcome':'passed'}]}");

    /* The meeting has left nothing of its own. */
    unlink(scratch_path("stale/shared/00000000000000aa/1.plan"));
    unlink(scratch_path("stale/shared/00000000000000aa/1.standing"));
    assert_int_equal(rmdir(scratch_path("stale/shared/00000000000000aa")), 0);
    assert_int_equal(rmdir(scratch_path("stale/shared")), 0);
}

static void a_rank_that_never_arrives_is_named(void **state)
{
    (void)state;
    const struct ending *ending = agent_run(
        AROUND "UCX_TLS=tcp,self", MEET TRY " %s 2 1=absent -- --timeout 1", scratch_path("a"));
    expect_json(json_at(ending->result, "ranks.1"),
                "{'host':null,'outcome':'inconclusive','reason':'It never arrived.'}");
    assert_int_equal(ending->status, 1);

    ending = agent_run(AROUND "UCX_TLS=tcp,self", MEET TRY " %s 2 0=absent -- --timeout 1",
                       scratch_path("b"));
    assert_int_equal(ending->status, 1);
    json_t *result = json_load_file(scratch_path("b/1.json"), 0, NULL);
    char *text = json_dumps(result, 0);
    expect_contains(text, "Rank 0 never arrived");
    free(text);
    json_decref(result);
}

static void the_rank_comes_from_the_innermost_launcher(void **state)
{
    (void)state;
    /* Each is refused, with the rank and the count that it was given. */
    static const char *const CASES[][3] = {
        {"SLURM_PROCID=9 SLURM_NTASKS=8 SLURM_STEP_NUM_TASKS=4", "", "Rank 9 is not one of 4"},
        {"SLURM_PROCID=0 SLURM_NTASKS=8 OMPI_COMM_WORLD_RANK=7 OMPI_COMM_WORLD_SIZE=3", "",
         "Rank 7 is not one of 3"},
        {"PMI_RANK=6 PMI_SIZE=2", "", "Rank 6 is not one of 2"},
        {"PMIX_RANK=5", "--ranks 2", "Rank 5 is not one of 2"},
        {"JOB_COMPLETION_INDEX=4", "--ranks 3", "Rank 4 is not one of 3"},
        {"JOB_COMPLETION_INDEX=4", "", "Give --ranks"},
        {"PMI_RANK=0 PMI_SIZE=2", "--rank 3", "Rank 3 is not one of 2"},
        {"PMI_RANK=x", "", "PMI_RANK must be a whole number"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char node[256];
        text_format(node, sizeof node, AROUND "%s", CASES[i][0]);
        const struct ending *ending = agent_run(node, TRY " --json --meet /tmp %s", CASES[i][1]);
        expect_contains(text_at(ending->result, "detail"), CASES[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_node_in_another_partition_and_the_unreachable_one_are_named),
        cmocka_unit_test(a_node_that_can_lock_enough_for_a_job_but_not_for_the_trial_is_not_blamed),
        cmocka_unit_test(the_files_of_a_meeting_that_was_killed_do_no_harm),
        cmocka_unit_test(a_rank_that_never_arrives_is_named),
        cmocka_unit_test(the_rank_comes_from_the_innermost_launcher),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
