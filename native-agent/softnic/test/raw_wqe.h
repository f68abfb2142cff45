/* WQEs that libmlx5 has no builder for, written field by field. */
#ifndef SOFTNIC_TEST_RAW_WQE_H
#define SOFTNIC_TEST_RAW_WQE_H

#include "rig.h"

enum {
    OPCODE_WAIT_ON_DATA = 0x0f,
    OPCODE_TRANSPOSE = 0x32,
    SIGNALLED = MLX5_WQE_CTRL_CQ_UPDATE
};

struct raw {
    _Alignas(64) uint8_t bytes[320];
    size_t length;
};

static inline struct raw raw_begin(const struct ibv_qp *qp, uint8_t opcode, uint8_t modifier,
                                   uint8_t flags)
{
    struct raw raw = {.length = sizeof(struct mlx5_wqe_ctrl_seg)};
    mlx5dv_set_ctrl_seg((void *)raw.bytes, 0, opcode, modifier, qp->qp_num, flags, 1, 0, 0);
    return raw;
}

/* Appends a big-endian field. Beyond 8 bytes it is zeros. */
static inline void raw_put(struct raw *raw, size_t size, uint64_t value)
{
    for (size_t i = size; i-- > 0; value >>= 8) {
        raw->bytes[raw->length + i] = (uint8_t)value;
    }
    raw->length += size;
    raw->bytes[7] = (uint8_t)((raw->length + 15) / 16);
}

static inline void raw_data(struct raw *raw, const struct rig *rig, const void *at, size_t length)
{
    raw_put(raw, 4, length);
    raw_put(raw, 4, rig->mr->lkey);
    raw_put(raw, 8, (uintptr_t)at);
}

static inline void raw_remote(struct raw *raw, const struct rig *rig, const void *at)
{
    raw_put(raw, 8, (uintptr_t)at);
    raw_put(raw, 4, rig->mr->rkey);
    raw_put(raw, 4, 0);
}

static inline void raw_matrix(struct raw *raw, unsigned rows, unsigned columns, unsigned element)
{
    raw_put(raw, 4, element);
    raw_put(raw, 2, columns);
    raw_put(raw, 2, rows);
    raw_put(raw, 8, 0);
}

#endif
