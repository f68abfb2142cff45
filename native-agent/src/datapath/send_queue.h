/* The ring of 64-byte blocks that WQEs are written to, and the routine that rings its doorbell. */
#pragma once

#include "datapath/modes.h"

#include <infiniband/mlx5dv.h>
#include <pthread.h>
#include <stdint.h>

enum {
    BLOCK_BYTES = 64,
    SEGMENT_BYTES = 16,
    BLUEFLAME_BYTES = 256, /* one half of a register */
    BLUEFLAME_BLOCKS = BLUEFLAME_BYTES / BLOCK_BYTES,
};

/* Queues can share a register, so the register records which half is next, and holds the lock. */
struct doorbell_register {
    pthread_spinlock_t lock;
    uintptr_t half; /* the address of the next store */
    uintptr_t flip; /* XORed into it after each post; 0 on a page with no BlueFlame */
};

struct send_queue;

/*
 * The posting code for one pair of modes. Both functions publish a finished WQE. They return true
 * so that a WQE builder can end with a tail call to them.
 */
struct post_routine {
    bool (*post_block)(struct send_queue *queue, const void *wqe);
    bool (*post_blocks)(struct send_queue *queue, const void *wqe, uint32_t blocks);
    struct modes modes;
};

struct send_queue {
    struct post_routine routine;
    uint64_t producer; /* in blocks; the device sees the low 16 bits */
    uint64_t limit;    /* the producer may reach this and no further */
    uint64_t block_mask;
    uint8_t *ring;
    uint8_t *ring_end;
    volatile __be32 *record;
    struct doorbell_register *doorbell;
    uint32_t number_field;     /* the QP number, shifted as the control segment has it */
    size_t first_block_bytes;  /* the longest inline write that fits in one block */
    size_t word_write_lengths; /* how many lengths, from 8 up, fit in three segments */
    uint8_t word_write_control[SEGMENT_BYTES]; /* for those writes; lacks the index and flags */
    uint64_t further_blocks;                   /* blocks that were not the first of their WQE */
    uint64_t oversize_posts; /* WQEs too long for BlueFlame, which rang the doorbell instead */
    uint32_t address_bytes;  /* DC and UD: each WQE carries this much of `address` */
    struct mlx5_wqe_av address;
};

void doorbell_register_init(struct doorbell_register *doorbell, void *base, uint32_t half_bytes);

/* NULL for `auto`, and for st64b in a build that has no such instruction. */
const struct post_routine *post_routine_find(struct modes modes);

void send_queue_init(struct send_queue *queue, const struct mlx5dv_qp *layout, uint32_t qp_number,
                     struct doorbell_register *doorbell, const struct post_routine *routine);

/*
 * Sets the address vector that DC and UD WQEs carry. Its MLX5_EXTENDED_UD_AV bit says whether they
 * carry all of it, or only its first segment.
 */
void send_queue_set_address(struct send_queue *queue, const struct mlx5_wqe_av *address);

/*
 * Frees the ring's blocks before the WQE that a CQE names, and returns that WQE's 64-bit index. The
 * WQE's own blocks are freed by the next completion, so no lengths need be recorded.
 */
uint64_t send_queue_complete(struct send_queue *queue, uint16_t wqe_counter);

uint64_t send_queue_posts(const struct send_queue *queue);
uint64_t send_queue_blueflame_posts(const struct send_queue *queue);

static inline uint8_t *send_queue_block(const struct send_queue *queue, uint64_t index)
{
    return queue->ring + (index & queue->block_mask) * BLOCK_BYTES;
}
