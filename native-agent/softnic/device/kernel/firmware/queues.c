/* The commands that make queues: CQ, RMP (a shared receive queue), QP and DCT. */
#include "kernel/firmware/mailbox.h"

/* The two codes of cs_res or cs_req: for up to 32 bytes in a CQE, and for up to 64. */
static const uint32_t receive_scatter_codes[2] = {0x1, 0x2};
static const uint32_t result_scatter_codes[2] = {0x11, 0x22};

static uint32_t require_scatter(struct mailbox *mailbox, uint32_t code, const uint32_t codes[2],
                                const struct cq *cq)
{
    uint32_t bytes = code == codes[1] ? MAX_SCATTER_TO_CQE : MAX_SCATTER_TO_CQE / 2;
    if (code == 0 || cq == NULL) {
        return 0;
    }
    require(mailbox, (code == codes[0] || code == codes[1]) && bytes <= cq_payload_room(cq),
            CHECK_SIZE, "the scatter code 0x%x does not suit CQEs of %u bytes", code, cq->stride);
    return bytes;
}

static uint32_t require_entries(struct mailbox *mailbox, const char *what, uint32_t log_entries,
                                uint32_t most)
{
    require(mailbox, 1ULL << log_entries <= most, CHECK_SIZE, "%s has %u entries at most, not 2^%u",
            what, most, log_entries);
    return 1U << log_entries;
}

void create_cq(struct mailbox *mailbox)
{
    struct section cqc = section_of(mailbox->in, CQC);
    uint32_t ring_umem = get(mailbox->in, CQ_UMEM_ID);
    uint32_t record_umem = get(cqc, CQC_DBR_UMEM_ID);
    struct cq_parts parts = {
        .stride = BLOCK_BYTES << get(cqc, CQC_CQE_SZ),
        .ignores_overrun = is_set(cqc, CQC_OI),
    };
    parts.entries = require_entries(mailbox, "a CQ", get(cqc, CQC_LOG_CQ_SIZE), MAX_CQ_ENTRIES + 1);
    require(mailbox, parts.stride <= 2 * BLOCK_BYTES, CHECK_SIZE, "a CQE has 64 or 128 bytes");
    require(mailbox, !is_set(cqc, CQC_CQE_COMP_EN) && (!is_set(cqc, CQC_CC) || parts.entries == 1),
            CHECK_FEATURE, "this card neither compresses nor collapses CQEs");
    require(mailbox, get(cqc, CQC_C_EQN) == COMPLETION_EQ, CHECK_OBJECT,
            "there is no event queue %u. Ask mlx5dv_devx_query_eqn", get(cqc, CQC_C_EQN));
    parts.uar = require_object(mailbox, KIND_UAR, get(cqc, CQC_UAR_PAGE));
    parts.ring = require_place(
        mailbox, (struct place){"CQ's ring", ring_umem, get64(mailbox->in, CQ_UMEM_OFFSET),
                                (uint64_t)parts.entries * parts.stride, BLOCK_BYTES, true});
    parts.record = require_record(mailbox, record_umem, get64(cqc, CQC_DBR_ADDR));
    if (mailbox->error == 0 &&
        created(mailbox, cq_new(mailbox->context, &parts), ring_umem, record_umem)) {
        put(mailbox->out, OBJECT_NUMBER, ((struct object *)mailbox->object)->handle);
    }
}

void query_cq(struct mailbox *mailbox)
{
    const struct cq *cq = mailbox->object;
    struct section cqc = section_of(mailbox->out, CQC);
    put(cqc, CQC_CQE_SZ, cq->stride > BLOCK_BYTES);
    put(cqc, CQC_OI, cq->ignores_overrun);
    put(cqc, CQC_LOG_CQ_SIZE, (unsigned)__builtin_ctz(cq->entries));
    put(cqc, CQC_UAR_PAGE, cq->uar->object.handle);
    put(cqc, CQC_C_EQN, COMPLETION_EQ);
    put(cqc, CQC_PRODUCER_COUNTER, cq->produced);
}

