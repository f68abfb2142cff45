/*
 * Queues made by libmlx5, as UCX makes those of UD, and all of them where it has no DEVX. Receives
 * go through libibverbs, so they check the agent's sends with code that is not the agent's.
 */
#include "device/devx_states.h"

#include <errno.h>

enum {
    SEND_DEPTH = 32, /* counted in WQEs of the longest kind, so the ring has 256 blocks */
    CONNECTED_OPERATIONS =
        IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_RDMA_WRITE | IBV_QP_EX_WITH_RDMA_READ,
};

/* The attributes that the kernel takes in each change of state. It refuses any other. */
enum {
    ON_PORT = IBV_QP_PKEY_INDEX | IBV_QP_PORT,
    ON_PATH = IBV_QP_AV | IBV_QP_PATH_MTU,
    RC_RECEIVER =
        IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
    RELIABLE_SENDER = IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
                      IBV_QP_MAX_QP_RD_ATOMIC,
};

static const struct {
    enum ibv_qp_type type;
    int to_init;
    int to_rtr;
    int to_rts;
} SENDERS[TRANSPORT_COUNT] = {
    [TRANSPORT_RC] = {IBV_QPT_RC, ON_PORT | IBV_QP_ACCESS_FLAGS, ON_PATH | RC_RECEIVER,
                      RELIABLE_SENDER},
    [TRANSPORT_DC] = {IBV_QPT_DRIVER, ON_PORT, ON_PATH, RELIABLE_SENDER},
    [TRANSPORT_UD] = {IBV_QPT_UD, ON_PORT | IBV_QP_QKEY, 0, IBV_QP_SQ_PSN},
    [TRANSPORT_GGA] = {IBV_QPT_RC, ON_PORT | IBV_QP_ACCESS_FLAGS, ON_PATH | RC_RECEIVER,
                       RELIABLE_SENDER},
};

/* Small results must land in their buffers: nothing here copies them out of a CQE. */
static struct mlx5dv_qp_init_attr without_scatter_to_cqe(void)
{
    return (struct mlx5dv_qp_init_attr){
        .comp_mask = MLX5DV_QP_INIT_ATTR_MASK_QP_CREATE_FLAGS,
        .create_flags = MLX5DV_QP_CREATE_DISABLE_SCATTER_TO_CQE,
    };
}

static bool create_sender(struct endpoint *endpoint, struct outcome *outcome)
{
    const struct device *device = endpoint->device;
    bool dc = endpoint->transport == TRANSPORT_DC;
    struct ibv_qp_init_attr_ex attributes = {
        .qp_type = SENDERS[endpoint->transport].type,
        .send_cq = endpoint->verbs.send_cq,
        .recv_cq = endpoint->verbs.receive_cq,
        .cap = {.max_send_wr = SEND_DEPTH,
                .max_send_sge = WQE_MAX_PIECES,
                .max_inline_data = WQE_MAX_INLINE_BYTES,
                .max_recv_wr = dc ? 0 : ENDPOINT_RECEIVE_DEPTH,
                .max_recv_sge = dc ? 0 : 1},
        .comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
        .pd = device->queue_domain,
        .send_ops_flags =
            endpoint->transport == TRANSPORT_UD ? IBV_QP_EX_WITH_SEND : CONNECTED_OPERATIONS,
    };
    struct mlx5dv_qp_init_attr vendor = without_scatter_to_cqe();
    if (dc) {
        vendor.comp_mask |= MLX5DV_QP_INIT_ATTR_MASK_DC;
        vendor.dc_init_attr.dc_type = MLX5DV_DCTYPE_DCI;
    }
    /* Asking for DMA copies makes libmlx5 turn memory-to-memory offload (MMO) on. */
    if (endpoint->transport == TRANSPORT_GGA) {
        vendor.comp_mask |= MLX5DV_QP_INIT_ATTR_MASK_SEND_OPS_FLAGS;
        vendor.send_ops_flags = MLX5DV_QP_EX_WITH_MEMCPY;
    }
    endpoint->verbs.qp = mlx5dv_create_qp(device->context, &attributes, &vendor);
    if (endpoint->verbs.qp == NULL && dc && (errno == EOPNOTSUPP || errno == EINVAL)) {
        return SKIP(outcome, "%s has no DC transport: it refuses to create an initiator.",
                    device->name);
    }
    return endpoint->verbs.qp != NULL || FAIL_CALL(device, outcome, "create a queue pair", errno);
}

