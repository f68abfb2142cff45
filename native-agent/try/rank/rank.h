/* One process of the trial job. It never returns: it exits, crashes, or is ended for hanging. */
#pragma once

#include "report.h"

/* This process's report. */
extern struct report *report;

enum role {
    FIRST_OF_TWO, /* both ranks are on this node */
    SECOND_OF_TWO,
    WITH_ANOTHER_NODE,
};

/* `other` is the second rank's report. With another node, only its address is filled in. */
_Noreturn void rank_run(const struct trial *trial, const char *library, enum role role,
                        struct report *own, const struct report *other);

/*
 * Ends the rank with a failure. The text follows "... failed: " in the message, and has no full
 * stop.
 */
_Noreturn void rank_fail(enum fault fault, const char *format, ...) PRINTF_LIKE(2);
