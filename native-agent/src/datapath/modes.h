/* UCX's two choices about how a WQE reaches the NIC. */
#pragma once

#include <stdbool.h>

enum mmio_mode {
    MMIO_AUTO,
    MMIO_BF_POST,
    MMIO_BF_POST_MT,
    MMIO_DB,
    MMIO_DB_LOCK,
};

enum copy_mode {
    COPY_AUTO,
    COPY_GENERIC,
    COPY_ST64B,
};

struct modes {
    enum mmio_mode mmio;
    enum copy_mode copy;
};

extern const char *const MMIO_MODE_NAMES[];
extern const char *const COPY_MODE_NAMES[];

static inline bool mmio_mode_is_blueflame(enum mmio_mode mode)
{
    return mode == MMIO_BF_POST || mode == MMIO_BF_POST_MT;
}
