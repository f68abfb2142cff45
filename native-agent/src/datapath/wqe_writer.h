/* Lays a WQE into the ring a segment at a time. For the builders in wqe*.c only. */
#pragma once

#include "datapath/barrier.h"
#include "datapath/wqe.h"

#include <assert.h>
#include <endian.h>
#include <string.h>

static_assert(sizeof(struct mlx5_wqe_ctrl_seg) == SEGMENT_BYTES, "control segment");
static_assert(sizeof(struct mlx5_wqe_raddr_seg) == SEGMENT_BYTES, "remote address segment");
static_assert(sizeof(struct mlx5_wqe_data_seg) == SEGMENT_BYTES, "data segment");
static_assert(sizeof(struct mlx5_wqe_av) == BLOCK_BYTES - SEGMENT_BYTES,
              "an address vector fills the rest of the first block");
static_assert(__BYTE_ORDER == __LITTLE_ENDIAN, "a key and its padding are stored as one word");

struct wqe_writer {
    struct send_queue *queue;
    uint8_t *start;
    uint8_t *next;
    uint32_t blocks;
};

/* The fields of a control segment that vary from WQE to WQE. */
struct wqe_control {
    uint8_t opcode;
    uint8_t modifier;
    uint8_t flags;
    uint32_t immediate;
};

static ALWAYS_INLINE uint32_t wqe_segments_for(size_t bytes)
{
    return (uint32_t)(bytes + SEGMENT_BYTES - 1) / SEGMENT_BYTES;
}

static ALWAYS_INLINE void wqe_store_be32(uint8_t *at, uint32_t value)
{
    memcpy(at, &(__be32){htobe32(value)}, sizeof(__be32));
}

static ALWAYS_INLINE void wqe_store_be64(uint8_t *at, uint64_t value)
{
    memcpy(at, &(__be64){htobe64(value)}, sizeof(__be64));
}

static ALWAYS_INLINE void wqe_store_index(uint8_t *control, uint16_t index)
{
    memcpy(control + 1, &(__be16){htobe16(index)}, sizeof(__be16));
}

static ALWAYS_INLINE void wqe_store_control(uint8_t *at, const struct send_queue *queue,
                                            uint16_t index, struct wqe_control control,
                                            uint32_t segments)
{
    wqe_store_be32(at, (uint32_t)control.modifier << 24 | control.opcode);
    wqe_store_index(at, index);
    wqe_store_be32(at + 4, queue->number_field | segments);
    wqe_store_be64(at + 8, control.immediate);
    at[offsetof(struct mlx5_wqe_ctrl_seg, fm_ce_se)] = control.flags;
}

static ALWAYS_INLINE void wqe_store_remote(uint8_t *at, struct remote remote)
{
    uint64_t key_and_zero = htobe32(remote.key);
    wqe_store_be64(at, remote.address);
    memcpy(at + 8, &key_and_zero, sizeof key_and_zero);
}

/* Starts a WQE that has `body_segments` after its control segment and address vector. False, with
 * nothing written, when the ring has no room. */
static ALWAYS_INLINE bool wqe_begin(struct wqe_writer *writer, struct send_queue *queue,
                                    struct wqe_control control, uint32_t body_segments)
{
    uint32_t header_bytes = SEGMENT_BYTES + queue->address_bytes;
    uint32_t segments = header_bytes / SEGMENT_BYTES + body_segments;
    uint32_t blocks = (segments * SEGMENT_BYTES + BLOCK_BYTES - 1) / BLOCK_BYTES;
    if (queue->producer + blocks > queue->limit) {
        return false;
    }
    uint8_t *start = send_queue_block(queue, queue->producer);
    *writer = (struct wqe_writer){queue, start, start + header_bytes, blocks};
    wqe_store_control(start, queue, (uint16_t)queue->producer, control, segments);
    if (header_bytes == BLOCK_BYTES) {
        memcpy(start + SEGMENT_BYTES, &queue->address, sizeof queue->address);
    } else if (queue->address_bytes != 0) {
        memcpy(start + SEGMENT_BYTES, &queue->address, SEGMENT_BYTES);
    }
    return true;
}

/* The next segment. Any of them may be the first one after the ring wraps. */
static ALWAYS_INLINE uint8_t *wqe_segment(struct wqe_writer *writer)
{
    uint8_t *segment = writer->next == writer->queue->ring_end ? writer->queue->ring : writer->next;
    writer->next = segment + SEGMENT_BYTES;
    return segment;
}

/* Appends whole segments that the caller has laid out. */
static ALWAYS_INLINE void wqe_add(struct wqe_writer *writer, const void *segments, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += SEGMENT_BYTES) {
        memcpy(wqe_segment(writer), (const uint8_t *)segments + done, SEGMENT_BYTES);
    }
}

static ALWAYS_INLINE void wqe_add_remote(struct wqe_writer *writer, struct remote remote)
{
    wqe_store_remote(wqe_segment(writer), remote);
}

static ALWAYS_INLINE void wqe_add_span(struct wqe_writer *writer, struct span span)
{
    uint8_t *segment = wqe_segment(writer);
    wqe_store_be32(segment, span.length);
    wqe_store_be32(segment + 4, span.key);
    wqe_store_be64(segment + 8, span.address);
}

static ALWAYS_INLINE bool wqe_finish(const struct wqe_writer *writer)
{
    struct send_queue *queue = writer->queue;
    if (writer->blocks == 1) {
        return queue->routine.post_block(queue, writer->start);
    }
    return queue->routine.post_blocks(queue, writer->start, writer->blocks);
}
