/* The commands that change and read a queue pair's state, whether DEVX or verbs made it. */
#include "kernel/firmware/mailbox.h"

#include <string.h>

/* What a command would change. It takes effect only if every check passes. */
struct change {
    struct mailbox *mailbox;
    struct section qpc;
    struct section path;
    enum transport transport;
    struct ib_uverbs_modify_qp attributes;
    struct address peer;
    uint32_t atomic_mode;
    bool dma_enabled;
    uint8_t leg;
};

static const struct {
    enum field selector;
    enum field flag;
    uint32_t access;
} rights[] = {
    {QP_OPT_RRE, QPC_RRE, IBV_ACCESS_REMOTE_READ},
    {QP_OPT_RWE, QPC_RWE, IBV_ACCESS_REMOTE_WRITE},
    {QP_OPT_RAE, QPC_RAE, IBV_ACCESS_REMOTE_ATOMIC},
};

/* RST2INIT sets all of these. A later command sets those that its opt_param_mask selects. */
static void read_optional(struct change *change, bool all)
{
    struct section in = change->mailbox->in;
    struct ib_uverbs_modify_qp *attributes = &change->attributes;
    for (size_t i = 0; i < COUNT_OF(rights); i++) {
        if (all || is_set(in, rights[i].selector)) {
            attributes->qp_access_flags &= ~rights[i].access;
            attributes->qp_access_flags |= is_set(change->qpc, rights[i].flag) * rights[i].access;
        }
    }
    if (all || is_set(in, QP_OPT_RAE)) {
        change->atomic_mode = get(change->qpc, QPC_ATOMIC_MODE);
        require_atomic_mode(change->mailbox, change->atomic_mode);
    }
    if (all || is_set(in, QP_OPT_PKEY_INDEX)) {
        attributes->pkey_index = (uint16_t)get(change->path, ADS_PKEY_INDEX);
        attributes->port_num = all ? get(change->path, ADS_VHCA_PORT_NUM) : attributes->port_num;
        require_port(change->mailbox, attributes->port_num, attributes->pkey_index);
    }
    if (all || is_set(in, QP_OPT_Q_KEY)) {
        attributes->qkey = get(change->qpc, QPC_Q_KEY);
    }
    if (is_set(in, QP_OPT_LAG_TX_AFFINITY)) {
        change->leg = (uint8_t)get(change->qpc, QPC_LAG_TX_PORT_AFFINITY);
        require(change->mailbox,
                config_is_bonded(&simulation.config, change->mailbox->context->device) &&
                    change->leg <= BOND_LEGS,
                CHECK_PATH, "this card is no bond with a leg %u", change->leg);
    }
    if (is_set(in, QP_OPT_RNR_TIMEOUT)) {
        attributes->min_rnr_timer = (uint8_t)get(change->qpc, QPC_MIN_RNR_NAK);
    }
}

static uint8_t require_reads(struct change *change, enum field field)
{
    uint32_t reads = 1U << get(change->qpc, field);
    require(change->mailbox, reads <= MAX_READS_IN_FLIGHT, CHECK_SIZE,
            "%d reads can be in flight, not %u", MAX_READS_IN_FLIGHT, reads);
    return (uint8_t)reads;
}

/* INIT2INIT is how a queue pair is allowed DMA copies. */
static void read_extension(struct change *change)
{
    struct section in = change->mailbox->in;
    if (is_set(in, QP_QPC_EXT) && is_set(in, QP_OPT_MMO)) {
        require(change->mailbox, has(FEATURE_DMA_COPY), CHECK_FEATURE, "this card has no DMA copy");
        change->dma_enabled = is_set(in, QP_EXT_MMO);
    }
}

