#include "execution/send_queue.h"

#include "execution/offload.h"
#include "execution/ordering.h"
#include "execution/pace.h"
#include "execution/qp.h"
#include "execution/requester.h"

#include <stdlib.h>
#include <string.h>

enum {
    REORDER_WINDOW = 32,
    MAX_DC_WQE_BLOCKS = MAX_DC_WQE_BYTES / BLOCK_BYTES,
};

static TAILQ_HEAD(, qp) busy_queues = TAILQ_HEAD_INITIALIZER(busy_queues);

bool send_queue_init(struct send_queue *sq, const void *ring, uint32_t blocks,
                     const _Atomic uint32_t *record)
{
    *sq = (struct send_queue){.ring = ring, .record = record, .blocks = blocks};
    sq->window_size = simulation.config.reorder ? REORDER_WINDOW : 1;
    sq->window = calloc(sq->window_size, sizeof *sq->window);
    return sq->window != NULL;
}

static void set_busy(struct qp *qp, bool busy)
{
    if (busy && !qp->sq.busy) {
        TAILQ_INSERT_TAIL(&busy_queues, qp, sq.while_busy);
    } else if (!busy && qp->sq.busy) {
        TAILQ_REMOVE(&busy_queues, qp, sq.while_busy);
    }
    qp->sq.busy = busy;
}

void send_queue_reset(struct qp *qp)
{
    set_busy(qp, false);
    qp->sq.fetched = 0;
    qp->sq.rung = 0;
    qp->sq.in_window = 0;
}

void send_queue_release(struct qp *qp)
{
    set_busy(qp, false);
    free(qp->sq.window);
}

void send_queues_forget(void)
{
    TAILQ_INIT(&busy_queues);
}

uint16_t send_queue_recorded(const struct send_queue *sq)
{
    return sq->record != NULL ? (uint16_t)be32toh(*sq->record) : 0;
}

const uint8_t *send_queue_block(const struct send_queue *sq, uint16_t index)
{
    return sq->ring + (size_t)(index & (sq->blocks - 1)) * BLOCK_BYTES;
}

static struct work *work_at(const struct send_queue *sq, unsigned position)
{
    return &sq->window[(sq->oldest + position) & (sq->window_size - 1)];
}

static void read_wqe(struct qp *qp, struct wqe *wqe, const uint8_t *copy)
{
    const struct send_queue *sq = &qp->sq;
    bool from_copy = copy != NULL && wqe_header_of(copy).index == sq->fetched;
    wqe->header = wqe_header_of(from_copy ? copy : send_queue_block(sq, sq->fetched));
    for (uint16_t i = 0; i < wqe->header.blocks; i++) {
        size_t offset = (size_t)i * BLOCK_BYTES;
        memcpy(wqe->bytes + offset,
               from_copy ? copy + offset : send_queue_block(sq, (uint16_t)(sq->fetched + i)),
               BLOCK_BYTES);
    }
    if (from_copy) {
        qp_count(qp, QUEUE_COMBINED, 1);
    }
    uint16_t available = (uint16_t)(sq->rung - sq->fetched);
    bool sound = wqe->header.index == sq->fetched && wqe->header.qpn == qp->qpn &&
                 wqe->header.blocks <= available &&
                 (qp->transport != TRANSPORT_DCI || wqe->header.blocks <= MAX_DC_WQE_BLOCKS);
    wqe->operation = sound ? wqe_operation(&wqe->header) : OP_INVALID;
    wqe->header.blocks = wqe->header.blocks < available ? wqe->header.blocks : available;
}

static void fetch(struct qp *qp, const uint8_t *copy)
{
    struct send_queue *sq = &qp->sq;
    struct work *work = work_at(sq, sq->in_window++);
    memset(&work->index, 0, sizeof *work - offsetof(struct work, index));
    read_wqe(qp, &work->wqe, copy);
    work->index = sq->fetched;
    work->sequence = ++sq->sequence;
    ordering_classify(qp, work);

    uint16_t blocks = work->wqe.header.blocks;
    sq->fetched += blocks;
    qp_count(qp, QUEUE_WQES, 1);
    qp_record_wqe(qp, &work->wqe);
    qp_count(qp, QUEUE_BLOCKS, blocks);
    qp_count(qp, QUEUE_OPERATIONS + work->wqe.operation, 1);
    if (blocks > 1) {
        qp_count(qp, QUEUE_MULTI_BLOCK, 1);
        qp_count(qp, QUEUE_WRAPPED, (work->index & (sq->blocks - 1)) + blocks > sq->blocks);
    }
    port_count_wqe(qp->object.context);
}

