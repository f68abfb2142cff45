/* The life of a queue pair. Its states are in qp_state.c. */
#include "qp.h"

#include "blueflame.h"
#include "fabric.h"
#include "poller.h"
#include "uar.h"

#include <errno.h>
#include <unistd.h>

static struct qp *slots[QPS_PER_NODE];
static uint32_t next_slot;

struct qp *qp_by_number(uint32_t qpn)
{
    struct qp *qp = slots[qpn % QPS_PER_NODE];
    return qp != NULL && qp->qpn == qpn ? qp : NULL;
}

static bool assign_number(struct qp *qp)
{
    for (uint32_t tries = 0; tries < QPS_PER_NODE; tries++) {
        uint32_t slot = next_slot++ % QPS_PER_NODE;
        if (slots[slot] == NULL) {
            uint32_t node = fabric_join();
            slots[slot] = node != 0 ? qp : NULL;
            qp->qpn = node != 0 ? node * QPS_PER_NODE + slot : 0;
            return node != 0;
        }
    }
    return false;
}

void qp_count(struct qp *qp, unsigned count, int64_t amount)
{
    if (qp->record == NULL) {
        struct ledger *ledger = simulation.ledger;
        uint64_t index = tally_add(&ledger->queues_used, 1);
        qp->record = index < ledger->capacity ? &ledger->queues[index] : &ledger->unlisted;
        qp->record->pid = (uint32_t)getpid();
        qp->record->device = qp_device(qp);
        qp->record->qpn = qp->qpn;
        qp->record->transport = qp->transport;
    }
    tally_add(&qp->record->counts[count], (uint64_t)amount);
}

static void release_qp(struct object *object)
{
    struct qp *qp = (struct qp *)object;
    if (qp->uar != NULL) {
        blueflame_detach(qp);
        LIST_REMOVE(qp, on_uar);
    }
    send_queue_release(qp);
    object_drop(qp->pd);
    object_drop(qp->send_cq);
    object_drop(qp->receive_cq);
    object_drop(qp->srq);
    object_drop(qp->uar);
    if (qp->qpn != 0) {
        slots[qp->qpn % QPS_PER_NODE] = NULL;
        fabric_leave();
    }
}

static bool choose_transport(uint8_t type, uint32_t flags, enum transport *transport)
{
    *transport = type == IBV_QPT_UD ? TRANSPORT_UD : TRANSPORT_RC;
    if (type != IBV_QPT_DRIVER) {
        return type == IBV_QPT_RC || type == IBV_QPT_UD;
    }
    *transport = (flags & MLX5_QP_FLAG_TYPE_DCT) != 0 ? TRANSPORT_DCT : TRANSPORT_DCI;
    return has(FEATURE_DC);
}

static int attach_objects(struct qp *qp, const struct ib_uverbs_ex_create_qp *request)
{
    const struct context *context = qp->object.context;
    bool shared = request->is_srq != 0;
    qp->pd = object_find(context, KIND_PD, request->pd_handle);
    qp->send_cq = object_find(context, KIND_CQ, request->send_cq_handle);
    qp->receive_cq = object_find(context, KIND_CQ, request->recv_cq_handle);
    qp->srq = shared ? object_find(context, KIND_SRQ, request->srq_handle) : NULL;
    object_hold(qp->pd);
    object_hold(qp->send_cq);
    object_hold(qp->receive_cq);
    object_hold(qp->srq);
    bool needs_srq = shared || qp->transport == TRANSPORT_DCT;
    return qp->pd == NULL || qp->send_cq == NULL || qp->receive_cq == NULL ||
                   (needs_srq && qp->srq == NULL)
               ? EINVAL
               : 0;
}

static int attach_register(struct qp *qp, const struct mlx5_ib_create_qp *driver,
                           struct mlx5_ib_create_qp_resp *response)
{
    enum {
        INDEXES_PER_PAGE = 4
    };
    struct context *context = qp->object.context;
    if ((driver->flags & MLX5_QP_FLAG_UAR_PAGE_INDEX) != 0) {
        qp->uar = object_find(context, KIND_UAR, driver->bfreg_index);
    } else {
        /* Page 0 is for CQs, and for queues without BlueFlame. */
        unsigned given = context->static_registers_given++;
        unsigned page = 1 + given / REGISTERS_PER_UAR % (STATIC_UAR_PAGES - 1);
        qp->uar = context->static_pages[page];
        response->bfreg_index = page * INDEXES_PER_PAGE + given % REGISTERS_PER_UAR;
    }
    if (qp->uar == NULL) {
        return EINVAL;
    }
    object_hold(qp->uar);
    LIST_INSERT_HEAD(&qp->uar->qps, qp, on_uar);
    return 0;
}

