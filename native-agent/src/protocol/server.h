/* `belfry-agent serve`. This process only accepts and forks: it reads no request, opens no device,
 * and between connections sleeps with no timer. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct server_options {
    const char *socket_path;
    mode_t socket_mode;
    bool exit_with_stdin;
};

/* Serves until SIGTERM, SIGINT or SIGHUP. False, with the reason on stderr, if it cannot start. */
bool server_run(const struct server_options *options);
