/* Runs the built agent as a user would, on the software NIC or on a real card. */
#pragma once

#include "support/testing.h"

#include <sys/types.h>

/* A device is named by the options of belfry-simulate, optionally after NAME=VALUE words for the
 * environment. With BELFRY_HARDWARE=1, ANY_DEVICE is this node's card, and a test that names any
 * other is skipped. */
#define ANY_DEVICE "--profile bluefield3"

/* As a first word: the build that is shipped, in place of the one with sanitizers. */
#define SHIPPED "shipped "

/* For the arguments of a run that is meant to wait in vain. */
#define BRIEF_WAIT " --wait-ms 1000"

struct ending {
    int status;
    json_t *result; /* the standard output, or NULL where that is not JSON */
    json_t *report; /* the device's own account; NULL on a real card */
    char errors[4096];
};

/* Words are split at spaces. If the first is an absolute path, that program runs in place of the
 * agent. The ending is valid until the next call. */
const struct ending *agent_run(const char *device, const char *arguments, ...) PRINTF_LIKE(2);

/* Starts it with its standard input on a pipe, whose other end is returned in `input`. */
pid_t agent_start(const char *device, const char *arguments, int *input);

/* The exit status, or 128 and the signal. */
int await_exit(pid_t process);

/* The result, which must have passed. */
const json_t *expect_passed(const struct ending *ending);

/* The finding's message. */
const char *expect_finding(const struct ending *ending, const char *outcome, const char *code);
void expect_skipped(const struct ending *ending, const char *reason_part);

bool on_hardware(void);

/* The sum over the report's queues of the number at `path` in each. */
long long report_sum(const struct ending *ending, const char *path);

/* A directory for this test program, removed when it ends. */
const char *scratch_path(const char *name);

extern const char *const ALL_TRANSPORTS[4];
extern const char *const ALL_MMIO_MODES[4];

/* Writes a file in that directory, and gives its path, which lasts as long as the program. */
const char *scratch_file(const char *name, const char *text, ...) PRINTF_LIKE(2);
