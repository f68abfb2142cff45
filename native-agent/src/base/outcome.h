/* How a run ended. It starts as passed, and the first thing that goes wrong decides it. */
#pragma once

#include "base/json.h"
#include "base/text.h"

#include <stdbool.h>

enum finding {
    FINDING_NONE,
    FINDING_SKIPPED, /* gives a reason, and is not listed as a finding */
    FINDING_DOORBELL_LOST,
    FINDING_PAYLOAD_MISMATCH,
    FINDING_BLOCK_MISMATCH, /* a mismatch that a weak fence may have caused */
    FINDING_COMPLETION_ERROR,
    FINDING_COMPLETION_NOT_REQUESTED,
    FINDING_MISALIGNED_ATOMIC,
    FINDING_WORKER_CRASHED,
    FINDING_WORKER_KILLED,
    FINDING_PEER_UNREACHABLE,
    FINDING_NO_DEVICE,
    FINDING_PORT_LACKS_CHOICE,
    FINDING_ST64B_UNSUPPORTED,
    FINDING_BLUEFLAME_UNAVAILABLE,
    FINDING_PORT_DOWN,
    FINDING_UAR_EXHAUSTED,
    FINDING_MEMLOCK_LIMIT,
    FINDING_SETUP_FAILED,
    FINDING_NO_LOOPBACK,
    FINDING_RUN_TIMEOUT,
    FINDING_CONTROL_FAILED,
    FINDING_NO_TRIAL_JOB,
};

struct outcome {
    enum finding finding;
    char reason[512];
};

void outcome_record(struct outcome *outcome, enum finding finding, const char *format, ...)
    PRINTF_LIKE(3);

/* For `return FAIL(...)` in a function that returns whether it succeeded. */
#define FAIL(outcome, finding, ...) (outcome_record(outcome, finding, __VA_ARGS__), false)
#define SKIP(outcome, ...) FAIL(outcome, FINDING_SKIPPED, __VA_ARGS__)

static inline bool outcome_passed(const struct outcome *outcome)
{
    return outcome->finding == FINDING_NONE;
}

/* Copies the failure of `part` into `whole`, unless `whole` has already failed. */
void outcome_merge(struct outcome *whole, const struct outcome *part);

const char *outcome_name(const struct outcome *outcome);

/* Sets `outcome`, `reason` and `findings`. */
void outcome_describe(const struct outcome *outcome, json_t *result);