static bool create_dc_target(struct endpoint *endpoint, struct outcome *outcome)
{
    const struct device *device = endpoint->device;
    struct verbs_queues *queues = &endpoint->verbs;
    struct ibv_srq_init_attr shared = {.attr = {.max_wr = ENDPOINT_RECEIVE_DEPTH, .max_sge = 1}};
    queues->shared_receives = ibv_create_srq(device->protection_domain, &shared);
    if (queues->shared_receives == NULL) {
        return FAIL_CALL(device, outcome, "create a shared receive queue", errno);
    }
    struct ibv_qp_init_attr_ex attributes = {
        .qp_type = IBV_QPT_DRIVER,
        .send_cq = queues->receive_cq,
        .recv_cq = queues->receive_cq,
        .srq = queues->shared_receives,
        .comp_mask = IBV_QP_INIT_ATTR_PD,
        .pd = device->protection_domain,
    };
    struct mlx5dv_qp_init_attr vendor = without_scatter_to_cqe();
    vendor.comp_mask |= MLX5DV_QP_INIT_ATTR_MASK_DC;
    vendor.dc_init_attr.dc_type = MLX5DV_DCTYPE_DCT;
    vendor.dc_init_attr.dct_access_key = DC_ACCESS_KEY;
    queues->dc_target = mlx5dv_create_qp(device->context, &attributes, &vendor);
    if (queues->dc_target == NULL && errno == EOPNOTSUPP) {
        return SKIP(outcome, "%s has no DC transport: it refuses to create a target, as on a bond.",
                    device->name);
    }
    return queues->dc_target != NULL || FAIL_CALL(device, outcome, "create a DC target", errno);
}

static bool verbs_create(struct endpoint *endpoint, struct outcome *outcome)
{
    const struct device *device = endpoint->device;
    struct verbs_queues *queues = &endpoint->verbs;
    queues->send_cq = ibv_create_cq(device->context, ENDPOINT_COMPLETION_DEPTH, NULL, NULL, 0);
    if (queues->send_cq != NULL) {
        queues->receive_cq = ibv_create_cq(device->context, ENDPOINT_RECEIVE_DEPTH, NULL, NULL, 0);
    }
    if (queues->receive_cq == NULL) {
        return FAIL_CALL(device, outcome, "create a completion queue", errno);
    }
    if (!create_sender(endpoint, outcome) ||
        (endpoint->transport == TRANSPORT_DC && !create_dc_target(endpoint, outcome))) {
        return false;
    }
    struct mlx5dv_cq cq_layout = {0};
    struct mlx5dv_obj objects = {
        .qp = {.in = queues->qp, .out = &endpoint->layout},
        .cq = {.in = queues->send_cq, .out = &cq_layout},
    };
    int error = mlx5dv_init_obj(&objects, MLX5DV_OBJ_QP | MLX5DV_OBJ_CQ);
    if (error != 0) {
        return FAIL_CALL(device, outcome, "read the layout of a queue", error);
    }
    completion_queue_init(&endpoint->completions, &cq_layout);
    endpoint->number = queues->qp->qp_num;
    return true;
}

/* Takes `qp` to `state`, setting the attributes in `mask`. */
static bool move(const struct endpoint *endpoint, struct ibv_qp *qp, enum ibv_qp_state state,
                 int mask, const struct destination *to, struct outcome *outcome)
{
    const struct device *device = endpoint->device;
    struct ibv_qp_attr attributes = {
        .qp_state = state,
        .port_num = device->port.number,
        .pkey_index = device->port.pkey_index,
        .qkey = UD_QKEY,
        .qp_access_flags = region_remote_access(device),
        .ah_attr = to->route,
        .path_mtu = device->port.path_mtu,
        .dest_qp_num = to->number,
        .max_dest_rd_atomic = endpoint_reads_in_flight(endpoint),
        .max_rd_atomic = endpoint_reads_in_flight(endpoint),
        .min_rnr_timer = RNR_TIMER_10_US,
        .timeout = ACK_TIMEOUT_67_MS,
        .retry_cnt = RETRIES,
        .rnr_retry = RNR_RETRIES,
    };
    int error = ibv_modify_qp(qp, &attributes, IBV_QP_STATE | mask);
    static const char *const ACTIONS[] = {
        [IBV_QPS_INIT] = "move a queue pair to INIT",
        [IBV_QPS_RTR] = "move a queue pair to RTR",
        [IBV_QPS_RTS] = "move a queue pair to RTS",
    };
    return error == 0 || FAIL_CALL(device, outcome, ACTIONS[state], error);
}

