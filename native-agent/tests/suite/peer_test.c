/* Two agents, each on a simulated node of its own, with this test carrying the addresses. */
#include "support/client.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#define PASSED "{'result':{'outcome':'passed','findings':[],'simulated':true}}"
#define UNREACHABLE "{'result':{'outcome':'failed','findings':[{'code':'peer_unreachable'}]}}"

struct end {
    struct channel client;
    json_t *address;
    json_t *answer;
};

static struct served nodes[2];
static struct end ends[2];

static void start_nodes(const char *first, const char *second)
{
    for (unsigned node = 0; node < COUNT_OF(nodes); node++) {
        char device[256];
        text_format(device, sizeof device, "%s --node %u", node == 0 ? first : second, node + 1);
        client_turn_to(node);
        nodes[node] = served_start(device, "");
    }
}

static void stop_nodes(void)
{
    served_stop(&nodes[0]);
    served_stop(&nodes[1]);
}

static struct channel ask(unsigned node, const char *transport, const char *members)
{
    char request[256];
    text_format(request, sizeof request, "{'type':'run','kind':'peer','transport':'%s'%s%s}",
                transport, members[0] != '\0' ? "," : "", members);
    client_turn_to(node);
    return client_ask(request);
}

static void offer(unsigned node, const char *transport, const char *members)
{
    struct end *end = &ends[node];
    end->client = ask(node, transport, members);
    const json_t *message = client_next(&end->client);
    expect_json(message, "{'type':'offer','address':{'transport':'%s'}}", transport);
    json_decref(end->address);
    end->address = json_deep_copy(json_at(message, "address"));
}

static void give_address(unsigned node, const json_t *address)
{
    assert_true(
        channel_send(ends[node].client.descriptor,
                     json_pack("{ss so}", "type", "address", "address", json_deep_copy(address))));
}

static const json_t *finish(unsigned node)
{
    struct end *end = &ends[node];
    json_decref(end->answer);
    end->answer = json_deep_copy(client_answer(&end->client));
    client_close(&end->client);
    return end->answer;
}

static void run_pair(const char *transport, const char *first, const char *second)
{
    offer(0, transport, first);
    offer(1, transport, second);
    give_address(0, ends[1].address);
    give_address(1, ends[0].address);
    finish(0);
    finish(1);
}

static void expect_both(const char *expected)
{
    expect_json(ends[0].answer, "%s", expected);
    expect_json(ends[1].answer, "%s", expected);
}

static void expect_parted_by(const char *differences)
{
    char expected[128];
    text_format(expected, sizeof expected, "{'result':{'differences':[%s]}}", differences);
    expect_both(UNREACHABLE);
    expect_both(expected);
}

static void each_transport_passes_both_ways_with_each_end_in_its_own_mode_and_path(void **state)
{
    (void)state;
    static const char *const LINKS[] = {"--strict", "--strict --link-layer roce"};
    for (size_t link = 0; link < COUNT_OF(LINKS); link++) {
        start_nodes(LINKS[link], LINKS[link]);
        for (size_t i = 0; i < 2; i++) {
            run_pair(ALL_TRANSPORTS[i], "'path':'devx','mmioMode':'bf_post_mt','serviceLevel':3",
                     "'mmioMode':'db','trafficClass':32");
            expect_both(PASSED);
            /* 380 bytes of inline sends, 364 of inline writes, and three messages of 8,195. */
            expect_both(
                "{'result':{'sent':11,'received':11,'bytesChecked':25329,'differences':[]}}");
            expect_json(ends[0].answer,
                        "{'result':{'path':'devx','mmioMode':'bf_post_mt','serviceLevel':3}}");
            expect_json(ends[1].answer,
                        "{'result':{'path':'verbs','mmioMode':'db','trafficClass':32}}");
        }
        run_pair("ud_mlx5", "'mtu':512", "'mtu':1024,'mmioMode':'db_lock'");
        expect_both(PASSED);
        expect_json(ends[0].answer, "{'result':{'sent':5,'received':5,'bytesChecked':1404}}");
        expect_json(ends[1].answer, "{'result':{'sent':5,'received':5,'bytesChecked':892}}");
        stop_nodes();
    }
}

/* The software NIC gives up on an RC or DC send after 0.2 s. */
static void an_end_that_is_connected_late_is_waited_for(void **state)
{
    (void)state;
    start_nodes("", "");
    offer(0, "rc_mlx5", "'waitMs':60000");
    offer(1, "rc_mlx5", "");
    give_address(0, ends[1].address);
    usleep(600000);
    give_address(1, ends[0].address);
    expect_json(finish(0), PASSED);
    expect_json(finish(1), PASSED);
    stop_nodes();
}