void create_rmp(struct mailbox *mailbox)
{
    enum {
        STATE_READY = 1,
        LINKED_LIST = 0,
        CYCLIC = 1
    };
    struct section wq = section_of(mailbox->in, WQ);
    uint32_t ring_umem = get(wq, WQ_UMEM_ID);
    uint32_t record_umem = get(wq, WQ_DBR_UMEM_ID);
    struct receive_queue queue = {
        .stride = 1U << get(wq, WQ_LOG_STRIDE),
        .linked = get(wq, WQ_TYPE) == LINKED_LIST,
    };
    queue.has_header = queue.linked || !is_set(mailbox->in, RMPC_BASIC_CYCLIC_RCV_WQE);
    require(mailbox, get(mailbox->in, RMPC_STATE) == STATE_READY, CHECK_STATE,
            "an RMP starts in the state RDY");
    require(mailbox, get(wq, WQ_TYPE) <= CYCLIC, CHECK_FEATURE, "this card has no striding queues");
    queue.entries = require_entries(mailbox, "an RMP", get(wq, WQ_LOG_SZ), MAX_WORK_REQUESTS);
    require(mailbox,
            queue.stride >= (1U + queue.has_header) * SEGMENT_BYTES &&
                queue.stride <= 1U << LOG_MAX_RECEIVE_BYTES,
            CHECK_SIZE, "a receive WQE cannot have %u bytes", queue.stride);
    queue.pd = require_object(mailbox, KIND_PD, get(wq, WQ_PD));
    queue.ring = require_place(
        mailbox, (struct place){"RMP's ring", ring_umem, get64(wq, WQ_UMEM_OFFSET),
                                (uint64_t)queue.entries * queue.stride, BLOCK_BYTES, false});
    queue.record = require_record(mailbox, record_umem, get64(wq, WQ_DBR_ADDR));
    if (mailbox->error == 0 && created(mailbox, srq_new(&queue), ring_umem, record_umem)) {
        put(mailbox->out, OBJECT_NUMBER, ((struct object *)mailbox->object)->handle);
    }
}

static enum transport require_transport(struct mailbox *mailbox, uint32_t service)
{
    if (service == SERVICE_DCI && has(FEATURE_DC)) {
        return TRANSPORT_DCI;
    }
    require(mailbox, service == SERVICE_RC || service == SERVICE_UD, CHECK_FEATURE,
            "this card has no transport 0x%x", service);
    return service == SERVICE_UD ? TRANSPORT_UD : TRANSPORT_RC;
}

static void read_receive_side(struct mailbox *mailbox, struct section qpc, struct qp_parts *parts)
{
    uint32_t type = get(qpc, QPC_RQ_TYPE);
    parts->receive_stride = SEGMENT_BYTES;
    if (type == RQ_SHARED) {
        parts->srq = require_object(mailbox, KIND_SRQ, get(qpc, QPC_SRQN_RMPN));
    } else if (type == RQ_OWN) {
        parts->receive_entries = 1U << get(qpc, QPC_LOG_RQ_SIZE);
        parts->receive_stride <<= get(qpc, QPC_LOG_RQ_STRIDE);
        require(mailbox,
                parts->receive_stride <= 1U << LOG_MAX_RECEIVE_BYTES &&
                    parts->receive_entries * parts->receive_stride >= BLOCK_BYTES,
                CHECK_SIZE, "a receive ring cannot be %u WQEs of %u bytes", parts->receive_entries,
                parts->receive_stride);
    } else {
        require(mailbox, type == RQ_NONE, CHECK_FEATURE, "this card has no rq_type %u", type);
    }
    /* A queue pair that receives nothing need name no CQ for it. */
    parts->receive_cq = type == RQ_NONE && !is_set(qpc, QPC_CQN_RCV)
                            ? parts->send_cq
                            : require_object(mailbox, KIND_CQ, get(qpc, QPC_CQN_RCV));
}

void create_qp(struct mailbox *mailbox)
{
    struct section qpc = section_of(mailbox->in, QPC);
    uint32_t ring_umem = get(mailbox->in, QP_UMEM_ID);
    uint32_t record_umem = get(qpc, QPC_DBR_UMEM_ID);
    struct qp_parts parts = {
        .user_index = get(qpc, QPC_USER_INDEX),
        .send_blocks = is_set(qpc, QPC_NO_SQ) ? 0 : 1U << get(qpc, QPC_LOG_SQ_SIZE),
    };
    parts.transport = require_transport(mailbox, get(qpc, QPC_ST));
    parts.pd = require_object(mailbox, KIND_PD, get(qpc, QPC_PD));
    parts.send_cq = require_object(mailbox, KIND_CQ, get(qpc, QPC_CQN_SND));
    parts.uar = require_object(mailbox, KIND_UAR, get(qpc, QPC_UAR_PAGE));
    read_receive_side(mailbox, qpc, &parts);
    require(mailbox, !is_set(qpc, QPC_SEND_DBR_MODE), CHECK_FEATURE,
            "this card needs a doorbell record");
    parts.rings = require_place(mailbox, (struct place){"queue pair's ring", ring_umem,
                                                        get64(mailbox->in, QP_UMEM_OFFSET),
                                                        qp_ring_bytes(&parts), BLOCK_BYTES, false});
    parts.records = require_record(mailbox, record_umem, get64(qpc, QPC_DBR_ADDR));
    uint32_t receives =
        require_scatter(mailbox, get(qpc, QPC_CS_RES), receive_scatter_codes, parts.receive_cq);
    uint32_t results =
        require_scatter(mailbox, get(qpc, QPC_CS_REQ), result_scatter_codes, parts.send_cq);
    if (mailbox->error == 0 && created(mailbox, qp_new(&parts), ring_umem, record_umem)) {
        struct qp *qp = mailbox->object;
        qp->scatter_receives = qp->transport != TRANSPORT_UD ? receives : 0;
        qp->scatter_results = results;
        put(mailbox->out, OBJECT_NUMBER, qp->qpn);
    }
}

