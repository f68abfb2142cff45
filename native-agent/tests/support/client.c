#include "support/client.h"

#include "base/wait.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    PATIENCE_S = 60,
    PAUSE_US = 5000,
};

void await_pause(unsigned tries, const char *condition)
{
    if (tries > PATIENCE_S * 1000000 / PAUSE_US) {
        fail_msg("This never came true: %s", condition);
    }
    usleep(PAUSE_US);
}

static char socket_name[32] = "agent0.sock";

void client_turn_to(unsigned agent)
{
    text_format(socket_name, sizeof socket_name, "agent%u.sock", agent);
}

const char *socket_path(void)
{
    return scratch_path(socket_name);
}

static int try_connect(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    text_format(address.sun_path, sizeof address.sun_path, "%s", socket_path());
    int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connect(descriptor, (const struct sockaddr *)&address, sizeof address) != 0) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

struct channel client_connect(void)
{
    signal(SIGPIPE, SIG_IGN);
    int descriptor = -1;
    AWAIT((descriptor = try_connect()) >= 0)
    struct channel client;
    assert_true(channel_open(&client, descriptor, 1 << 20));
    return client;
}

void client_close(struct channel *client)
{
    close(client->descriptor);
    channel_close(client);
}

const json_t *client_next(struct channel *client)
{
    static json_t *message;
    json_decref(message);
    assert_int_equal(
        channel_receive(client, clock_ns() + PATIENCE_S * NS_PER_S, NO_DESCRIPTOR, &message),
        RECEIVED);
    return message;
}

const json_t *client_answer(struct channel *client)
{
    const json_t *message = NULL;
    do {
        message = client_next(client);
    } while (message_is(message, "progress"));
    return message;
}

static struct channel greet(pid_t *agent)
{
    struct channel client = client_connect();
    channel_send(client.descriptor, parse_quoted("{'type':'hello','protocol':2}"));
    const json_t *hello = client_next(&client);
    expect_json(hello, "{'type':'hello','protocol':2,'version':'" BELFRY_VERSION "'}");
    *agent = (pid_t)number_at(hello, "pid");
    return client;
}

struct channel client_greet(void)
{
    pid_t agent = 0;
    return greet(&agent);
}

struct channel client_ask(const char *request)
{
    struct channel client = client_greet();
    assert_true(channel_send(client.descriptor, parse_quoted(request)));
    return client;
}

struct served served_start(const char *device, const char *options)
{
    char arguments[256];
    text_format(arguments, sizeof arguments, "serve --socket %s %s", socket_path(), options);
    struct served served = {0};
    served.launched = agent_start(device, arguments, &served.input);
    struct channel client = greet(&served.agent);
    pid_t session = child_of(served.agent);
    client_close(&client);
    /* Until the agent has collected the session, it may still hold its copy of the connection. */
    AWAIT(process_status(session, "Pid:") == 0)
    return served;
}

void served_stop(struct served *served)
{
    kill(served->agent, SIGTERM);
    assert_int_equal(await_exit(served->launched), 0);
    close(served->input);
}

/* What follows the label, or "" for a process that has gone. */
static const char *status_line(pid_t process, const char *label)
{
    static char line[256];
    char path[64];
    text_format(path, sizeof path, "/proc/%d/status", (int)process);
    FILE *status = fopen(path, "re");
    bool found = false;
    while (status != NULL && !found && fgets(line, sizeof line, status) != NULL) {
        found = strncmp(line, label, strlen(label)) == 0;
    }
    if (status != NULL) {
        fclose(status);
    }
    return found ? line + strlen(label) : "";
}

long process_status(pid_t process, const char *label)
{
    return strtol(status_line(process, label), NULL, 10);
}

bool is_alive(pid_t process)
{
    const char *state = status_line(process, "State:\t");
    return state[0] != '\0' && state[0] != 'Z' && state[0] != 'X';
}

pid_t child_of(pid_t parent)
{
    DIR *processes = opendir("/proc");
    pid_t child = 0;
    for (struct dirent *entry; processes != NULL && child == 0 && (entry = readdir(processes));) {
        pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        if (process > 0 && process_status(process, "PPid:") == parent && is_alive(process)) {
            child = process;
        }
    }
    if (processes != NULL) {
        closedir(processes);
    }
    return child;
}
