#include "datapath/wqe_offload.h"

#include "datapath/wqe_writer.h"

/* mlx5dv.h declares none of these. */
enum {
    OPCODE_WAIT_ON_DATA = 0x0f,
    OPCODE_TRANSPOSE = 0x32,
    MODIFIER_DMA_COPY = 1,
    MODIFIER_WAIT_ON_DATA = 1,
    WAIT_UNTIL_EQUAL = 1,
    UMR_REPEAT_OPERATION = 0x400,
    UMR_LIST_GRANULE = 4, /* a list's length is a multiple of this many segments */
};

static_assert(sizeof(struct mlx5_wqe_umr_ctrl_seg) == 48, "UMR control segment");
static_assert(sizeof(struct mlx5_wqe_mkey_context_seg) == BLOCK_BYTES, "key context");
static_assert(sizeof(struct mlx5_wqe_umr_repeat_block_seg) == SEGMENT_BYTES, "list header");
static_assert(sizeof(struct mlx5_wqe_umr_repeat_ent_seg) == SEGMENT_BYTES, "list entry");

/* Several segments have a data segment's shape, with something else in place of the length. */
static struct span with_first_word(struct span span, uint32_t word)
{
    span.length = word;
    return span;
}

bool wqe_post_dma_copy(struct send_queue *queue, struct span from, struct span to,
                       struct span scratch, uint8_t flags)
{
    struct wqe_writer writer;
    struct wqe_control control = {MLX5_OPCODE_MMO, MODIFIER_DMA_COPY, flags, 0};
    if (!wqe_begin(&writer, queue, control, 3)) {
        return false;
    }
    wqe_add_span(&writer, with_first_word(scratch, 0));
    wqe_add_span(&writer, from);
    wqe_add_span(&writer, to);
    return wqe_finish(&writer);
}

bool wqe_post_transpose(struct send_queue *queue, struct matrix matrix, struct span from,
                        struct span to, uint8_t flags)
{
    struct wqe_writer writer;
    if (!wqe_begin(&writer, queue, (struct wqe_control){OPCODE_TRANSPOSE, 0, flags, 0}, 3)) {
        return false;
    }
    uint8_t shape[SEGMENT_BYTES] = {0};
    wqe_store_be32(shape, matrix.element_bytes);
    wqe_store_be32(shape + 4, (uint32_t)matrix.columns << 16 | matrix.rows);
    wqe_add(&writer, shape, sizeof shape);
    wqe_add_span(&writer, from);
    wqe_add_span(&writer, to);
    return wqe_finish(&writer);
}

bool wqe_post_wait_on_data(struct send_queue *queue, struct span word, uint64_t value,
                           uint8_t flags)
{
    struct wqe_writer writer;
    struct wqe_control control = {OPCODE_WAIT_ON_DATA, MODIFIER_WAIT_ON_DATA, flags, 0};
    if (!wqe_begin(&writer, queue, control, 2)) {
        return false;
    }
    /* The NIC compares these with memory byte for byte, so they stay in host order. */
    const uint64_t value_and_mask[] = {value, UINT64_MAX};
    wqe_add_span(&writer, with_first_word(word, WAIT_UNTIL_EQUAL));
    wqe_add(&writer, value_and_mask, sizeof value_and_mask);
    return wqe_finish(&writer);
}

/* Writes the UMR's list of buffers, and returns the size of one piece of each, added up. */
static uint32_t store_list(void *list, uint16_t segments, const struct interleaving *layout)
{
    struct mlx5_wqe_umr_repeat_block_seg *header =
        memset(list, 0, (size_t)segments * SEGMENT_BYTES);
    struct mlx5_wqe_umr_repeat_ent_seg *entries = (void *)(header + 1);
    uint32_t round_bytes = 0;
    for (uint16_t i = 0; i < layout->buffer_count; i++) {
        const struct span *buffer = &layout->buffers[i];
        entries[i].stride = htobe16(layout->stride_bytes);
        entries[i].byte_count = htobe16((uint16_t)buffer->length);
        entries[i].memkey = htobe32(buffer->key);
        entries[i].va = htobe64(buffer->address);
        round_bytes += buffer->length;
    }
    header->byte_count = htobe32(round_bytes);
    header->op = htobe32(UMR_REPEAT_OPERATION);
    header->repeat_count = htobe32(layout->rounds);
    header->num_ent = htobe16(layout->buffer_count);
    return round_bytes;
}

bool wqe_post_umr(struct send_queue *queue, uint32_t key, const struct interleaving *layout,
                  void *list, uint32_t list_key, uint8_t flags)
{
    assert((uintptr_t)list % UMR_LIST_ALIGNMENT == 0);
    struct wqe_writer writer;
    if (!wqe_begin(&writer, queue, (struct wqe_control){MLX5_OPCODE_UMR, 0, flags, key}, 8)) {
        return false;
    }
    uint16_t list_segments =
        (uint16_t)((layout->buffer_count / UMR_LIST_GRANULE + 1) * UMR_LIST_GRANULE);
    uint64_t round_bytes = store_list(list, list_segments, layout);
    struct mlx5_wqe_umr_ctrl_seg umr = {
        .klm_octowords = htobe16(list_segments),
        .mkey_mask = htobe64(MLX5_WQE_UMR_CTRL_MKEY_MASK_LEN | MLX5_WQE_UMR_CTRL_MKEY_MASK_FREE |
                             MLX5_WQE_UMR_CTRL_MKEY_MASK_ACCESS_LOCAL_WRITE |
                             MLX5_WQE_UMR_CTRL_MKEY_MASK_ACCESS_REMOTE_READ |
                             MLX5_WQE_UMR_CTRL_MKEY_MASK_ACCESS_REMOTE_WRITE |
                             MLX5_WQE_UMR_CTRL_MKEY_MASK_ACCESS_ATOMIC),
    };
    struct mlx5_wqe_mkey_context_seg context = {
        .access_flags = MLX5_WQE_MKEY_CONTEXT_ACCESS_FLAGS_LOCAL_WRITE |
                        MLX5_WQE_MKEY_CONTEXT_ACCESS_FLAGS_REMOTE_READ |
                        MLX5_WQE_MKEY_CONTEXT_ACCESS_FLAGS_REMOTE_WRITE,
        .qpn_mkey = htobe32(0xffffff00 | (key & 0xff)),
        .len = htobe64(round_bytes * layout->rounds),
    };
    wqe_add(&writer, &umr, sizeof umr);
    wqe_add(&writer, &context, sizeof context);
    wqe_add_span(&writer, (struct span){.address = (uintptr_t)list, .key = list_key});
    return wqe_finish(&writer);
}