static void ends_that_ucx_would_not_connect_fail_with_what_differs(void **state)
{
    (void)state;
    static const struct {
        const char *devices[2];
        const char *members[2];
        const char *differences;
    } CASES[] = {
        {{"", "--link-layer roce"}, {"", ""}, "'linkLayer'"},
        {{"", "--subnet 1"}, {"", ""}, "'subnet'"},
        {{"--pkeys 0xffff,0x8001", ""}, {"'pkey':1", ""}, "'pkey'"},
        {{"--pkeys 0x0001", "--pkeys 0x0001"}, {"", ""}, "'pkey'"},
        {{"--link-layer roce", "--link-layer roce"}, {"'gidIndex':3", ""}, "'gidType'"},
        {{"--link-layer roce", "--link-layer roce"}, {"'gidIndex':1", ""}, "'subnet'"},
        /* UCX would try this one, and the kernel finds no neighbour. */
        {{"--link-layer roce", "--link-layer roce --subnet 1"}, {"", ""}, "'subnet'"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        start_nodes(CASES[i].devices[0], CASES[i].devices[1]);
        run_pair("rc_mlx5", CASES[i].members[0], CASES[i].members[1]);
        expect_parted_by(CASES[i].differences);
        stop_nodes();
    }
}

static void a_limited_member_reaches_a_full_one(void **state)
{
    (void)state;
    start_nodes("--pkeys 0xffff,0x8001", "--pkeys 0x0001");
    run_pair("dc_mlx5", "'pkey':1", "");
    expect_both(PASSED);
    stop_nodes();
}

static void rc_settles_on_an_mtu_as_ucx_does_and_a_datagram_must_fit_the_other_port(void **state)
{
    (void)state;
    start_nodes("", "--mtu 2048");
    run_pair("rc_mlx5", "", "");
    expect_both("{'result':{'outcome':'passed','pathMtu':2048,'differences':['mtu']}}");
    run_pair("rc_mlx5", "'mtu':1024", "");
    expect_parted_by("'mtu'");
    run_pair("dc_mlx5", "", "");
    expect_parted_by("'mtu'");
    run_pair("ud_mlx5", "", "");
    expect_parted_by("'mtu'");
    expect_contains(text_at(ends[1].answer, "result.reason"), "send of 4096 bytes did not arrive");
    stop_nodes();
}

static void a_broken_fabric_fails_both_ends_with_nothing_differing(void **state)
{
    (void)state;
    start_nodes("", "--fault unreachable");
    run_pair("rc_mlx5", "'waitMs':200", "'waitMs':200");
    expect_parted_by("");
    expect_contains(text_at(ends[0].answer, "result.reason"), "nothing came from the other end");
    stop_nodes();
}

static void an_end_whose_own_checks_pass_fails_when_the_others_do_not(void **state)
{
    (void)state;
    /* The first is a send on every transport, and the second a write. */
    start_nodes("--devices 2 --fault corrupt-payload=188-188@mlx5_0 --fault "
                "corrupt-payload=172-172@mlx5_1",
                "--devices 2");
    for (size_t i = 0; i < 4; i++) {
        const char *rail = i < 3 ? "'device':'mlx5_0'" : "'device':'mlx5_1'";
        run_pair(ALL_TRANSPORTS[i % 3], rail, rail);
        expect_json(ends[1].answer, "{'result':{'findings':[{'code':'payload_mismatch'}]}}");
        expect_json(ends[0].answer, UNREACHABLE);
        assert_int_equal(number_at(ends[0].answer, "result.received"), i == 2 ? 5 : 11);
        expect_contains(text_at(ends[0].answer, "result.reason"), "the other end gave up");
    }
    stop_nodes();
}

static void a_mode_that_loses_doorbells_is_named_at_its_own_end(void **state)
{
    (void)state;
    start_nodes("--fault lost-doorbell=multi-block", "");
    run_pair("rc_mlx5", "'mmioMode':'bf_post'", "");
    expect_json(ends[0].answer, "{'result':{'findings':[{'code':'doorbell_lost'}]}}");
    expect_json(ends[1].answer, UNREACHABLE);
    stop_nodes();
}

static void an_address_that_cannot_answer_the_offer_is_refused(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"{'version':2}", "install one release"},
        {"{'transport':'ud_mlx5'}", "is of ud_mlx5, and this offer is of rc_mlx5"},
        {"{'gid':'node-b'}", "gid must be written as an IPv6 address"},
        {"{'queue':16777216}", "queue must be a whole number"},
        {"{'mtu':1500}", "mtu must be"},
        {"{}", "this offer's own"},
    };
    start_nodes("", "");
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        offer(0, "rc_mlx5", "");
        json_t *change = parse_quoted(CASES[i][0]);
        json_object_update(ends[0].address, change);
        json_decref(change);
        give_address(0, ends[0].address);
        expect_json(finish(0), "{'type':'error','code':'bad_request'}");
        expect_contains(text_at(ends[0].answer, "message"), CASES[i][1]);
    }
    ends[0].client = ask(0, "gga_mlx5", "");
    expect_contains(text_at(finish(0), "message"), "never leaves its card");
    stop_nodes();
}

