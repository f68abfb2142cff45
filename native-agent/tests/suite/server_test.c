#include "support/client.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENDLESS_RUN "{'type':'run','kind':'doorbell','messages':100000000,'timeoutMs':600000}"
#define SHORT_RUN "{'type':'run','kind':'doorbell','messages':64}"
#define PASSED "{'type':'result','result':{'outcome':'passed'}}"

static void expect_answer(struct channel client, const char *expected)
{
    expect_json(client_answer(&client), "%s", expected);
    client_close(&client);
}

/* Returns the worker of the agent's only session, once its run has begun. */
static pid_t start_run(const struct served *served, const char *request, struct channel *client)
{
    *client = client_ask(request);
    expect_json(client_next(client), "{'type':'progress','done':0}");
    pid_t worker = child_of(child_of(served->agent));
    assert_true(worker > 0);
    return worker;
}

static void a_run_gives_progress_up_to_its_total_and_then_its_result(void **state)
{
    (void)state;
    struct served served = served_start(ANY_DEVICE, "");
    struct channel client = client_ask("{'type':'run','kind':'doorbell','mmioMode':'db'}");
    long long done = -1;
    const json_t *message = NULL;
    while (message_is(message = client_next(&client), "progress")) {
        assert_true(number_at(message, "done") > done);
        done = number_at(message, "done");
    }
    assert_int_equal(done, 2048);
    expect_json(
        message,
        "{'type':'result','result':{'kind':'doorbell','outcome':'passed','mmioMode':'db'}}");
    client_close(&client);
    expect_answer(client_ask("{'type':'info'}"), "{'result':{'version':'" BELFRY_VERSION "'}}");
    served_stop(&served);
}

static void a_client_that_has_only_finished_writing_still_gets_its_answer(void **state)
{
    (void)state;
    struct served served = served_start(ANY_DEVICE, "");
    struct channel client = client_ask(SHORT_RUN);
    shutdown(client.descriptor, SHUT_WR);
    expect_answer(client, PASSED);
    served_stop(&served);
}

static struct channel sending(struct channel client, const char *bytes, size_t length)
{
    assert_int_equal(write(client.descriptor, bytes, length), length);
    return client;
}

static void bad_lines_are_refused_and_the_agent_carries_on(void **state)
{
    (void)state;
    static const char *const BAD[] = {"{\n",
                                      "[]\n",
                                      "\n",
                                      "{\"type\":\"info\",\"type\":\"run\"}\n",
                                      "{\"type\":\"\xff\"}\n",
                                      "{\"type\":\"run\"}\n"};
    static char too_long[CLIENT_LINE_BYTES + 1];
    memset(too_long, ' ', sizeof too_long);
    const char *refused = "{'type':'error','code':'bad_request'}";
    struct served served = served_start(ANY_DEVICE, "");
    for (size_t i = 0; i < COUNT_OF(BAD); i++) {
        expect_answer(sending(client_connect(), BAD[i], strlen(BAD[i])), refused);
        expect_answer(sending(client_greet(), BAD[i], strlen(BAD[i])), refused);
    }
    expect_answer(sending(client_greet(), too_long, sizeof too_long),
                  "{'message':'The line is longer than 7340032 bytes.'}");
    const char *older = "{\"type\":\"hello\",\"protocol\":1}\n";
    expect_answer(sending(client_connect(), older, strlen(older)), "{'code':'protocol_mismatch'}");
    expect_answer(client_ask(SHORT_RUN), PASSED);
    served_stop(&served);
}

static void closing_the_connection_ends_the_worker_and_frees_the_device(void **state)
{
    (void)state;
    struct served served = served_start(ANY_DEVICE, "");
    struct channel client;
    pid_t worker = start_run(&served, ENDLESS_RUN, &client);
    client_close(&client);
    AWAIT(!is_alive(worker))
    expect_answer(client_ask(SHORT_RUN), PASSED);
    served_stop(&served);
}

