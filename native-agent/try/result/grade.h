#pragma once

enum grade {
    PASSED,
    FAILED,
    INCONCLUSIVE,
    SKIPPED, /* there is no UCX to run; outside the agent it is printed as inconclusive */
};

extern const char *const GRADE_NAMES[];
