#include "execution/wqe.h"

#include <string.h>

/* Not in mlx5dv.h. */
enum {
    OPCODE_WAIT_ON_DATA = 0x0f,
    OPCODE_TRANSPOSE = 0x32
};

struct wqe_header wqe_header_of(const uint8_t *bytes)
{
    uint8_t segments = bytes[7] & 0x3f;
    return (struct wqe_header){
        .modifier = bytes[0],
        .index = (uint16_t)(bytes[1] << 8 | bytes[2]),
        .opcode = bytes[3],
        .qpn = (uint32_t)(bytes[4] << 16 | bytes[5] << 8 | bytes[6]),
        .segments = segments,
        .blocks = segments == 0 ? 1 : (uint16_t)((segments + 3) / 4),
    };
}

enum operation wqe_operation(const struct wqe_header *header)
{
    enum {
        MASKED = FEATURE_ATOMICS | FEATURE_MASKED_ATOMICS
    };
    static const struct {
        uint8_t opcode;
        uint8_t modifier;
        enum operation operation;
        unsigned features;
    } known[] = {
        {MLX5_OPCODE_RDMA_WRITE, 0, OP_WRITE, 0},
        {MLX5_OPCODE_SEND, 0, OP_SEND, 0},
        {MLX5_OPCODE_RDMA_READ, 0, OP_READ, 0},
        {MLX5_OPCODE_NOP, 0, OP_NOP, 0},
        {MLX5_OPCODE_RDMA_WRITE_IMM, 0, OP_WRITE, 0},
        {MLX5_OPCODE_SEND_IMM, 0, OP_SEND, 0},
        {MLX5_OPCODE_SEND_INVAL, 0, OP_SEND, 0},
        {MLX5_OPCODE_ATOMIC_CS, 0, OP_COMPARE_SWAP, FEATURE_ATOMICS},
        {MLX5_OPCODE_ATOMIC_FA, 0, OP_FETCH_ADD, FEATURE_ATOMICS},
        {MLX5_OPCODE_ATOMIC_MASKED_CS, 8, OP_MASKED_COMPARE_SWAP, MASKED},
        {MLX5_OPCODE_ATOMIC_MASKED_CS, 9, OP_MASKED_COMPARE_SWAP, MASKED},
        {MLX5_OPCODE_ATOMIC_MASKED_FA, 8, OP_MASKED_FETCH_ADD, MASKED},
        {MLX5_OPCODE_ATOMIC_MASKED_FA, 9, OP_MASKED_FETCH_ADD, MASKED},
        {MLX5_OPCODE_UMR, 0, OP_UMR, FEATURE_UMR},
        {MLX5_OPCODE_MMO, 1, OP_DMA_COPY, FEATURE_DMA_COPY},
        {OPCODE_TRANSPOSE, 0, OP_TRANSPOSE, FEATURE_TRANSPOSE},
        {OPCODE_WAIT_ON_DATA, 1, OP_WAIT_ON_DATA, FEATURE_WAIT_ON_DATA},
    };
    for (size_t i = 0; header->segments > 0 && i < COUNT_OF(known); i++) {
        if (known[i].opcode == header->opcode && known[i].modifier == header->modifier) {
            return has(known[i].features) ? known[i].operation : OP_INVALID;
        }
    }
    return OP_INVALID;
}

bool wqe_is_signalled(const struct wqe *wqe)
{
    return (wqe->control.fm_ce_se & MLX5_WQE_CTRL_CQ_UPDATE) != 0;
}

struct wqe_reader wqe_read(const struct wqe *wqe)
{
    return (struct wqe_reader){wqe->bytes + SEGMENT_BYTES,
                               wqe->bytes + (size_t)wqe->header.segments * SEGMENT_BYTES};
}

const void *wqe_take(struct wqe_reader *reader, size_t bytes)
{
    size_t padded = (bytes + SEGMENT_BYTES - 1) / SEGMENT_BYTES * SEGMENT_BYTES;
    if (reader->end - reader->next < (ptrdiff_t)padded) {
        return NULL;
    }
    reader->next += padded;
    return reader->next - padded;
}

bool wqe_take_destination(struct wqe_reader *reader, enum transport transport,
                          struct destination *destination)
{
    const struct mlx5_wqe_av *vector = wqe_take(reader, SEGMENT_BYTES);
    if (vector == NULL) {
        return false;
    }
    *destination = (struct destination){
        .qpn = be32toh(vector->dqp_dct) & 0xffffff,
        .key = transport == TRANSPORT_UD ? be32toh(vector->key.qkey.qkey)
                                         : be64toh(vector->key.dc_key),
        .address = {.lid = be16toh(vector->rlid), .service_level = vector->stat_rate_sl & 0xf},
    };
    if ((be32toh(vector->dqp_dct) & MLX5_EXTENDED_UD_AV) == 0) {
        return has(FEATURE_COMPACT_AV);
    }
    if (wqe_take(reader, sizeof *vector - SEGMENT_BYTES) == NULL) {
        return false;
    }
    uint32_t routing = be32toh(vector->grh_gid_fl);
    destination->extended = true;
    destination->address.global = (routing & 1U << 30) != 0;
    destination->address.source_gid_index = (uint8_t)(routing >> 20);
    memcpy(&destination->address.mac, vector->rmac, MAC_BYTES);
    memcpy(&destination->address.gid, vector->rgid, GID_BYTES);
    return true;
}
