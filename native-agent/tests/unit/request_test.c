#include "command_line.h"
#include "support/testing.h"

#include <string.h>

static struct command command;

/* NULL when the request is accepted. */
static const char *refusal_of(const char *text)
{
    static char refusal[512];
    json_t *message = parse_quoted(text);
    struct request_error error;
    bool accepted = request_parse(&command.request, message, &error);
    json_decref(message);
    text_format(refusal, sizeof refusal, "%s %s", accepted ? "" : error.field, error.problem);
    return accepted ? NULL : refusal;
}

static enum action parse_line(const char *line)
{
    static char copy[256];
    text_format(copy, sizeof copy, "%s", line);
    char *words[32] = {"belfry-agent"};
    int count = 1;
    for (char *rest = copy, *word; (word = strtok_r(rest, " ", &rest)) != NULL;) {
        words[count++] = word;
    }
    return command_line_parse(&command, count, words);
}

static void omitted_and_null_members_take_the_documented_defaults(void **state)
{
    (void)state;
    const struct request *request = &command.request;
    assert_null(refusal_of("{'type':'run','kind':'doorbell','device':null,'later':null}"));
    assert_int_equal(request->messages, 2048);
    assert_int_equal(request->timeout_ms, 60000);
    assert_int_equal(request->modes.mmio, MMIO_AUTO);
    assert_null(refusal_of("{'type':'run','kind':'doorbell','coverage':'FULL'}"));
    assert_int_equal(request->messages, 70000);
    assert_null(refusal_of("{'type':'run','kind':'all_to_all'}"));
    assert_memory_equal(&request->flags, "\x08\x00\x20\x00\x08", 5);
}

static void a_bad_member_is_refused_with_its_name_and_what_is_accepted(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"'kind':'tune'", "kind must be one of doorbell, write_combining, atomics, all_to_all"},
        {"'kind':'doorbell','mmioMode':'bf'",
         "one of auto, bf_post, bf_post_mt, db, db_lock, not 'bf'"},
        {"'kind':'doorbell','mmioMode':'\\u001b[2J\\n'", "not '?[2J?'"},
        {"'kind':'doorbell','transport':7", "transport must be one of rc_mlx5"},
        {"'kind':'doorbell','messages':0", "messages must be a whole number from 1 to 100000000"},
        {"'kind':'doorbell','messages':4294967297", "messages must be"},
        {"'kind':'doorbell','port':1.0", "port must be"},
        {"'kind':'doorbell','device':''", "device must be"},
        {"'kind':'doorbell','timeoutMs':-1", "timeoutMs must be"},
        {"'kind':'doorbell','path':'raw'", "path must be one of verbs, devx, not 'raw'"},
        {"'kind':'all_to_all','path':'devx'", "path must be verbs for all_to_all"},
        {"'kind':'doorbell','waitMs':0", "waitMs must be a whole number from 1 to 60000"},
        {"'kind':'doorbell','gidIndex':256", "gidIndex must be a whole number from 0 to 255"},
        {"'kind':'doorbell','pkey':65535", "pkey must be a whole number from 0 to 32767"},
        {"'kind':'doorbell','serviceLevel':16", "serviceLevel must be a whole number from 0 to 15"},
        {"'kind':'doorbell','trafficClass':'106'", "trafficClass must be"},
        {"'kind':'doorbell','mtu':1500", "mtu must be 512, 1024, 2048 or 4096"},
        {"'kind':'doorbell','device':'mlx5_0\\u0000x'", "device must not hold a NUL"},
        {"'kind':'job','conf':'\\u0100'", "conf must be text of up to 1048576 characters"},
        {"'kind':'job','environment':{'LD_PRELOAD':'x'}", "names that start with UCX_"},
        {"'kind':'job','environment':{'UCX_TLS':1}", "environment must give text"},
        {"'kind':'job','rails':['mlx5_0']", "rails must list up to 128 ports"},
        {"'kind':'job','until':'later'", "until must be one of load, init"},
        {"'kind':'job','threads':3", "threads must be a whole number from 1 to 2"},
        {"'kind':'job','device':'mlx5_0'", "has 'device'"},
        {"'kind':'atomics','transport':'ud_mlx5'", "must be rc_mlx5 or dc_mlx5"},
        {"'kind':'atomics','operation':{'op':'fetch_add','add':'-1'}", "add must be"},
        {"'kind':'atomics','operation':{'op':'fetch_add','add':'0x10000000000000000'}", "add must"},
        {"'kind':'atomics','operation':{'op':'fetch_add','offset':4096}", "from 0 to 4088"},
        {"'kind':'all_to_all','blockBytes':100", "blockBytes must be a multiple of 64"},
        {"'kind':'all_to_all','ranks':33", "ranks must be a whole number from 2 to 32"},
        {"'kind':'all_to_all','flags':{'write':256}", "write must be"},
        {"'kind':'all_to_all','flags':8", "flags must be an object"},
        {"'kind':'measure','modes':[]", "modes must list 1 to 1024"},
        {"'kind':'measure','modes':['db']", "modes must hold objects"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char text[256];
        text_format(text, sizeof text, "{'type':'run',%s}", CASES[i][0]);
        const char *refusal = refusal_of(text);
        expect_contains(refusal != NULL ? refusal : text, CASES[i][1]);
    }
}