/* Returns false if the WQE has to wait. */
static bool carry_out(struct qp *qp, struct work *work)
{
    if (qp->state == IBV_QPS_ERR) {
        work->outcome.syndrome = MLX5_CQE_SYNDROME_WR_FLUSH_ERR;
        return true;
    }
    if (work->sequence == faults_of(qp->object.context)->error_at_wqe) {
        work->outcome.syndrome = qp->transport == TRANSPORT_UD ? MLX5_CQE_SYNDROME_LOCAL_QP_OP_ERR
                                                               : MLX5_CQE_SYNDROME_REMOTE_OP_ERR;
        return true;
    }
    switch (work->wqe.operation) {
    case OP_NOP:
        return true;
    case OP_INVALID:
        work->outcome.syndrome = MLX5_CQE_SYNDROME_LOCAL_QP_OP_ERR;
        return true;
    case OP_UMR:
    case OP_DMA_COPY:
    case OP_TRANSPOSE:
    case OP_WAIT_ON_DATA:
        return offload_run(qp, work);
    default:
        return requester_run(qp, work);
    }
}

/*
 * Whether the WQE at a position has to wait for an earlier one. Any held WQE that it waits for is
 * released.
 */
static bool waits_for_earlier(const struct send_queue *sq, unsigned position)
{
    const struct work *work = work_at(sq, position);
    /* A fence stalls the queue, so it also holds back every WQE behind the one that bears it. */
    unsigned awaited = work->follows | work->fence;
    bool waits = false;
    while (position-- > 0) {
        struct work *earlier = work_at(sq, position);
        if (!earlier->done && (earlier->effect & awaited) != 0) {
            earlier->held = false;
            waits = true;
        }
        awaited |= earlier->fence;
    }
    return waits;
}

static bool execute(struct qp *qp)
{
    struct send_queue *sq = &qp->sq;
    for (unsigned i = sq->in_window; i-- > 0;) {
        if (!work_at(sq, i)->held && !work_at(sq, i)->done) {
            waits_for_earlier(sq, i);
        }
    }
    bool progress = false;
    bool passed_one = false;
    for (unsigned i = 0; i < sq->in_window; i++) {
        struct work *work = work_at(sq, i);
        if (!work->done && !work->held && !waits_for_earlier(sq, i) && carry_out(qp, work)) {
            work->done = true;
            progress = true;
            if (passed_one) {
                qp_count(qp, QUEUE_OVERTAKES, 1);
            }
        }
        if (work->outcome.syndrome != 0) {
            break;
        }
        passed_one |= !work->done;
    }
    return progress;
}

static void count_error(struct qp *qp, uint8_t syndrome)
{
    unsigned device = qp_device(qp);
    qp_count(qp, QUEUE_ERRORS, 1);
    port_count(device, PORT_REQ_ERRORS, 1);
    port_count(device, PORT_REQ_FLUSHES, syndrome == MLX5_CQE_SYNDROME_WR_FLUSH_ERR);
    port_count(device, PORT_REQ_ACCESS_ERRORS, syndrome == MLX5_CQE_SYNDROME_REMOTE_ACCESS_ERR);
    port_count(device, PORT_REQ_INVALID, syndrome == MLX5_CQE_SYNDROME_REMOTE_INVAL_REQ_ERR);
}

