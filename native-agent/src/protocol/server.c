#include "protocol/server.h"

#include "base/text.h"
#include "base/wait.h"
#include "device/listing.h"
#include "protocol/channel.h"
#include "protocol/offer.h"
#include "protocol/process.h"
#include "protocol/session.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_SESSIONS = 32 /* not counting sessions that hold offers */
};

struct server {
    int listener;
    int signals;
    int device_locks;
    sigset_t handled;
    unsigned sessions;
};

static bool cannot_listen(const char *path, const char *reason)
{
    char text[512];
    text_format(text, sizeof text, "belfry-agent: cannot listen on %.256s: %s.", path, reason);
    fprintf(stderr, "%s\n", text);
    return false;
}

/* Removes the socket that a killed agent left behind, and nothing else. */
static bool clear_path(const struct sockaddr_un *address)
{
    struct stat existing;
    if (lstat(address->sun_path, &existing) != 0) {
        return true;
    }
    if (!S_ISSOCK(existing.st_mode)) {
        return cannot_listen(address->sun_path, "something that is not a socket is there");
    }
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    bool dead = connect(probe, (const struct sockaddr *)address, sizeof *address) != 0 &&
                errno == ECONNREFUSED;
    close(probe);
    if (!dead) {
        return cannot_listen(address->sun_path, "another agent is using it");
    }
    unlink(address->sun_path);
    return true;
}

static bool start_listening(int listener, const struct server_options *options)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = strlen(options->socket_path);
    if (length == 0 || length >= sizeof address.sun_path) {
        return cannot_listen(options->socket_path, "a socket's path must be of 1 to 107 bytes");
    }
    memcpy(address.sun_path, options->socket_path, length);
    if (!clear_path(&address)) {
        return false;
    }
    /* By umask, so that there is no moment at which the socket is open to others. */
    mode_t previous = umask(~options->socket_mode & ACCESSPERMS);
    bool bound = bind(listener, (const struct sockaddr *)&address, sizeof address) == 0;
    umask(previous);
    return (bound && listen(listener, SOMAXCONN) == 0) ||
           cannot_listen(options->socket_path, strerror(errno));
}

static void collect_sessions(struct server *server)
{
    while (waitpid(-1, NULL, WNOHANG) > 0) {
        /* As process 1 of a container, the agent also inherits orphans that it never counted. */
        server->sessions -= server->sessions > 0;
    }
}

static void accept_client(struct server *server)
{
    int client = accept4(server->listener, NULL, NULL, SOCK_CLOEXEC);
    if (client < 0) {
        /* Out of descriptors, the listener stays readable. Do not spin on it. */
        nanosleep(&(struct timespec){.tv_nsec = 10 * NS_PER_MS}, NULL);
        return;
    }
    collect_sessions(server);
    device_list_remember();
    pid_t agent = getpid();
    bool has_room = server->sessions < MAX_SESSIONS ||
                    server->sessions < MAX_SESSIONS + offer_count(server->device_locks);
    pid_t session = has_room ? process_fork() : -1;
    if (session == 0) {
        close(server->listener);
        close(server->signals);
        sigprocmask(SIG_UNBLOCK, &server->handled, NULL);
        session_serve(client, agent, server->device_locks);
        exit(EXIT_SUCCESS);
    }
    if (session > 0) {
        server->sessions++;
    } else {
        channel_send(client,
                     message_error("busy", "The agent can take no more connections. Try again."));
    }
    close(client);
}

static bool was_told_to_stop(struct server *server)
{
    struct signalfd_siginfo signal;
    if (read(server->signals, &signal, sizeof signal) != sizeof signal) {
        return false;
    }
    collect_sessions(server);
    return signal.ssi_signo != SIGCHLD;
}

static bool stdin_has_closed(void)
{
    char ignored[256];
    return read(STDIN_FILENO, ignored, sizeof ignored) <= 0;
}

static void serve(struct server *server, bool exit_with_stdin)
{
    for (;;) {
        struct pollfd sources[] = {
            {.fd = server->signals, .events = POLLIN},
            {.fd = exit_with_stdin ? STDIN_FILENO : NO_DESCRIPTOR, .events = POLLIN},
            {.fd = server->listener, .events = POLLIN},
        };
        poll(sources, COUNT_OF(sources), -1);
        if ((sources[0].revents != 0 && was_told_to_stop(server)) ||
            (sources[1].revents != 0 && stdin_has_closed())) {
            return;
        }
        if (sources[2].revents != 0) {
            accept_client(server);
        }
    }
}

bool server_run(const struct server_options *options)
{
    static const int HANDLED[] = {SIGTERM, SIGINT, SIGHUP, SIGCHLD};
    struct server server = {0};
    sigemptyset(&server.handled);
    for (size_t i = 0; i < COUNT_OF(HANDLED); i++) {
        sigaddset(&server.handled, HANDLED[i]);
    }
    sigprocmask(SIG_BLOCK, &server.handled, NULL);
    server.signals = signalfd(-1, &server.handled, SFD_CLOEXEC);
    server.device_locks = memfd_create("belfry-device-locks", MFD_CLOEXEC);
    server.listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (server.signals < 0 || server.device_locks < 0 || server.listener < 0) {
        return cannot_listen(options->socket_path, strerror(errno));
    }
    if (!start_listening(server.listener, options)) {
        return false;
    }
    serve(&server, options->exit_with_stdin);
    unlink(options->socket_path);
    return true;
}