void create_dct(struct mailbox *mailbox)
{
    struct section dctc = section_of(mailbox->in, DCTC);
    const struct address own = {
        .global = link_of(mailbox->context->device)->roce,
        .source_gid_index = (uint8_t)get(dctc, DCTC_MY_ADDR_INDEX),
    };
    struct qp_parts parts = {
        .transport = TRANSPORT_DCT,
        .user_index = get(dctc, DCTC_USER_INDEX),
        .dc_key = get64(dctc, DCTC_DC_ACCESS_KEY),
    };
    require(mailbox, card_has_dc_targets(mailbox->context->device), CHECK_FEATURE,
            "this card has no DC targets");
    parts.pd = require_object(mailbox, KIND_PD, get(dctc, DCTC_PD));
    parts.send_cq = parts.receive_cq = require_object(mailbox, KIND_CQ, get(dctc, DCTC_CQN));
    parts.srq = require_object(mailbox, KIND_SRQ, get(dctc, DCTC_SRQN));
    /* On a bond, the port is the member that the target prefers. */
    require_port(mailbox,
                 config_is_bonded(&simulation.config, mailbox->context->device)
                     ? PORT_NUMBER
                     : get(dctc, DCTC_PORT),
                 get(dctc, DCTC_PKEY_INDEX));
    require_mtu(mailbox, get(dctc, DCTC_MTU));
    require_address(mailbox, &own);
    require_atomic_mode(mailbox, get(dctc, DCTC_ATOMIC_MODE));
    uint32_t receives =
        require_scatter(mailbox, get(dctc, DCTC_CS_RES), receive_scatter_codes, parts.receive_cq);
    if (mailbox->error != 0 || !created(mailbox, qp_new(&parts), 0, 0)) {
        return;
    }
    struct qp *qp = mailbox->object;
    qp->peer = own;
    qp->scatter_receives = receives;
    qp->atomic_mode = get(dctc, DCTC_ATOMIC_MODE);
    qp->attributes = (struct ib_uverbs_modify_qp){
        .qp_access_flags = (is_set(dctc, DCTC_RRE) ? IBV_ACCESS_REMOTE_READ : 0) |
                           (is_set(dctc, DCTC_RWE) ? IBV_ACCESS_REMOTE_WRITE : 0) |
                           (is_set(dctc, DCTC_RAE) ? IBV_ACCESS_REMOTE_ATOMIC : 0),
        .port_num = PORT_NUMBER,
        .pkey_index = (uint16_t)get(dctc, DCTC_PKEY_INDEX),
        .path_mtu = (uint8_t)get(dctc, DCTC_MTU),
        .min_rnr_timer = (uint8_t)get(dctc, DCTC_MIN_RNR_NAK),
    };
    qp_enter_state(qp, IBV_QPS_RTR);
    put(mailbox->out, OBJECT_NUMBER, qp->qpn);
}

/* No message is ever half served, so a target is drained at once. */
void drain_dct(struct mailbox *mailbox)
{
    struct qp *qp = mailbox->object;
    if (require(mailbox, qp->state == IBV_QPS_RTR, CHECK_STATE, "the DCT is not active")) {
        qp->state = IBV_QPS_SQD;
        event_publish(&qp->object, &qp->events, EVENT_DCT_DRAINED, qp->qpn);
    }
}

void query_dct(struct mailbox *mailbox)
{
    enum {
        ACTIVE = 0,
        DRAINED = 2
    };
    const struct qp *qp = mailbox->object;
    struct section dctc = section_of(mailbox->out, DCTC);
    put(dctc, DCTC_STATE, qp->state == IBV_QPS_RTR ? ACTIVE : DRAINED);
    put(dctc, DCTC_CQN, qp->receive_cq->object.handle);
    put(dctc, DCTC_SRQN, qp->srq->object.handle);
    put(dctc, DCTC_PD, qp->pd->object.handle);
    put(dctc, DCTC_ATOMIC_MODE, qp->atomic_mode);
    put(dctc, DCTC_MTU, qp->attributes.path_mtu);
    put(dctc, DCTC_DC_ACCESS_KEY, qp->dc_key);
}
