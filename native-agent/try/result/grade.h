#pragma once

enum grade {
    PASSED,
    FAILED,
    INCONCLUSIVE,
    SKIPPED, /* there is no UCX to run. Only the agent tells this from inconclusive */
};

extern const char *const GRADE_NAMES[];
