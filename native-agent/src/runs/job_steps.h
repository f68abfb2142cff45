/* The steps of the trial job, in the order in which it takes them. */
#pragma once

enum job_step {
    STEP_LOAD,
    STEP_INIT,
    STEP_WORKER,
    STEP_ENDPOINT,
    STEP_CONNECT,
    STEP_TAG,
    STEP_AM,
    STEP_PUT,
    STEP_GET,
    STEP_ATOMIC,
    STEP_FENCE,
    STEP_BURST,
    STEP_SHM,
    STEP_CLOSE,
    STEP_SCALE,
    STEP_THREADS,
    STEP_RAILS,
    STEP_COUNT,
};

extern const char *const STEP_NAMES[];
