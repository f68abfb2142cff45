/* One rank of the all-to-all. As in UCC, it acts for a node of several processes, each with a send
 * and a receive buffer that hold one element for every process of the job. */
#pragma once

#include "datapath/wqe_offload.h"
#include "runs/run.h"

enum {
    RANK_PROCESSES = 8
};

enum direction {
    SENDING,
    RECEIVING,
    DIRECTIONS,
};

struct rank {
    struct endpoint umr;  /* UMRs and wait-on-data */
    struct endpoint rdma; /* transposes, writes and fetch-adds */
    /* Each presents its eight buffers as one block for each peer: a row from each process. */
    struct mlx5dv_mkey *keys[DIRECTIONS];
    struct region region;
    size_t block_bytes;
    size_t buffer_bytes;
    uint8_t *lists[DIRECTIONS];
    uint64_t *arrivals;  /* each peer adds 1 after its write */
    uint64_t *discarded; /* where the old values of those adds land */
    uint8_t *buffers[DIRECTIONS];
    uint8_t *transposed; /* a block for each peer */
};

/* Whether or not this succeeds, `rank` then needs rank_close. */
bool rank_open(struct rank *rank, struct run *run);
void rank_close(struct rank *rank);

/* Processes move to another buffer in each iteration, so that a stale key gives wrong data. */
uint8_t *rank_buffer(const struct rank *rank, enum direction direction, size_t process,
                     uint32_t iteration);

void rank_post_umr(struct rank *rank, enum direction direction, uint32_t iteration, uint8_t flags);