/* No kernel resolves this address, so on RoCE the program supplies the peer's MAC. */
static void read_receiving(struct change *change)
{
    bool roce = link_of(change->mailbox->context->device)->roce;
    struct ib_uverbs_modify_qp *attributes = &change->attributes;
    uint32_t log_message = get(change->qpc, QPC_LOG_MSG_MAX);
    attributes->path_mtu = (uint8_t)get(change->qpc, QPC_MTU);
    require_mtu(change->mailbox, attributes->path_mtu);
    require(change->mailbox, log_message > 0 && 1ULL << log_message <= MAX_MESSAGE_BYTES,
            CHECK_SIZE, "log_msg_max is %u, and must be from 1 to 30", log_message);
    change->peer.service_level = (uint8_t)get(change->path, roce ? ADS_ETH_PRIO : ADS_SL);
    if (change->transport != TRANSPORT_RC) {
        return;
    }
    attributes->dest_qp_num = get(change->qpc, QPC_REMOTE_QPN);
    attributes->rq_psn = get(change->qpc, QPC_NEXT_RCV_PSN);
    attributes->min_rnr_timer = (uint8_t)get(change->qpc, QPC_MIN_RNR_NAK);
    attributes->max_dest_rd_atomic = require_reads(change, QPC_LOG_RRA_MAX);
    change->peer.lid = (uint16_t)get(change->path, ADS_RLID);
    change->peer.global = roce || is_set(change->path, ADS_GRH);
    change->peer.source_gid_index = (uint8_t)get(change->path, ADS_SRC_ADDR_INDEX);
    memcpy(&change->peer.gid, section_of(change->path, ADS_RGID_RIP).bytes, GID_BYTES);
    memcpy(&change->peer.mac, section_of(change->path, ADS_RMAC).bytes, MAC_BYTES);
    require_port(change->mailbox, get(change->path, ADS_VHCA_PORT_NUM), attributes->pkey_index);
    require_address(change->mailbox, &change->peer);
}

static void read_sending(struct change *change)
{
    struct ib_uverbs_modify_qp *attributes = &change->attributes;
    attributes->sq_psn = get(change->qpc, QPC_NEXT_SEND_PSN);
    attributes->timeout = (uint8_t)get(change->path, ADS_ACK_TIMEOUT);
    attributes->retry_cnt = (uint8_t)get(change->qpc, QPC_RETRY_COUNT);
    attributes->rnr_retry = (uint8_t)get(change->qpc, QPC_RNR_RETRY);
    attributes->max_rd_atomic = require_reads(change, QPC_LOG_SRA_MAX);
}

static const struct transition {
    enum opcode opcode;
    enum ibv_qp_state from;
    enum ibv_qp_state to;
    void (*read)(struct change *);
} transitions[] = {
    {RST2INIT_QP, IBV_QPS_RESET, IBV_QPS_INIT, NULL},
    {INIT2INIT_QP, IBV_QPS_INIT, IBV_QPS_INIT, read_extension},
    {INIT2RTR_QP, IBV_QPS_INIT, IBV_QPS_RTR, read_receiving},
    {RTR2RTS_QP, IBV_QPS_RTR, IBV_QPS_RTS, read_sending},
    {RTS2RTS_QP, IBV_QPS_RTS, IBV_QPS_RTS, NULL},
};

void modify_qp(struct mailbox *mailbox)
{
    static const char *const names[] = {"RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR"};
    struct qp *qp = mailbox->object;
    uint32_t opcode = get(mailbox->in, OPCODE);
    if (opcode == TO_ERR_QP || opcode == TO_RST_QP) {
        qp_enter_state(qp, opcode == TO_ERR_QP ? IBV_QPS_ERR : IBV_QPS_RESET);
        return;
    }
    const struct transition *transition = transitions;
    while (transition->opcode != opcode) {
        transition++;
    }
    struct section qpc = section_of(mailbox->in, QPC);
    struct change change = {
        .mailbox = mailbox,
        .qpc = qpc,
        .path = section_of(qpc, QPC_PRIMARY_ADDRESS_PATH),
        .transport = qp->transport,
        .attributes = qp->attributes,
        .peer = qp->peer,
        .atomic_mode = qp->atomic_mode,
        .dma_enabled = qp->dma_enabled,
        .leg = qp->leg,
    };
    require(mailbox, qp->state == transition->from, CHECK_STATE,
            "QP 0x%x is in the state %s, not %s", qp->qpn, names[qp->state],
            names[transition->from]);
    read_optional(&change, opcode == RST2INIT_QP);
    if (transition->read != NULL) {
        transition->read(&change);
    }
    if (mailbox->error == 0) {
        qp->attributes = change.attributes;
        qp->peer = change.peer;
        qp->atomic_mode = change.atomic_mode;
        qp->dma_enabled = change.dma_enabled;
        qp->leg = change.leg;
        qp_enter_state(qp, transition->to);
    }
}

