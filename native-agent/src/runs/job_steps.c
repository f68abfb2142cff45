#include "runs/job_steps.h"

#include "base/text.h"

const char *const STEP_NAMES[] = {"load", "init",  "worker", "endpoint", "connect", "tag",
                                  "am",   "put",   "get",    "atomic",   "fence",   "burst",
                                  "shm",  "close", "scale",  "threads",  "rails",   NULL};
_Static_assert(COUNT_OF(STEP_NAMES) == STEP_COUNT + 1, "a name for each step");
