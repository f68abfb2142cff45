/* The agent's run of the trial job. */
#include "runs/job.h"
#include "support/client.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NODE "--loopback-only "
#define JOB "{'type':'run','kind':'job','timeoutMs':300000,"
#define UNDER_NEW_UCX "'ucx':'" NEW_UCX "'"

static void expect_answer(struct channel client, const char *expected)
{
    expect_json(client_answer(&client), "{'result':%s}", expected);
    client_close(&client);
}

static void the_job_gets_the_requests_settings_and_none_of_the_agents(void **state)
{
    (void)state;
    char node[256];
    scratch_file("ucx.conf", "UCX_RC_TX_QUEUE_LEN=home\n");
    text_format(node, sizeof node, NODE "UCX_IB_SL=agent HOME=%s", scratch_path(""));
    struct served served = served_start(node, "");
    expect_answer(
        client_ask(JOB "'until':'worker','conf':'# BEGIN Belfry: Revision 4.\\n'}"),
        "{'outcome':'passed','revision':4,'steps':[{'name':'load'},{},{'name':'worker'}]}");
    expect_answer(client_ask(JOB "'conf':'# \\u00e9\\u0000\\nUCX_IB_SEG_SIZE=staged\\n'}"),
                  "{'outcome':'failed','step':'worker','rejectedKey':'SEG_SIZE'}");
    expect_answer(client_ask(JOB "'until':'worker','conf':'UCX_IB_SEG_SIZE=staged\\n',"
                                 "'environment':{'UCX_IB_SEG_SIZE':'4k'}}"),
                  "{'outcome':'passed'}");
    expect_answer(client_ask(JOB "'ucx':'/nowhere'}"),
                  "{'outcome':'skipped','findings':[{'code':'ucx_unavailable'}]}");
    served_stop(&served);
}

/* A site can make every warning fatal, and UCX warns of variables that it has not used. */
static void the_trials_own_variables_draw_no_warning(void **state)
{
    (void)state;
    struct served served = served_start(SHIPPED NODE, "");
    expect_answer(client_ask(JOB "'until':'worker','conf':'UCX_LOG_LEVEL_TRIGGER=warn'}"),
                  "{'outcome':'passed'}");
    expect_answer(client_ask(JOB "'until':'worker','conf':'UCX_LOG_LEVEL_TRIGGER=warn',"
                                 "'environment':{'UCX_MISSPELT':'1'}}"),
                  "{'outcome':'failed'}");
    served_stop(&served);
}

static void a_file_of_a_megabyte_is_read_to_its_end_and_a_longer_one_is_refused(void **state)
{
    (void)state;
    static const char LAST[] = "\nUCX_IB_SL=last\n";
    static char conf[MAX_CONF_BYTES + 1];
    struct served served = served_start(SHIPPED NODE, "");
    memset(conf, '\1', sizeof conf); /* six bytes each, in JSON */
    memcpy(conf + sizeof conf - (sizeof LAST - 1), LAST, sizeof LAST - 1);
    for (size_t skipped = 0; skipped < 2; skipped++) {
        struct channel client = client_greet();
        channel_send(client.descriptor, json_pack("{ss ss ss%}", "type", "run", "kind", "job",
                                                  "conf", conf + skipped, sizeof conf - skipped));
        expect_json(client_answer(&client),
                    skipped ? "{'result':{'rejectedKey':'SL'}}" : "{'code':'bad_request'}");
        client_close(&client);
    }
    served_stop(&served);
}

static void only_the_rails_asked_for_are_tried_and_one_that_ucx_skips_is_no_failure(void **state)
{
    (void)state;
    struct served served =
        served_start(SHIPPED NODE "--devices 2 --fault lost-doorbell@mlx5_0", "");
    expect_answer(client_ask(JOB "'threads':1,'rails':['mlx5_7:1','mlx5_1:1']}"),
                  "{'outcome':'passed','traffic':["
                  "{'transport':'rc_mlx5','device':'mlx5_1:1','outcome':'passed'},"
                  "{'transport':null,'device':'mlx5_7:1','outcome':'skipped'},"
                  "{'transport':'dc_mlx5','device':'mlx5_1:1','outcome':'passed'}]}");
    /* With no UD, RC is connected through tcp, whose interfaces are not rails. */
    expect_answer(
        client_ask(JOB UNDER_NEW_UCX ",'conf':'UCX_TLS=rc_mlx5,tcp','rails':['mlx5_1:1']}"),
        "{'outcome':'passed'}");
    served_stop(&served);
}

static void the_agents_own_limit_says_nothing_of_jobs(void **state)
{
    (void)state;
    struct served served = served_start(SHIPPED NODE "--fault low-memlock=8388608", "");
    expect_answer(client_ask(JOB "'threads':2}"),
                  "{'outcome':'inconclusive','findings':[{'code':'memlock_limit'}]}");
    served_stop(&served);
}