static void put_bytes(struct section section, enum field field, const void *bytes)
{
    struct section part = section_of(section, field);
    memcpy(part.bytes, bytes, part.size);
}

static void put_path(struct section path, const struct qp *qp)
{
    bool roce = link_of(qp_device(qp))->roce;
    put(path, ADS_PKEY_INDEX, qp->attributes.pkey_index);
    put(path, ADS_GRH, qp->peer.global && !roce);
    put(path, ADS_RLID, qp->peer.lid);
    put(path, ADS_ACK_TIMEOUT, qp->attributes.timeout);
    put(path, ADS_SRC_ADDR_INDEX, qp->peer.source_gid_index);
    put(path, roce ? ADS_ETH_PRIO : ADS_SL, qp->peer.service_level);
    put(path, ADS_VHCA_PORT_NUM, qp->attributes.port_num);
    put_bytes(path, ADS_RGID_RIP, &qp->peer.gid);
    put_bytes(path, ADS_RMAC, &qp->peer.mac);
}

void query_qp(struct mailbox *mailbox)
{
    static const unsigned services[TRANSPORTS] = {
        [TRANSPORT_RC] = SERVICE_RC, [TRANSPORT_UD] = SERVICE_UD, [TRANSPORT_DCI] = SERVICE_DCI};
    const struct qp *qp = mailbox->object;
    const struct ib_uverbs_modify_qp *attributes = &qp->attributes;
    struct section qpc = section_of(mailbox->out, QPC);
    put(qpc, QPC_STATE, qp->state); /* the states that occur have the numbers that verbs gives */
    put(qpc, QPC_ST, services[qp->transport]);
    put(qpc, QPC_PD, qp->pd->object.handle);
    put(qpc, QPC_MTU, attributes->path_mtu);
    put(qpc, QPC_NO_SQ, qp->sq.blocks == 0);
    put(qpc, QPC_LOG_SQ_SIZE, qp->sq.blocks > 0 ? (unsigned)__builtin_ctz(qp->sq.blocks) : 0);
    put(qpc, QPC_UAR_PAGE, qp->uar->object.handle);
    put(qpc, QPC_USER_INDEX, qp->user_index);
    put(qpc, QPC_REMOTE_QPN, attributes->dest_qp_num);
    put(qpc, QPC_RETRY_COUNT, attributes->retry_cnt);
    put(qpc, QPC_RNR_RETRY, attributes->rnr_retry);
    put(qpc, QPC_CQN_SND, qp->send_cq->object.handle);
    put(qpc, QPC_CQN_RCV, qp->receive_cq->object.handle);
    put(qpc, QPC_ATOMIC_MODE, qp->atomic_mode);
    put(qpc, QPC_MIN_RNR_NAK, attributes->min_rnr_timer);
    put(qpc, QPC_Q_KEY, attributes->qkey);
    put(qpc, QPC_HW_SQ_WQEBB_COUNTER, qp->sq.fetched);
    for (size_t i = 0; i < COUNT_OF(rights); i++) {
        put(qpc, rights[i].flag, (attributes->qp_access_flags & rights[i].access) != 0);
    }
    put_path(section_of(qpc, QPC_PRIMARY_ADDRESS_PATH), qp);
}
