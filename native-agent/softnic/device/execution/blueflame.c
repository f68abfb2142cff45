#include "execution/blueflame.h"

#include "execution/doorbell.h"
#include "execution/pace.h"
#include "execution/qp.h"
#include "execution/uar.h"

#include <string.h>

enum {
    GRAIN = 4,
    DOORBELL_BYTES = 8,
    MAX_COPY_BLOCKS = HALF_BYTES / BLOCK_BYTES
};

static uint64_t grains(size_t offset, size_t bytes)
{
    size_t count = (offset % GRAIN + bytes + GRAIN - 1) / GRAIN;
    return (count >= 64 ? UINT64_MAX : (1ULL << count) - 1) << offset / GRAIN;
}

static bool has_bytes(const struct burst *burst, size_t bytes)
{
    return (~burst->written & grains(0, bytes)) == 0;
}

static bool is_whole_copy(const struct burst *burst)
{
    return burst->header.blocks <= MAX_COPY_BLOCKS &&
           has_bytes(burst, (size_t)burst->header.blocks * BLOCK_BYTES);
}

static void ring(struct burst *burst, const uint8_t *copy)
{
    if (burst->qp != NULL && !burst->rung) {
        burst->rung = true;
        doorbell_ring(burst->qp, burst->kind, &burst->header, copy);
    }
}

static void check_length(const struct burst *burst)
{
    if (burst->qp == NULL || burst->kind == POST_DOORBELL) {
        return;
    }
    unsigned stored = (unsigned)__builtin_popcountll(burst->written) * GRAIN;
    unsigned wanted = burst->header.blocks * (unsigned)BLOCK_BYTES;
    if (stored != wanted) {
        violate(stored > wanted || wanted > HALF_BYTES ? RULE_LONG_COPY : RULE_SHORT_COPY,
                "QP 0x%x, WQE %u: %u bytes were copied, and the WQE has %u. A copy is of exactly "
                "its blocks, and at most %d bytes",
                burst->qp->qpn, burst->header.index, stored, wanted, HALF_BYTES);
    }
}

static void finish(struct burst *burst)
{
    if (burst->written != 0 && !burst->identified) {
        violate(RULE_STRAY_STORE, "a post did not write the first 8 bytes of its register");
    }
    check_length(burst);
    ring(burst, NULL);
    memset(burst, 0, offsetof(struct burst, bytes));
}

/* Finds the queue and the WQE that a post is for, once its first 8 bytes have arrived. */
static void identify(struct uar *uar, struct bf_register *reg)
{
    struct burst *burst = &reg->burst;
    burst->identified = true;
    burst->header = wqe_header_of(burst->bytes);
    struct qp *qp = qp_by_number(burst->header.qpn);
    if (qp == NULL || qp->uar != uar || qp->sq.blocks == 0) {
        violate(RULE_STRAY_STORE, "a post names QP 0x%x, which has no send queue on that page",
                burst->header.qpn);
        return;
    }
    burst->qp = qp;
    qp_count(qp, QUEUE_POSTS + burst->kind, 1);
    qp_count(qp, QUEUE_HALVES + burst->half, 1);

    uint16_t recorded = send_queue_recorded(&qp->sq);
    if (!doorbell_covers(recorded, &burst->header)) {
        violate(RULE_LATE_RECORD,
                "QP 0x%x, WQE %u: rung while the doorbell record still said %u. Write the record "
                "first",
                qp->qpn, burst->header.index, recorded);
    }
    if (uar->write_combining && reg->last_poster != NULL && reg->last_half == burst->half) {
        violate(RULE_SAME_HALF,
                "QP 0x%x, WQE %u: half %u of the register was used twice running. Alternate them",
                qp->qpn, burst->header.index, burst->half);
    }
    reg->last_poster = qp;
    reg->last_half = burst->half;
}

static void check_store(struct burst *burst, size_t offset, size_t bytes)
{
    if (bytes < DOORBELL_BYTES || offset % DOORBELL_BYTES != 0) {
        burst->disorderly = true;
        violate(RULE_TORN_STORE,
                "a store of %zu bytes at offset %zu of a register. Use aligned stores of 8 or more",
                bytes, offset);
    } else if (offset != burst->next_offset && !burst->disorderly) {
        burst->disorderly = true;
        violate(RULE_REVERSED_COPY,
                "a store at offset %zu of a register, when %zu was next. Copy in ascending order",
                offset, burst->next_offset);
    }
    burst->next_offset = offset + bytes;
}

static enum store_width width_of(const struct store *store)
{
    if (store->st64b) {
        return STORE_ST64B;
    }
    return store->size < DOORBELL_BYTES
               ? STORE_NARROW
               : (enum store_width)(STORE_8 + __builtin_ctzl(store->size / DOORBELL_BYTES));
}

static void absorb(struct burst *burst, size_t offset, const struct store *store)
{
    check_store(burst, offset, store->size);
    memcpy(burst->bytes + offset, store->bytes, store->size);
    burst->written |= grains(offset, store->size);
    burst->uncounted[width_of(store)]++;
    if (burst->kind == POST_DOORBELL && burst->written > grains(0, DOORBELL_BYTES)) {
        burst->kind = store->st64b ? POST_ST64B : POST_BLUEFLAME;
        if (burst->qp != NULL) {
            qp_count(burst->qp, QUEUE_POSTS + POST_DOORBELL, -1);
            qp_count(burst->qp, QUEUE_POSTS + burst->kind, 1);
        }
    }
}

/*
 * Checks that the copy equals the WQE in the ring. A NOP's flags may differ, since that is how a
 * program finds out which of the two the device used.
 */
