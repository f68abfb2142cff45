/* An endless, repeatable stream of batches with all of a transport's operations and sizes. */
#pragma once

#include "runs/traffic.h"

struct mixture {
    uint64_t state;
    uint64_t batches;
};

/* Sends the next `count` messages of the stream as one batch. */
bool mixture_exchange(struct mixture *mixture, struct traffic *traffic, size_t count);
