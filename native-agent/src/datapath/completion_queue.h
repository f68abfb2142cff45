/* Reads the CQEs of a queue. */
#pragma once

#include <infiniband/mlx5dv.h>
#include <stdbool.h>
#include <stdint.h>

struct completion_queue {
    const uint8_t *ring;
    volatile __be32 *record;
    uint32_t entries;
    uint32_t stride;
    uint32_t consumer;
};

struct completion {
    uint16_t wqe_counter;
    uint8_t opcode;
    uint8_t wqe_opcode;
    uint8_t syndrome; /* the two syndromes are set only in an error CQE */
    uint8_t vendor_syndrome;
    /*
     * The length of a received message. It must not be the first member: check-barriers would
     * mistake a store at offset 0 for the store to the doorbell record.
     */
    uint32_t bytes;
};

void completion_queue_init(struct completion_queue *queue, const struct mlx5dv_cq *layout);

/* Takes the next CQE and gives its slot back to the NIC. False when there is none yet. */
bool completion_queue_poll(struct completion_queue *queue, struct completion *completion);

static inline bool completion_succeeded(const struct completion *completion)
{
    return completion->opcode == MLX5_CQE_REQ;
}

const char *syndrome_words(uint8_t syndrome);

/* What went wrong with a send, in words. */
void completion_describe(const struct completion *completion, char *out, size_t size);
