/* The verbs that make and destroy queue pairs. */
#include "kernel/uverbs.h"

#include <errno.h>

static bool choose_transport(unsigned device, uint8_t type, uint32_t flags,
                             enum transport *transport)
{
    *transport = type == IBV_QPT_UD ? TRANSPORT_UD : TRANSPORT_RC;
    if (type != IBV_QPT_DRIVER) {
        return type == IBV_QPT_RC || type == IBV_QPT_UD;
    }
    *transport = (flags & MLX5_QP_FLAG_TYPE_DCT) != 0 ? TRANSPORT_DCT : TRANSPORT_DCI;
    return *transport == TRANSPORT_DCT ? card_has_dc_targets(device) : has(FEATURE_DC);
}

static bool is_ring_size(uint32_t entries)
{
    return entries <= MAX_WORK_REQUESTS && (entries & (entries - 1)) == 0;
}

static bool find_objects(const struct command *command, struct qp_parts *parts)
{
    const struct ib_uverbs_ex_create_qp *request = command->in;
    const struct context *context = command->context;
    bool shared = request->is_srq != 0;
    parts->pd = object_find(context, KIND_PD, request->pd_handle);
    parts->send_cq = object_find(context, KIND_CQ, request->send_cq_handle);
    parts->receive_cq = object_find(context, KIND_CQ, request->recv_cq_handle);
    parts->srq = shared ? object_find(context, KIND_SRQ, request->srq_handle) : NULL;
    bool needs_srq = shared || parts->transport == TRANSPORT_DCT;
    return parts->pd != NULL && parts->send_cq != NULL && parts->receive_cq != NULL &&
           (!needs_srq || parts->srq != NULL);
}

static struct uar *find_page(const struct command *command)
{
    enum {
        INDEXES_PER_PAGE = 4
    };
    const struct mlx5_ib_create_qp *driver = command->driver_in;
    struct mlx5_ib_create_qp_resp *response = command->driver_out;
    struct context *context = command->context;
    if ((driver->flags & MLX5_QP_FLAG_UAR_PAGE_INDEX) != 0) {
        return object_find(context, KIND_UAR, driver->bfreg_index);
    }
    /* Page 0 is for CQs, and for queues without BlueFlame. */
    unsigned given = context->static_registers_given++;
    unsigned page = 1 + given / REGISTERS_PER_UAR % (STATIC_UAR_PAGES - 1);
    response->bfreg_index = page * INDEXES_PER_PAGE + given % REGISTERS_PER_UAR;
    return context->static_pages[page];
}

static bool find_rings(const struct command *command, struct qp_parts *parts)
{
    const struct mlx5_ib_create_qp *driver = command->driver_in;
    parts->uar = find_page(command);
    if (parts->uar == NULL || !is_ring_size(driver->sq_wqe_count) ||
        !is_ring_size(driver->rq_wqe_count) || driver->rq_wqe_shift > LOG_MAX_RECEIVE_BYTES) {
        return false;
    }
    parts->rings = user_pointer(driver->buf_addr);
    parts->records = user_pointer(driver->db_addr);
    parts->send_blocks = driver->sq_wqe_count;
    parts->receive_entries = driver->rq_wqe_count;
    parts->receive_stride = 1U << driver->rq_wqe_shift;
    parts->receives_are_signed = (driver->flags & MLX5_QP_FLAG_SIGNATURE) != 0;
    return true;
}

/*
 * The kernel's rule: results are scattered to the CQE only if every WQE is signalled, or the
 * program asks for it anyway.
 */
static void choose_scattering(struct qp *qp, uint32_t flags)
{
    if ((flags & MLX5_QP_FLAG_SCATTER_CQE) == 0 || qp->transport == TRANSPORT_UD) {
        return;
    }
    qp->scatter_receives = cq_payload_room(qp->receive_cq);
    if (qp->created.sq_sig_all != 0 || (flags & MLX5_QP_FLAG_ALLOW_SCATTER_CQE) != 0) {
        qp->scatter_results = cq_payload_room(qp->send_cq);
    }
}

int uverbs_create_qp(const struct command *command)
{
    const struct ib_uverbs_ex_create_qp *request = command->in;
    const struct mlx5_ib_create_qp *driver = command->driver_in;
    struct ib_uverbs_ex_create_qp_resp *response = command->out;
    struct qp_parts parts = {.user_index = driver->uidx, .dc_key = driver->access_key};

    if (!choose_transport(command->context->device, request->qp_type, driver->flags,
                          &parts.transport) ||
        request->create_flags != 0 || request->comp_mask != 0) {
        return EOPNOTSUPP;
    }
    if (!find_objects(command, &parts) ||
        (parts.transport != TRANSPORT_DCT && !find_rings(command, &parts))) {
        return EINVAL;
    }
    struct qp *qp = qp_new(&parts);
    if (qp == NULL) {
        return ENOMEM;
    }
    uint64_t bytes = qp_ring_bytes(&parts);
    int error = bytes > 0 ? object_pin(&qp->object, driver->buf_addr, bytes, false) : 0;
    if (error != 0) {
        object_destroy(qp);
        return error;
    }
    qp->created = *request;
    qp->events.user_handle = request->user_handle;
    choose_scattering(qp, driver->flags);
    response->base = (struct ib_uverbs_create_qp_resp){
        .qp_handle = qp->object.handle,
        .qpn = qp->transport == TRANSPORT_DCT ? 0 : qp->qpn, /* a DCT learns its number at RTR */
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
