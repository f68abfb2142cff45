#include "datapath/wqe.h"

#include "datapath/wqe_writer.h"

#include <stdalign.h>

enum {
    MASKED_4_BYTE_MODIFIER = 0x08,
    MASKED_8_BYTE_MODIFIER = 0x09,
    /* Where the inline segment starts, in a write with no address vector. */
    INLINE_OFFSET = 2 * SEGMENT_BYTES,
    PAYLOAD_OFFSET = INLINE_OFFSET + INLINE_HEADER_BYTES,
};

/* An empty transfer has no data segment, since a length of 0 there means 2 GiB. */
static ALWAYS_INLINE uint32_t inline_segments(size_t length)
{
    return length == 0 ? 0 : wqe_segments_for(INLINE_HEADER_BYTES + length);
}

static ALWAYS_INLINE void add_inline(struct wqe_writer *writer, const uint8_t *data, size_t length)
{
    if (length == 0) {
        return;
    }
    uint8_t *header = wqe_segment(writer);
    uint8_t *payload = header + INLINE_HEADER_BYTES;
    size_t room = (size_t)(writer->queue->ring_end - payload);
    wqe_store_be32(header, (uint32_t)length | MLX5_INLINE_SEG);
    if (length <= room) {
        memcpy(payload, data, length);
    } else {
        memcpy(payload, data, room);
        memcpy(writer->queue->ring, data + room, length - room);
    }
}

bool wqe_post_send_inline(struct send_queue *queue, const void *data, uint32_t length,
                          uint8_t flags)
{
    struct wqe_writer writer;
    struct wqe_control control = {.opcode = MLX5_OPCODE_SEND, .flags = flags};
    if (!wqe_begin(&writer, queue, control, inline_segments(length))) {
        return false;
    }
    add_inline(&writer, data, length);
    return wqe_finish(&writer);
}

static __attribute__((noinline)) bool write_inline_anywhere(struct send_queue *queue,
                                                            const void *data, size_t length,
                                                            struct remote to, uint8_t flags)
{
    struct wqe_writer writer;
    struct wqe_control control = {.opcode = MLX5_OPCODE_RDMA_WRITE, .flags = flags};
    if (!wqe_begin(&writer, queue, control, 1 + inline_segments(length))) {
        return false;
    }
    wqe_add_remote(&writer, to);
    add_inline(&writer, data, length);
    return wqe_finish(&writer);
}

/*
 * Copies 1 to 32 bytes as two overlapping moves. A call to memcpy would cost more than building the
 * WQE.
 */
static ALWAYS_INLINE void copy_short(uint8_t *to, const uint8_t *from, size_t length)
{
    if (__builtin_expect(length >= 8 && length <= 16, 1)) {
        memcpy(to, from, 8);
        memcpy(to + length - 8, from + length - 8, 8);
    } else if (length > 16) {
        memcpy(to, from, 16);
        memcpy(to + length - 16, from + length - 16, 16);
    } else if (length >= 4) {
        memcpy(to, from, 4);
        memcpy(to + length - 4, from + length - 4, 4);
    } else {
        to[0] = from[0];
        to[length / 2] = from[length / 2];
        to[length - 1] = from[length - 1];
    }
}

/* A write that fits one block cannot wrap. */
static __attribute__((noinline)) bool write_inline_block(struct send_queue *queue, const void *data,
                                                         size_t length, struct remote to,
                                                         uint8_t flags)
{
    uint64_t index = queue->producer;
    if (__builtin_expect(length - 1 >= queue->first_block_bytes || index >= queue->limit, 0)) {
        return write_inline_anywhere(queue, data, length, to, flags);
    }
    uint8_t *wqe = send_queue_block(queue, index);
    struct wqe_control control = {.opcode = MLX5_OPCODE_RDMA_WRITE, .flags = flags};
    wqe_store_remote(wqe + SEGMENT_BYTES, to);
    wqe_store_control(wqe, queue, (uint16_t)index, control,
                      wqe_segments_for(PAYLOAD_OFFSET + length));
    copy_short(wqe + PAYLOAD_OFFSET, data, length);
    wqe_store_be32(wqe + INLINE_OFFSET, (uint32_t)length | MLX5_INLINE_SEG);
    return queue->routine.post_block(queue, wqe);
}

/* A write of one word is what latency is measured with, so its cost matters most. From 8 to 12
 * bytes the WQE has three segments, and its control segment is made in advance. */
bool wqe_post_write_inline(struct send_queue *queue, const void *data, size_t length,
                           struct remote to, uint8_t flags)
{
    uint64_t index = queue->producer;
    if (__builtin_expect(length - 8 >= queue->word_write_lengths || index >= queue->limit, 0)) {
        return write_inline_block(queue, data, length, to, flags);
    }
    uint64_t head = 0;
    uint64_t tail = 0;
    memcpy(&head, data, sizeof head);
    memcpy(&tail, (const uint8_t *)data + length - sizeof tail, sizeof tail);
    uint8_t *wqe = send_queue_block(queue, index);
    wqe_store_remote(wqe + SEGMENT_BYTES, to);
    memcpy(wqe, queue->word_write_control, SEGMENT_BYTES);
    wqe_store_index(wqe, (uint16_t)index);
    wqe[offsetof(struct mlx5_wqe_ctrl_seg, fm_ce_se)] = flags;
    wqe_store_be32(wqe + INLINE_OFFSET, MLX5_INLINE_SEG);
    wqe[PAYLOAD_OFFSET - 1] = (uint8_t)length;
    memcpy(wqe + PAYLOAD_OFFSET, &head, sizeof head);
    memcpy(wqe + PAYLOAD_OFFSET + length - sizeof tail, &tail, sizeof tail);
    return queue->routine.post_block(queue, wqe);
}