static void runs_on_one_device_take_turns_and_hold_nothing_else_up(void **state)
{
    (void)state;
    struct served served = served_start("--devices 2", "");
    struct channel holder;
    kill(start_run(&served, ENDLESS_RUN, &holder), SIGSTOP);
    struct channel waiter = client_ask(SHORT_RUN);
    expect_answer(client_ask("{'type':'run','kind':'doorbell','messages':64,'device':'mlx5_1'}"),
                  PASSED);
    expect_answer(client_ask("{'type':'info'}"), "{'type':'result'}");
    expect_answer(client_ask("{'type':'run','kind':'atomics','device':'mlx5_0','timeoutMs':2000}"),
                  "{'type':'error','code':'busy'}");
    client_close(&holder);
    expect_answer(waiter, PASSED);
    served_stop(&served);
}

static void a_worker_that_is_killed_costs_one_run_and_proves_nothing(void **state)
{
    (void)state;
    static const int SIGNALS[] = {SIGKILL, SIGTERM, SIGINT, SIGXCPU};
    struct served served = served_start(ANY_DEVICE, "");
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
        struct channel client;
        kill(start_run(&served, ENDLESS_RUN, &client), SIGNALS[i]);
        expect_answer(client, "{'result':{'outcome':'inconclusive','findings':[{'code':'worker_"
                              "killed','severity':'warning'}]}}");
        AWAIT(child_of(served.agent) == 0)
    }
    expect_answer(client_ask(SHORT_RUN), PASSED);
    served_stop(&served);
}

static void no_worker_outlives_a_killed_agent_whose_socket_is_then_taken_over(void **state)
{
    (void)state;
    struct served served = served_start(ANY_DEVICE, "");
    struct channel client;
    pid_t worker = start_run(&served, ENDLESS_RUN, &client);
    kill(worker, SIGSTOP);
    kill(served.agent, SIGKILL);
    AWAIT(!is_alive(worker))
    await_exit(served.launched);
    close(served.input);
    client_close(&client);
    assert_int_equal(access(socket_path(), F_OK), 0);
    served = served_start(ANY_DEVICE, "");
    served_stop(&served);
}

static void the_agent_can_end_with_its_standard_input(void **state)
{
    (void)state;
    struct served served = served_start(ANY_DEVICE, "--exit-with-stdin");
    close(served.input);
    assert_int_equal(await_exit(served.launched), 0);
    assert_int_not_equal(access(socket_path(), F_OK), 0);
}

static mode_t socket_mode_with(const char *options)
{
    struct served served = served_start(ANY_DEVICE, options);
    struct stat status;
    assert_int_equal(stat(socket_path(), &status), 0);
    served_stop(&served);
    return status.st_mode & ALLPERMS;
}

static void the_socket_is_private_unless_it_is_shared_with_the_group(void **state)
{
    (void)state;
    assert_int_equal(socket_mode_with(""), 0600);
    assert_int_equal(socket_mode_with("--socket-mode 0660"), 0660);
}

static void a_live_socket_or_another_file_is_left_alone(void **state)
{
    (void)state;
    struct served served = served_start(ANY_DEVICE, "");
    const struct ending *ending = agent_run(ANY_DEVICE, "serve --socket %s", socket_path());
    assert_int_equal(ending->status, 1);
    expect_contains(ending->errors, "another agent is using it");
    expect_answer(client_ask(SHORT_RUN), PASSED);
    served_stop(&served);

    close(open(socket_path(), O_CREAT | O_WRONLY, 0600));
    expect_contains(agent_run(ANY_DEVICE, "serve --socket %s", socket_path())->errors,
                    "not a socket");
    assert_int_equal(unlink(socket_path()), 0);
}

static void the_thirty_third_connection_is_told_to_try_again(void **state)
{
    (void)state;
    struct served served = served_start(SHIPPED, "");
    struct channel clients[32];
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        clients[i] = client_greet();
    }
    expect_answer(client_connect(), "{'type':'error','code':'busy'}");
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        client_close(&clients[i]);
    }
    AWAIT(child_of(served.agent) == 0)
    expect_answer(client_ask(SHORT_RUN), PASSED);
    served_stop(&served);
}