static void a_hung_job_holds_no_probe_up_and_ends_with_its_connection(void **state)
{
    (void)state;
    struct served served = served_start(SHIPPED NODE, "");
    struct channel client = client_ask(JOB "'patienceMs':300000,'conf':'UCX_RC_FC_WND_SIZE=0'}");
    pid_t session = 0;
    pid_t program = 0;
    pid_t rank = 0;
    AWAIT((session = child_of(served.agent)) != 0 && (program = child_of(session)) != 0 &&
          (rank = child_of(program)) != 0)
    expect_answer(client_ask("{'type':'run','kind':'doorbell','messages':1}"),
                  "{'outcome':'passed'}");
    assert_true(is_alive(rank));
    client_close(&client);
    AWAIT(!is_alive(program) && !is_alive(rank))
    served_stop(&served);
}

/* `first` and `second` are further members of each node's request. The second node gets its address
 * `lag_ms` after the first. */
static void run_with_lag(const char *first, const char *second, unsigned lag_ms,
                         const char *expected)
{
    struct channel ends[2];
    json_t *addresses[2];
    for (unsigned node = 0; node < 2; node++) {
        char request[256];
        text_format(request, sizeof request, JOB "'peer':true,%s}", node == 0 ? first : second);
        client_turn_to(node);
        ends[node] = client_ask(request);
        addresses[node] = json_deep_copy(json_at(client_next(&ends[node]), "address"));
    }
    for (unsigned node = 0; node < 2; node++) {
        usleep(node * lag_ms * 1000);
        channel_send(ends[node].descriptor,
                     json_pack("{ss so}", "type", "address", "address", addresses[1 - node]));
    }
    expect_answer(ends[0], expected);
    expect_answer(ends[1], expected);
}

static void run_between_nodes(const char *first, const char *second, const char *expected)
{
    run_with_lag(first, second, 0, expected);
}

static void two_nodes_pass_together_only_if_their_settings_fit(void **state)
{
    (void)state;
    struct served first = served_start(SHIPPED NODE "--node 1", "");
    client_turn_to(1);
    struct served second = served_start(SHIPPED NODE "--node 2", "");
    run_between_nodes(UNDER_NEW_UCX ",'patienceMs':60000", UNDER_NEW_UCX ",'patienceMs':60000",
                      "{'outcome':'passed','traffic':[{'transport':'rc_mlx5'},"
                      "{'transport':'dc_mlx5'}]}");
    run_between_nodes(UNDER_NEW_UCX, UNDER_NEW_UCX ",'conf':'UCX_UNIFIED_MODE=y'",
                      "{'outcome':'failed'}");
    served_stop(&first);
    served_stop(&second);
    client_turn_to(0);
}

/* UCX 1.13 aborts half of the jobs between these nodes, by the toss of a coin. */
static void nodes_that_connect_only_one_way_round_never_pass(void **state)
{
    (void)state;
    struct served first = served_start(SHIPPED NODE "--node 1 --devices 2 --subnet 7@mlx5_0", "");
    client_turn_to(1);
    struct served second = served_start(SHIPPED NODE "--node 2 --devices 2 --subnet 8@mlx5_1", "");
    for (unsigned toss = 0; toss < 6; toss++) {
        run_between_nodes("'patienceMs':500", "'patienceMs':500",
                          "{'outcome':'failed','step':'connect'}");
    }
    /* With such a lag, the first connection works whichever way the coin falls. */
    for (unsigned toss = 0; toss < 3; toss++) {
        run_with_lag("'patienceMs':2000", "'patienceMs':500", 1000,
                     "{'outcome':'failed','step':'connect'}");
    }
    run_between_nodes(UNDER_NEW_UCX ",'patienceMs':60000", UNDER_NEW_UCX ",'patienceMs':60000",
                      "{'outcome':'passed'}");
    served_stop(&first);
    served_stop(&second);
    client_turn_to(0);
}

static void a_node_that_is_slow_to_open_its_cards_does_not_look_hung_to_its_peer(void **state)
{
    (void)state;
    struct served first = served_start(SHIPPED NODE "--node 1", "");
    client_turn_to(1);
    struct served second =
        served_start(SHIPPED NODE "--node 2 SLOW_DRIVER=reopen LD_PRELOAD=" SLOW_DRIVER, "");
    run_between_nodes("'patienceMs':4000", "'patienceMs':4000", "{'outcome':'passed'}");
    served_stop(&first);
    served_stop(&second);
    client_turn_to(0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_job_gets_the_requests_settings_and_none_of_the_agents),
        cmocka_unit_test(the_trials_own_variables_draw_no_warning),
        cmocka_unit_test(a_file_of_a_megabyte_is_read_to_its_end_and_a_longer_one_is_refused),
        cmocka_unit_test(only_the_rails_asked_for_are_tried_and_one_that_ucx_skips_is_no_failure),
        cmocka_unit_test(the_agents_own_limit_says_nothing_of_jobs),
        cmocka_unit_test(a_hung_job_holds_no_probe_up_and_ends_with_its_connection),
        cmocka_unit_test(two_nodes_pass_together_only_if_their_settings_fit),
        cmocka_unit_test(nodes_that_connect_only_one_way_round_never_pass),
        cmocka_unit_test(a_node_that_is_slow_to_open_its_cards_does_not_look_hung_to_its_peer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
