#pragma once

enum grade {
    PASSED,
    FAILED,
    INCONCLUSIVE,
    SKIPPED, /* it could not run, as with no UCX; `belfry try` prints this as inconclusive */
};

extern const char *const GRADE_NAMES[];
