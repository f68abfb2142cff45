/* Turns a command line into the protocol message that says the same. */
#pragma once

#include "protocol/server.h"
#include "runs/request.h"

#include <stdio.h>

enum action {
    ACTION_REQUEST,
    ACTION_SERVE,
    ACTION_HELP,
    ACTION_VERSION,
    ACTION_WRONG_USAGE,
};

struct command {
    struct request request;
    struct server_options server;
    char problem[384];
};

enum action command_line_parse(struct command *command, int count, char **arguments);
void command_line_print_usage(FILE *out);