bool wqe_post_list(struct send_queue *queue, uint8_t opcode, const struct span *pieces,
                   uint32_t count, const struct remote *remote, uint8_t flags)
{
    struct wqe_writer writer;
    struct wqe_control control = {.opcode = opcode, .flags = flags};
    if (!wqe_begin(&writer, queue, control, (remote != NULL ? 1U : 0U) + count)) {
        return false;
    }
    if (remote != NULL) {
        wqe_add_remote(&writer, *remote);
    }
    for (uint32_t i = 0; i < count; i++) {
        wqe_add_span(&writer, pieces[i]);
    }
    return wqe_finish(&writer);
}

bool wqe_post_send(struct send_queue *queue, struct span from, uint8_t flags)
{
    return wqe_post_list(queue, MLX5_OPCODE_SEND, &from, from.length != 0, NULL, flags);
}

bool wqe_post_write(struct send_queue *queue, struct span from, struct remote to, uint8_t flags)
{
    return wqe_post_list(queue, MLX5_OPCODE_RDMA_WRITE, &from, from.length != 0, &to, flags);
}

bool wqe_post_read(struct send_queue *queue, struct remote from, struct span to, uint8_t flags)
{
    return wqe_post_list(queue, MLX5_OPCODE_RDMA_READ, &to, to.length != 0, &from, flags);
}

bool wqe_post_nop(struct send_queue *queue, uint8_t ring_flags, uint8_t register_flags)
{
    if (queue->producer >= queue->limit) {
        return false;
    }
    uint8_t *wqe = memset(send_queue_block(queue, queue->producer), 0, BLOCK_BYTES);
    struct wqe_control control = {.opcode = MLX5_OPCODE_NOP, .flags = ring_flags};
    wqe_store_control(wqe, queue, (uint16_t)queue->producer, control, 1);
    alignas(BLOCK_BYTES) uint8_t staged[BLOCK_BYTES];
    memcpy(staged, wqe, sizeof staged);
    staged[offsetof(struct mlx5_wqe_ctrl_seg, fm_ce_se)] = register_flags;
    return queue->routine.post_block(queue, staged);
}

/* Lays the operands out in the order of the opcode, and returns their size. */
static size_t store_operands(uint8_t *operands, const struct atomic *atomic, uint32_t bytes)
{
    uint64_t values[] = {atomic->value, atomic->compare, atomic->mask, atomic->compare_mask};
    size_t count = atomic->kind == ATOMIC_MASKED_COMPARE_SWAP ? 4 : 2;
    if (atomic->kind == ATOMIC_MASKED_FETCH_ADD) {
        values[1] = atomic->mask;
    }
    for (size_t i = 0; i < count; i++) {
        if (bytes == sizeof(uint32_t)) {
            wqe_store_be32(operands + i * bytes, (uint32_t)values[i]);
        } else {
            wqe_store_be64(operands + i * bytes, values[i]);
        }
    }
    return count * bytes;
}

bool wqe_post_atomic(struct send_queue *queue, const struct atomic *atomic, struct remote target,
                     struct span old, uint8_t flags)
{
    static const uint8_t OPCODES[] = {
        [ATOMIC_COMPARE_SWAP] = MLX5_OPCODE_ATOMIC_CS,
        [ATOMIC_FETCH_ADD] = MLX5_OPCODE_ATOMIC_FA,
        [ATOMIC_MASKED_COMPARE_SWAP] = MLX5_OPCODE_ATOMIC_MASKED_CS,
        [ATOMIC_MASKED_FETCH_ADD] = MLX5_OPCODE_ATOMIC_MASKED_FA,
    };
    struct wqe_control control = {.opcode = OPCODES[atomic->kind], .flags = flags};
    if (atomic->kind == ATOMIC_MASKED_COMPARE_SWAP || atomic->kind == ATOMIC_MASKED_FETCH_ADD) {
        control.modifier =
            old.length == sizeof(uint32_t) ? MASKED_4_BYTE_MODIFIER : MASKED_8_BYTE_MODIFIER;
    }
    uint8_t operands[2 * SEGMENT_BYTES] = {0};
    size_t operand_bytes = store_operands(operands, atomic, old.length);

    struct wqe_writer writer;
    if (!wqe_begin(&writer, queue, control, 2 + wqe_segments_for(operand_bytes))) {
        return false;
    }
    wqe_add_remote(&writer, target);
    wqe_add(&writer, operands, operand_bytes);
    wqe_add_span(&writer, old);
    return wqe_finish(&writer);
}
