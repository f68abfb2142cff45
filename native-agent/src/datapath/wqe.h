/* Builds each kind of WQE and posts it. Every builder returns false, having written nothing, when
 * the ring is full. `flags` is the control segment's fm_ce_se byte. */
#pragma once

#include "datapath/send_queue.h"

#include <assert.h>

enum {
    WQE_SIGNALLED = MLX5_WQE_CTRL_CQ_UPDATE,
    WQE_MAX_INLINE_BYTES = 428, /* on RC and UD, where it makes a WQE of eight blocks */
    /* Cards take DC WQEs of 256 bytes (max_wqe_sz_sq_dc), a quarter of what other queues take.
     * Neither libmlx5 nor the kernel checks that. */
    WQE_MAX_DC_BYTES = 256,
    INLINE_HEADER_BYTES = 4,
    WQE_MAX_PIECES = 3, /* of a scatter list */
};

/* Local memory, with its local key. */
struct span {
    uint64_t address;
    uint32_t length;
    uint32_t key;
};

/* Remote memory, with its remote key. */
struct remote {
    uint64_t address;
    uint32_t key;
};

/* Asserts that a builder found room, for callers that never have enough in flight to fill the
 * ring. */
static inline void expect_room(bool posted)
{
    assert(posted);
}

bool wqe_post_send_inline(struct send_queue *queue, const void *data, uint32_t length,
                          uint8_t flags);
bool wqe_post_write_inline(struct send_queue *queue, const void *data, size_t length,
                           struct remote to, uint8_t flags);
bool wqe_post_send(struct send_queue *queue, struct span from, uint8_t flags);
bool wqe_post_write(struct send_queue *queue, struct span from, struct remote to, uint8_t flags);
bool wqe_post_read(struct send_queue *queue, struct remote from, struct span to, uint8_t flags);

/* A send, write or read, by its MLX5_OPCODE, whose local memory is in `count` pieces. None may be
 * empty. A send has no `remote`. */
bool wqe_post_list(struct send_queue *queue, uint8_t opcode, const struct span *pieces,
                   uint32_t count, const struct remote *remote, uint8_t flags);

/* A NOP with one set of flags in the ring, and another in the bytes given to the doorbell
 * register. Whether it completes tells which of the two the NIC acted on. It has no address
 * vector, as in the kernel's test on UD. */
bool wqe_post_nop(struct send_queue *queue, uint8_t ring_flags, uint8_t register_flags);

enum atomic_kind {
    ATOMIC_COMPARE_SWAP,
    ATOMIC_FETCH_ADD,
    ATOMIC_MASKED_COMPARE_SWAP,
    ATOMIC_MASKED_FETCH_ADD,
};

struct atomic {
    enum atomic_kind kind;
    uint64_t value; /* swapped in, or added */
    uint64_t compare;
    uint64_t mask; /* the bits to swap; in an add, the bits where a carry stops */
    uint64_t compare_mask;
};

/* The length of `old` is the operand's size: 8, or 4 for the masked kinds. */
bool wqe_post_atomic(struct send_queue *queue, const struct atomic *atomic, struct remote target,
                     struct span old, uint8_t flags);

static inline struct atomic atomic_and(uint64_t value)
{
    return (struct atomic){.kind = ATOMIC_MASKED_COMPARE_SWAP, .value = value, .mask = ~value};
}