static void an_offer_is_used_once_and_ends_with_its_time_its_caller_or_its_worker(void **state)
{
    (void)state;
    start_nodes("", "");
    run_pair("rc_mlx5", "", "");
    offer(0, "rc_mlx5", "'waitMs':200");
    give_address(0, ends[1].address);
    expect_json(finish(0), UNREACHABLE);

    /* On a loaded machine the time can run out before the offer is made. */
    ends[0].client = ask(0, "rc_mlx5", "'timeoutMs':1000");
    const json_t *message = client_next(&ends[0].client);
    if (message_is(message, "offer")) {
        message = client_next(&ends[0].client);
        expect_contains(text_at(message, "result.reason"), "The offer expired");
    }
    expect_json(message,
                "{'result':{'outcome':'inconclusive','findings':[{'code':'run_timeout'}]}}");
    client_close(&ends[0].client);
    AWAIT(child_of(nodes[0].agent) == 0)

    offer(0, "dc_mlx5", "'timeoutMs':3600000");
    pid_t worker = child_of(child_of(nodes[0].agent));
    assert_true(is_alive(worker));
    client_close(&ends[0].client);
    AWAIT(!is_alive(worker) && child_of(nodes[0].agent) == 0)

    offer(0, "dc_mlx5", "'timeoutMs':3600000");
    worker = child_of(child_of(nodes[0].agent));
    assert_true(is_alive(worker));
    kill(worker, SIGKILL);
    expect_json(finish(0), "{'result':{'findings':[{'code':'worker_killed'}]}}");
    stop_nodes();
}

static void an_offer_past_the_limit_is_refused_and_other_runs_go_on(void **state)
{
    (void)state;
    start_nodes(SHIPPED, SHIPPED);
    struct channel held[200];
    for (size_t i = 0; i < COUNT_OF(held); i++) {
        offer(0, "ud_mlx5", "'timeoutMs':3600000");
        held[i] = ends[0].client;
    }
    ends[0].client = ask(0, "ud_mlx5", "");
    expect_json(finish(0), "{'type':'error','code':'busy'}");
    expect_contains(text_at(ends[0].answer, "message"), "200 offers");
    ends[0].client = client_ask("{'type':'run','kind':'doorbell','messages':1}");
    expect_json(finish(0), PASSED);
    for (size_t i = 0; i < COUNT_OF(held); i++) {
        client_close(&held[i]);
    }
    AWAIT(child_of(nodes[0].agent) == 0)
    run_pair("ud_mlx5", "", "");
    expect_both(PASSED);
    stop_nodes();
}

static void each_leg_of_a_bond_is_tried_and_a_dead_one_is_named(void **state)
{
    (void)state;
    start_nodes("--link-layer roce --bond", "--link-layer roce --bond");
    run_pair("rc_mlx5", "", "'path':'devx'");
    expect_both(PASSED);
    stop_nodes();
    start_nodes("--link-layer roce --bond --fault dead-leg=2", "--link-layer roce --bond");
    run_pair("rc_mlx5", "", "");
    expect_both(UNREACHABLE);
    expect_contains(text_at(ends[0].answer, "result.reason"), "leg 2");
    stop_nodes();
}

static void two_subnets_meet_by_floating_lids_unless_gid_0_is_chosen(void **state)
{
    (void)state;
    start_nodes("--router --subnet 1", "--router --subnet 2");
    for (size_t i = 0; i < 3; i++) {
        run_pair(ALL_TRANSPORTS[i], "", "");
        expect_both(PASSED);
        expect_both("{'result':{'gidIndex':1,'differences':['subnet']}}");
    }
    run_pair("rc_mlx5", "'gidIndex':0", "'gidIndex':0");
    expect_parted_by("'subnet'");
    stop_nodes();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_transport_passes_both_ways_with_each_end_in_its_own_mode_and_path),
        cmocka_unit_test(an_end_that_is_connected_late_is_waited_for),
        cmocka_unit_test(ends_that_ucx_would_not_connect_fail_with_what_differs),
        cmocka_unit_test(a_limited_member_reaches_a_full_one),
        cmocka_unit_test(rc_settles_on_an_mtu_as_ucx_does_and_a_datagram_must_fit_the_other_port),
        cmocka_unit_test(a_broken_fabric_fails_both_ends_with_nothing_differing),
        cmocka_unit_test(an_end_whose_own_checks_pass_fails_when_the_others_do_not),
        cmocka_unit_test(a_mode_that_loses_doorbells_is_named_at_its_own_end),
        cmocka_unit_test(an_address_that_cannot_answer_the_offer_is_refused),
        cmocka_unit_test(an_offer_is_used_once_and_ends_with_its_time_its_caller_or_its_worker),
        cmocka_unit_test(an_offer_past_the_limit_is_refused_and_other_runs_go_on),
        cmocka_unit_test(each_leg_of_a_bond_is_tried_and_a_dead_one_is_named),
        cmocka_unit_test(two_subnets_meet_by_floating_lids_unless_gid_0_is_chosen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