static void operands_reach_all_sixty_four_bits_and_a_leading_zero_is_not_octal(void **state)
{
    (void)state;
    assert_int_equal(
        parse_line("atomics --op compare_swap --initial 010 --compare 18446744073709551615 "
                   "--swap 0xFEDCBA9876543210"),
        ACTION_REQUEST);
    assert_int_equal(command.request.operation.initial, 10);
    assert_int_equal(command.request.operation.atomic.compare, UINT64_MAX);
    assert_int_equal(command.request.operation.atomic.value, 0xfedcba9876543210);
}

static void options_become_the_request_that_says_the_same(void **state)
{
    (void)state;
    const struct request *request = &command.request;
    assert_int_equal(
        parse_line("probe --transport=DC_MLX5 --mmio-mode db_lock --messages 9 --json"),
        ACTION_REQUEST);
    assert_int_equal(request->transport, TRANSPORT_DC);
    assert_int_equal(request->modes.mmio, MMIO_DB_LOCK);
    assert_int_equal(request->messages, 9);
    assert_int_equal(parse_line("all-to-all --fetch-add-flags 0x60"), ACTION_REQUEST);
    assert_int_equal(request->flags.fetch_add, 0x60);
    assert_int_equal(parse_line("measure --modes db,bf_post:st64b"), ACTION_REQUEST);
    assert_int_equal(request->measured_count, 2);
    assert_int_equal(request->measured[1].copy, COPY_ST64B);
}

static void wrong_usage_names_the_option(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"", "the command must be one of probe, combining"},
        {"probe --ranks 2", "probe does not take '--ranks'"},
        {"probe extra", "probe does not take 'extra'"},
        {"probe --messages", "needs a value after '--messages'"},
        {"probe --messages many", "--messages must be a whole number"},
        {"all-to-all --write-flags 0x100", "--write-flags must be a whole number from 0 to 255"},
        {"atomics --add 1", "--op must be one of compare_swap, fetch_add"},
        {"measure --modes db,", "in --modes, mmioMode must be one of"},
        {"serve", "serve needs --socket PATH"},
        {"serve --socket s --socket-mode 0666", "--socket-mode must be 0600 or 0660"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_int_equal(parse_line(CASES[i][0]), ACTION_WRONG_USAGE);
        expect_contains(command.problem, CASES[i][1]);
    }
}

static void no_member_of_a_request_is_ignored(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"'kind':'doorbell','later':0", "'later'"},
        {"'kind':'doorbell','ranks':4", "'ranks'"},
        {"'kind':'all_to_all','flags':{'umr':8,'later':8}", "'later'"},
        {"'kind':'measure','modes':[{'mmioMode':'db'},{'later':'x'}]", "'later'"},
        {"'kind':'doorbell','later':null,'pkey':1", NULL},
        {"'kind':'atomics','operation':{'op':'fetch_add','add':'1','swap':'0'}", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char text[256];
        text_format(text, sizeof text, "{'type':'run',%s}", CASES[i][0]);
        const char *refusal = refusal_of(text);
        expect_contains(refusal != NULL ? refusal : "accepted",
                        CASES[i][1] != NULL ? CASES[i][1] : "accepted");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(omitted_and_null_members_take_the_documented_defaults),
        cmocka_unit_test(a_bad_member_is_refused_with_its_name_and_what_is_accepted),
        cmocka_unit_test(operands_reach_all_sixty_four_bits_and_a_leading_zero_is_not_octal),
        cmocka_unit_test(options_become_the_request_that_says_the_same),
        cmocka_unit_test(wrong_usage_names_the_option),
        cmocka_unit_test(no_member_of_a_request_is_ignored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
