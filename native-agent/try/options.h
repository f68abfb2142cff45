/* belfry-try's command line. */
#pragma once

#include "report.h"

enum {
    EXIT_WRONG_CALL = 2,
    NOT_GIVEN = -1,
    MAX_RANKS = 1000000,
};

struct options {
    struct trial trial;
    bool json;
    const char *published;

    const char *meeting_directory;
    long rank;
    long ranks;

    /* Only the agent gives these. */
    bool for_agent;
    bool with_peer;
    int staged;
};

/* Exits after --help, or on a wrong call. */
void options_parse(struct options *options, int count, char **arguments);

/* Says what is wrong with the call, in JSON if that was asked for, and exits. */
_Noreturn void options_refuse(const struct options *options, const char *format, ...)
    PRINTF_LIKE(2);