static int count_descriptors(pid_t process)
{
    char path[64];
    text_format(path, sizeof path, "/proc/%d/fd", (int)process);
    DIR *directory = opendir(path);
    int count = 0;
    while (directory != NULL && readdir(directory) != NULL) {
        count++;
    }
    assert_true(directory != NULL && closedir(directory) == 0);
    return count;
}

static bool sleeps_undisturbed(pid_t process)
{
    long before = process_status(process, "voluntary_ctxt_switches:");
    usleep(1200000); /* the watch itself: longer than any timer that the agent has */
    return process_status(process, "voluntary_ctxt_switches:") == before;
}

static void between_runs_the_agent_is_small_asleep_and_no_larger_than_it_was(void **state)
{
    (void)state;
    struct served served = served_start(SHIPPED, "");
    int descriptors = count_descriptors(served.agent);
    long data_kib = process_status(served.agent, "VmData:");
    for (int i = 0; i < 100; i++) {
        expect_answer(client_ask("{'type':'run','kind':'doorbell','messages':1}"), PASSED);
    }
    AWAIT(child_of(served.agent) == 0)
    assert_true(sleeps_undisturbed(served.agent) || sleeps_undisturbed(served.agent));
    assert_int_equal(count_descriptors(served.agent), descriptors);
    assert_int_equal(process_status(served.agent, "VmData:"), data_kib);
    assert_int_equal(process_status(served.agent, "Threads:"), 1);
    assert_in_range(process_status(served.agent, "VmRSS:"), 1, 10 * 1000);
    served_stop(&served);
}

static void a_card_that_has_come_or_gone_since_the_last_listing_is_found_as_it_is(void **state)
{
    (void)state;
    char gone[256];
    char device[600];
    char link[256];
    text_format(gone, sizeof gone, "%s", scratch_path("gone"));
    text_format(link, sizeof link, "%s/class/infiniband/mlx5_0", scratch_path("sysfs"));
    text_format(device, sizeof device, "--sysfs %s --fault absent-while=%s", scratch_path("sysfs"),
                gone);
    static const char RUN[] = "{'type':'run','kind':'doorbell','device':'mlx5_0','messages':64}";
    struct served served = served_start(device, "");
    expect_answer(client_ask(RUN), PASSED);
    close(creat(gone, 0600));
    AWAIT(access(link, F_OK) != 0);
    expect_answer(client_ask(RUN), "{'result':{'findings':[{'code':'no_device'}]}}");
    unlink(gone);
    AWAIT(access(link, F_OK) == 0);
    expect_answer(client_ask(RUN), PASSED);
    served_stop(&served);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_gives_progress_up_to_its_total_and_then_its_result),
        cmocka_unit_test(a_client_that_has_only_finished_writing_still_gets_its_answer),
        cmocka_unit_test(bad_lines_are_refused_and_the_agent_carries_on),
        cmocka_unit_test(closing_the_connection_ends_the_worker_and_frees_the_device),
        cmocka_unit_test(runs_on_one_device_take_turns_and_hold_nothing_else_up),
        cmocka_unit_test(a_worker_that_is_killed_costs_one_run_and_proves_nothing),
        cmocka_unit_test(no_worker_outlives_a_killed_agent_whose_socket_is_then_taken_over),
        cmocka_unit_test(the_agent_can_end_with_its_standard_input),
        cmocka_unit_test(the_socket_is_private_unless_it_is_shared_with_the_group),
        cmocka_unit_test(a_live_socket_or_another_file_is_left_alone),
        cmocka_unit_test(the_thirty_third_connection_is_told_to_try_again),
        cmocka_unit_test(between_runs_the_agent_is_small_asleep_and_no_larger_than_it_was),
        cmocka_unit_test(a_card_that_has_come_or_gone_since_the_last_listing_is_found_as_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
