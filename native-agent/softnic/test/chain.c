/* chain FIRST SECOND FENCE [FIRST SECOND FENCE]...
 *
 * Posts two WQEs on one word, the second with that fence, on 48 fresh queues. Prints a line for
 * each triple, with a 1 for each time that the second took effect before the first.
 */
#include "raw_wqe.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TRIALS = 48,
    BEFORE = 1,
    WRITTEN = 0x100
};

/* The WQE's own word is what it writes from, or where it puts what it has read. */
static void post(const struct rig *rig, struct ibv_qp *qp, const char *kind, uint8_t flags,
                 uint64_t *own)
{
    uint64_t *word = (uint64_t *)rig->target;
    struct raw wqe;
    if (strcmp(kind, "transpose") == 0) {
        wqe = raw_begin(qp, OPCODE_TRANSPOSE, 0, flags);
        raw_matrix(&wqe, 1, 1, sizeof *word);
    } else if (strcmp(kind, "copy") == 0) {
        wqe = raw_begin(qp, MLX5_OPCODE_MMO, 1, flags);
        raw_data(&wqe, rig, rig->target + 64, 0);
    } else {
        bool adds = strcmp(kind, "add") == 0;
        uint8_t moves = strcmp(kind, "read") == 0 ? MLX5_OPCODE_RDMA_READ : MLX5_OPCODE_RDMA_WRITE;
        wqe = raw_begin(qp, adds ? MLX5_OPCODE_ATOMIC_FA : moves, 0, flags);
        raw_remote(&wqe, rig, word);
        if (adds) {
            raw_put(&wqe, 8, 2);
            raw_put(&wqe, 8, 0);
        }
        word = NULL;
    }
    raw_data(&wqe, rig, own, sizeof *own);
    if (word != NULL) {
        raw_data(&wqe, rig, word, sizeof *word);
    }
    rig_post_raw(qp, wqe.bytes);
}

/* Returns a digest of the three words that the pair can change. */
static uint64_t run_pair(char **triple, bool one_at_a_time)
{
    struct rig rig;
    rig_open(&rig, 0);
    struct ibv_qp *qp =
        rig_loopback(&rig, (struct qp_options){.offloads = MLX5DV_QP_EX_WITH_RAW_WQE |
                                                           MLX5DV_QP_EX_WITH_MEMCPY});
    uint64_t *own = (uint64_t *)rig.source;
    uint64_t *word = (uint64_t *)rig.target;
    *word = BEFORE;
    own[0] = WRITTEN;
    own[1] = WRITTEN + WRITTEN;

    post(&rig, qp, triple[0], one_at_a_time ? SIGNALLED : 0, &own[0]);
    require(!one_at_a_time || rig_wait(rig.cq).status == IBV_WC_SUCCESS, "run the first WQE");
    post(&rig, qp, triple[1], (uint8_t)strtoul(triple[2], NULL, 16) | SIGNALLED, &own[1]);
    require(rig_wait(rig.cq).status == IBV_WC_SUCCESS, "run the pair");
    uint64_t digest = *word << 32 | own[0] << 16 | own[1];
    rig_close(&rig);
    return digest;
}

int main(int argc, char **argv)
{
    for (int i = 1; i + 2 < argc; i += 3) {
        uint64_t in_order = run_pair(argv + i, true);
        for (int trial = 0; trial < TRIALS; trial++) {
            (void)putchar(run_pair(argv + i, false) == in_order ? '0' : '1');
        }
        (void)putchar('\n');
    }
    return 0;
}
