/* Queue pairs that run atomics on one buffer, each with one WQE in flight. */
#pragma once

#include "runs/run.h"

enum {
    RIG_QUEUE_PAIRS = 4
};

struct rig_memory {
    uint64_t words[ATOMIC_BUFFER_BYTES / sizeof(uint64_t)];
    uint64_t results[RIG_QUEUE_PAIRS]; /* where each queue pair's old value, or read, lands */
};

struct atomic_rig {
    struct run *run;
    struct endpoint endpoints[RIG_QUEUE_PAIRS];
    uint64_t in_flight[RIG_QUEUE_PAIRS]; /* the index of each one's WQE */
    struct region region;
    struct rig_memory *memory;
    bool big_endian_results; /* of 8-byte atomics; 4-byte results are always big-endian */
};

/*
 * Opens the queue pairs, and finds the byte order of results. Call rig_close afterwards, even after
 * a failure.
 */
bool rig_open(struct atomic_rig *rig, struct run *run);
void rig_close(struct atomic_rig *rig);

void rig_post_atomic(struct atomic_rig *rig, size_t queue, const struct atomic *atomic,
                     const uint64_t *word, uint32_t bytes);
void rig_post_read(struct atomic_rig *rig, size_t queue, const uint64_t *word);
void rig_post_write(struct atomic_rig *rig, size_t queue, const uint64_t *word, uint64_t value);
bool rig_await(struct atomic_rig *rig, size_t queue);

/* What the queue pair's last atomic returned, as a number. */
uint64_t rig_old_value(const struct atomic_rig *rig, size_t queue, uint32_t bytes);

/*
 * Has all the queue pairs fight over a counter and a lock. Returns NULL on a failure, which is
 * recorded in the outcome.
 */
json_t *rig_contend(struct atomic_rig *rig);
