/* WQEs that the NIC carries out on local memory. The rules of wqe.h hold. */
#pragma once

#include "datapath/wqe.h"

enum {
    DMA_SCRATCH_BYTES = 64,
    UMR_LIST_ALIGNMENT = 2048,
    UMR_BLOCKS = 3,
};

bool wqe_post_dma_copy(struct send_queue *queue, struct span from, struct span to,
                       struct span scratch, uint8_t flags);

/* A matrix stored row by row. */
struct matrix {
    uint32_t element_bytes;
    uint16_t columns;
    uint16_t rows;
};

bool wqe_post_transpose(struct send_queue *queue, struct matrix matrix, struct span from,
                        struct span to, uint8_t flags);

/* Holds the queue until the 8 bytes at `word` equal `value`. */
bool wqe_post_wait_on_data(struct send_queue *queue, struct span word, uint64_t value,
                           uint8_t flags);

/*
 * The layout of an indirect key that interleaves buffers. Reading through the key gives a piece of
 * each buffer in turn, then the next piece of each, and so on. A buffer's `length` is that of one
 * piece, and its pieces start `stride_bytes` apart.
 */
struct interleaving {
    const struct span *buffers;
    uint16_t buffer_count;
    uint16_t stride_bytes;
    uint32_t rounds;
};

/* Points `key` at `layout`. The NIC reads the layout from `list`, which this fills: registered
 * memory at `list_key`, aligned to UMR_LIST_ALIGNMENT, and left alone until the WQE completes. */
bool wqe_post_umr(struct send_queue *queue, uint32_t key, const struct interleaving *layout,
                  void *list, uint32_t list_key, uint8_t flags);