static void compare_with_ring(const struct burst *burst)
{
    size_t size = (size_t)burst->header.segments * SEGMENT_BYTES;
    for (size_t at = 0; at < size; at++) {
        uint16_t index = (uint16_t)(burst->header.index + at / BLOCK_BYTES);
        bool exempt = burst->header.opcode == MLX5_OPCODE_NOP &&
                      at == offsetof(struct mlx5_wqe_ctrl_seg, fm_ce_se);
        if (!exempt &&
            burst->bytes[at] != send_queue_block(&burst->qp->sq, index)[at % BLOCK_BYTES]) {
            violate(RULE_COPY_DIFFERS, "QP 0x%x, WQE %u: byte %zu of the copy is not the ring's",
                    burst->qp->qpn, burst->header.index, at);
            return;
        }
    }
}

static void take_copy(const struct uar *uar, struct burst *burst)
{
    if (simulation.config.strict) {
        compare_with_ring(burst);
    }
    if (!uar->write_combining) {
        violate(RULE_UNCACHED_COPY,
                "QP 0x%x, WQE %u: copied to a page whose BlueFlame size is 0. Ring the doorbell",
                burst->qp->qpn, burst->header.index);
    }
    bool combined = burst->kind == POST_ST64B ||
                    draw(DECIDE_COMBINING, burst->qp->ordinal, burst->qp->posts) % 100 <
                        simulation.config.combining_percent;
    ring(burst, uar->write_combining && combined ? burst->bytes : NULL);
}

/*
 * An 8-byte store rings the doorbell at once, unless a fault must first see whether it is the start
 * of a BlueFlame copy.
 */
static bool rings_at_once(const struct uar *uar, const struct burst *burst)
{
    const bool *lose = faults_of(uar->object.context)->lose_kind;
    return burst->kind == POST_DOORBELL &&
           (!uar->write_combining || lose[POST_DOORBELL] == lose[POST_BLUEFLAME]);
}

static void store_to_register(struct uar *uar, size_t offset, const struct store *store)
{
    struct bf_register *reg = &uar->registers[offset / HALF_BYTES / 2];
    struct burst *burst = &reg->burst;
    unsigned half = offset / HALF_BYTES % 2;
    offset %= HALF_BYTES;

    if (burst->half != half || (burst->written & grains(offset, store->size)) != 0) {
        finish(burst);
        burst->half = half;
    }
    if (burst->written == 0 && offset != 0 && !simulation.config.strict) {
        return; /* the rest of a copy whose start the poller saw */
    }
    bool was_whole = burst->qp != NULL && is_whole_copy(burst);
    absorb(burst, offset, store);
    if (!burst->identified && has_bytes(burst, DOORBELL_BYTES)) {
        identify(uar, reg);
    }
    if (burst->qp == NULL) {
        return;
    }
    for (unsigned width = 0; width < STORE_WIDTHS; width++) {
        if (burst->uncounted[width] > 0) {
            qp_count(burst->qp, QUEUE_STORES + width, burst->uncounted[width]);
            burst->uncounted[width] = 0;
        }
    }
    if (rings_at_once(uar, burst)) {
        ring(burst, NULL);
    } else if (!was_whole && is_whole_copy(burst)) {
        take_copy(uar, burst);
    } else if (!burst->rung) {
        pace_keep_ticking();
    }
}

void blueflame_store(struct uar *uar, size_t offset, const struct store *store)
{
    size_t in_registers = offset - REGISTERS_OFFSET;
    if (offset == CQ_DOORBELL_OFFSET && store->size == DOORBELL_BYTES) {
        cq_arm(uar->object.context, store->bytes);
    } else if (in_registers < (size_t)REGISTERS_PER_UAR * 2 * HALF_BYTES &&
               offset % HALF_BYTES + store->size <= HALF_BYTES) {
        store_to_register(uar, in_registers, store);
    } else {
        violate(RULE_STRAY_STORE,
                "a store of %zu bytes at offset 0x%zx, where there is no register", store->size,
                offset);
    }
}

bool blueflame_pending(const struct uar *uar)
{
    bool pending = false;
    for (size_t i = 0; i < REGISTERS_PER_UAR; i++) {
        pending |= uar->registers[i].burst.qp != NULL && !uar->registers[i].burst.rung;
    }
    return pending;
}

/*
 * A doorbell that a fault will drop is kept pending for as long as a copy is, since it may turn out
 * to be the start of one.
 */
void blueflame_evict(struct uar *uar, bool copies_too)
{
    bool doorbells_arrive = !faults_of(uar->object.context)->lose_kind[POST_DOORBELL];
    for (size_t i = 0; i < REGISTERS_PER_UAR; i++) {
        struct burst *burst = &uar->registers[i].burst;
        if (copies_too || (burst->kind == POST_DOORBELL && doorbells_arrive)) {
            ring(burst, NULL);
        }
    }
}

void blueflame_abandon(struct uar *uar)
{
    for (size_t i = 0; i < REGISTERS_PER_UAR; i++) {
        finish(&uar->registers[i].burst);
    }
}

/* The register's next user cannot know which half came last, so it may start with either. */
void blueflame_detach(const struct qp *qp)
{
    for (size_t i = 0; qp->uar != NULL && i < REGISTERS_PER_UAR; i++) {
        struct bf_register *reg = &qp->uar->registers[i];
        if (reg->burst.qp == qp) {
            reg->burst.rung = true;
            finish(&reg->burst);
        }
        if (reg->last_poster == qp) {
            reg->last_poster = NULL;
        }
    }
}