static void complete(struct qp *qp, const struct work *work)
{
    const struct outcome *outcome = &work->outcome;
    if (outcome->syndrome != 0 || wqe_is_signalled(&work->wqe)) {
        cq_push(qp->send_cq, &(struct completion){
                                 .opcode = outcome->syndrome != 0 ? MLX5_CQE_REQ_ERR : MLX5_CQE_REQ,
                                 .wqe_opcode = work->wqe.header.opcode,
                                 .syndrome = outcome->syndrome,
                                 .wqe_index = work->index,
                                 .qpn = qp->qpn,
                                 .user_index = qp->user_index,
                                 .byte_count = outcome->byte_count,
                                 .payload = outcome->in_cqe ? outcome->payload : NULL,
                             });
    }
    if (outcome->syndrome != 0) {
        count_error(qp, outcome->syndrome);
        qp_fail(qp);
    }
}

/* The late-error fault. The time spent on retries counts towards it. */
static bool is_late(const struct qp *qp, struct work *work)
{
    uint64_t delay_ms = faults_of(qp->object.context)->late_error_ms;
    if (delay_ms == 0 || work->outcome.syndrome == 0 ||
        work->outcome.syndrome == MLX5_CQE_SYNDROME_WR_FLUSH_ERR) {
        return false;
    }
    if (work->complete_at_ns == 0) {
        work->complete_at_ns =
            (work->first_try_ns != 0 ? work->first_try_ns : now_ns()) + delay_ms * 1000000;
    }
    return now_ns() < work->complete_at_ns;
}

static bool retire(struct qp *qp)
{
    struct send_queue *sq = &qp->sq;
    bool progress = false;
    while (sq->in_window > 0 && work_at(sq, 0)->done && !is_late(qp, work_at(sq, 0))) {
        complete(qp, work_at(sq, 0));
        sq->oldest++;
        sq->in_window--;
        progress = true;
    }
    return progress;
}

static bool advance(struct qp *qp, const uint8_t *copy)
{
    struct send_queue *sq = &qp->sq;
    bool progress = false;
    for (;;) {
        while (sq->fetched != sq->rung && sq->in_window < sq->window_size) {
            fetch(qp, copy);
        }
        if (sq->fetched != sq->rung) {
            work_at(sq, 0)->held = false;
        }
        bool executed = execute(qp);
        if (!retire(qp) && !executed) {
            set_busy(qp, sq->in_window > 0);
            return progress;
        }
        progress = true;
    }
}

/* What one queue does may be what another is waiting for. */
static bool run_busy_queues(void)
{
    bool progress = true;
    while (progress) {
        progress = false;
        for (struct qp *qp = TAILQ_FIRST(&busy_queues), *next = NULL; qp != NULL; qp = next) {
            next = TAILQ_NEXT(qp, sq.while_busy);
            progress |= advance(qp, NULL);
        }
    }
    return !TAILQ_EMPTY(&busy_queues);
}

void send_queue_ring(struct qp *qp, uint16_t producer_index, const uint8_t *copy)
{
    struct send_queue *sq = &qp->sq;
    uint16_t added = (uint16_t)(producer_index - sq->rung);
    if (added == 0 || added > MAX_WORK_REQUESTS) {
        return; /* a doorbell that a later one has overtaken */
    }
    if (qp->state != IBV_QPS_RTS && qp->state != IBV_QPS_ERR) {
        violate(RULE_QUEUE_NOT_READY, "QP 0x%x was rung before it was in the state RTS", qp->qpn);
        return;
    }
    if ((uint16_t)(producer_index - sq->fetched) > sq->blocks) {
        violate(RULE_RING_OVERRUN,
                "QP 0x%x: the producer index is %u and the device is at %u, in a ring of %u blocks",
                qp->qpn, producer_index, sq->fetched, sq->blocks);
        return;
    }
    sq->rung = producer_index;
    advance(qp, copy);
    if (run_busy_queues()) {
        pace_keep_ticking();
    }
}

/* Lets go of the held WQEs of one kind, so that the program can see the others still missing. */
static void release_some(void)
{
    unsigned effect = 0;
    struct qp *qp = NULL;
    TAILQ_FOREACH (qp, &busy_queues, sq.while_busy) {
        for (unsigned i = qp->sq.in_window; i-- > 0;) {
            struct work *work = work_at(&qp->sq, i);
            effect = effect == 0 && work->held ? work->effect : effect;
            work->held &= work->effect != effect;
        }
    }
}

bool send_queues_tick(bool quiet)
{
    if (quiet) {
        release_some();
    }
    return run_busy_queues();
}