static bool is_ring_size(uint32_t entries)
{
    return entries <= MAX_WORK_REQUESTS && (entries & (entries - 1)) == 0;
}

static int attach_rings(struct qp *qp, const struct mlx5_ib_create_qp *driver)
{
    enum {
        MAX_RECEIVE_SHIFT = 9
    };
    if (!is_ring_size(driver->sq_wqe_count) || !is_ring_size(driver->rq_wqe_count) ||
        driver->rq_wqe_shift > MAX_RECEIVE_SHIFT) {
        return EINVAL;
    }
    const _Atomic uint32_t *records = user_pointer(driver->db_addr);
    uint64_t receive_bytes = (uint64_t)driver->rq_wqe_count << driver->rq_wqe_shift;
    uint64_t bytes = receive_bytes + (uint64_t)driver->sq_wqe_count * BLOCK_BYTES;
    qp->rq = (struct receive_queue){
        .pd = qp->pd,
        .ring = user_pointer(driver->buf_addr),
        .record = &records[MLX5_RCV_DBR],
        .entries = driver->rq_wqe_count,
        .stride = 1U << driver->rq_wqe_shift,
        .has_header = (driver->flags & MLX5_QP_FLAG_SIGNATURE) != 0,
    };
    if (!send_queue_init(&qp->sq, user_pointer(driver->buf_addr + receive_bytes),
                         driver->sq_wqe_count, &records[MLX5_SND_DBR])) {
        return ENOMEM;
    }
    return bytes > 0 ? object_pin(&qp->object, driver->buf_addr, bytes, false) : 0;
}

/* The kernel's rule: results go into the CQE only if each has one, or the program insists. */
static void choose_scattering(struct qp *qp, uint32_t flags)
{
    bool allowed = (flags & MLX5_QP_FLAG_SCATTER_CQE) != 0 && qp->transport != TRANSPORT_UD;
    qp->scatters_receives = allowed;
    qp->scatters_results =
        allowed && (qp->created.sq_sig_all != 0 || (flags & MLX5_QP_FLAG_ALLOW_SCATTER_CQE) != 0);
}

static int set_up(struct qp *qp, const struct command *command)
{
    const struct mlx5_ib_create_qp *driver = command->driver_in;
    int error = attach_objects(qp, &qp->created);
    if (error == 0 && qp->transport != TRANSPORT_DCT) {
        error = attach_register(qp, driver, command->driver_out);
        error = error != 0 ? error : attach_rings(qp, driver);
    }
    if (error == 0 && (!poller_start() || !assign_number(qp))) {
        error = ENOMEM;
    }
    qp->events.user_handle = qp->created.user_handle;
    qp->user_index = driver->uidx;
    qp->dc_key = driver->access_key;
    qp->ordinal = tally_add(&simulation.ledger->queues_created, 1);
    choose_scattering(qp, driver->flags);
    return error;
}

int uverbs_create_qp(const struct command *command)
{
    const struct ib_uverbs_ex_create_qp *request = command->in;
    const struct mlx5_ib_create_qp *driver = command->driver_in;
    struct ib_uverbs_ex_create_qp_resp *response = command->out;
    enum transport transport = TRANSPORT_RC;

    if (!choose_transport(request->qp_type, driver->flags, &transport) ||
        request->create_flags != 0 || request->comp_mask != 0) {
        return EOPNOTSUPP;
    }
    struct qp *qp = object_new(command->context, KIND_QP, sizeof *qp, release_qp);
    if (qp == NULL) {
        return ENOMEM;
    }
    qp->transport = transport;
    qp->created = *request;
    int error = set_up(qp, command);
    if (error != 0) {
        object_destroy(qp);
        return error;
    }
    response->base = (struct ib_uverbs_create_qp_resp){
        .qp_handle = qp->object.handle,
        .qpn = transport == TRANSPORT_DCT ? 0 : qp->qpn, /* a DCT learns its number at RTR */
        .max_send_wr = request->max_send_wr,
        .max_recv_wr = request->max_recv_wr,
        .max_send_sge = request->max_send_sge,
        .max_recv_sge = request->max_recv_sge,
        .max_inline_data = request->max_inline_data,
    };
    response->response_length = (uint32_t)command->out_size;
    return 0;
}

int uverbs_destroy_qp(const struct command *command)
{
    const struct ib_uverbs_destroy_qp *request = command->in;
    struct ib_uverbs_destroy_qp_resp *response = command->out;
    struct qp *qp = object_find(command->context, KIND_QP, request->qp_handle);
    if (qp != NULL) {
        response->events_reported = async_events_settle(command->context, &qp->events);
    }
    return object_destroy(qp);
}