/* A DC initiator takes masked atomics only in an atomic mode that verbs cannot set. As UCX does
 * where it has DEVX, the agent then changes the states of libmlx5's queue pair by DEVX. */
static bool needs_devx_states(const struct endpoint *endpoint)
{
    return endpoint->transport == TRANSPORT_DC && endpoint_masked_atomic_bytes(endpoint) != 0;
}

static bool verbs_bind(struct endpoint *endpoint, struct outcome *outcome)
{
    const struct destination own = {.route = endpoint->device->port.own_address};
    struct ibv_qp *target = endpoint->verbs.dc_target;
    if (target != NULL &&
        !(move(endpoint, target, IBV_QPS_INIT, ON_PORT | IBV_QP_ACCESS_FLAGS, &own, outcome) &&
          move(endpoint, target, IBV_QPS_RTR, ON_PATH | IBV_QP_MIN_RNR_TIMER, &own, outcome))) {
        return false;
    }
    /* A DC target gets its number only on reaching RTR. */
    endpoint->target_number = target != NULL ? target->qp_num : endpoint->number;
    if (needs_devx_states(endpoint)) {
        endpoint->verbs.atomic_mode_refused = !devx_move_to_init(endpoint, outcome);
        return !endpoint->verbs.atomic_mode_refused;
    }
    return move(endpoint, endpoint->verbs.qp, IBV_QPS_INIT, SENDERS[endpoint->transport].to_init,
                &own, outcome);
}

static bool verbs_connect(struct endpoint *endpoint, const struct destination *to,
                          struct outcome *outcome)
{
    if (needs_devx_states(endpoint)) {
        endpoint->verbs.atomic_mode_refused = !devx_move_to_rts(endpoint, to, outcome);
        return !endpoint->verbs.atomic_mode_refused;
    }
    struct ibv_qp *qp = endpoint->verbs.qp;
    return move(endpoint, qp, IBV_QPS_RTR, SENDERS[endpoint->transport].to_rtr, to, outcome) &&
           move(endpoint, qp, IBV_QPS_RTS, SENDERS[endpoint->transport].to_rts, to, outcome);
}

static int verbs_post_receive(struct endpoint *endpoint, struct span buffer, uint64_t id)
{
    const struct verbs_queues *queues = &endpoint->verbs;
    struct ibv_sge piece = {.addr = buffer.address, .length = buffer.length, .lkey = buffer.key};
    struct ibv_recv_wr receive = {.wr_id = id, .sg_list = &piece, .num_sge = 1};
    struct ibv_recv_wr *refused = NULL;
    return queues->shared_receives != NULL
               ? ibv_post_srq_recv(queues->shared_receives, &receive, &refused)
               : ibv_post_recv(queues->qp, &receive, &refused);
}

static bool verbs_poll_receive(struct endpoint *endpoint, struct arrival *arrival)
{
    struct ibv_wc receive = {0};
    int count = ibv_poll_cq(endpoint->verbs.receive_cq, 1, &receive);
    *arrival = (struct arrival){receive.wr_id, receive.byte_len, NULL};
    if (count < 0) {
        arrival->error = "its CQE is unreadable";
    } else if (receive.status != IBV_WC_SUCCESS) {
        arrival->error = ibv_wc_status_str(receive.status);
    }
    return count != 0;
}

static void verbs_destroy(struct endpoint *endpoint)
{
    const struct verbs_queues *queues = &endpoint->verbs;
    if (queues->qp != NULL) {
        ibv_destroy_qp(queues->qp);
    }
    if (queues->dc_target != NULL) {
        ibv_destroy_qp(queues->dc_target);
    }
    if (queues->shared_receives != NULL) {
        ibv_destroy_srq(queues->shared_receives);
    }
    if (queues->receive_cq != NULL) {
        ibv_destroy_cq(queues->receive_cq);
    }
    if (queues->send_cq != NULL) {
        ibv_destroy_cq(queues->send_cq);
    }
}

const struct path VERBS_PATH = {verbs_create,       verbs_bind,         verbs_connect,
                                verbs_post_receive, verbs_poll_receive, verbs_destroy};
