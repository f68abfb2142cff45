/* The receiving side of sends, writes, reads and atomics. */
#include "execution/packet.h"

#include "execution/late_writes.h"
#include "execution/qp.h"

#include <string.h>

enum {
    GRH_BYTES = 40,
    PSN_MASK = 0xffffff,
    INVALID_REQUEST = MLX5_CQE_SYNDROME_REMOTE_INVAL_REQ_ERR,
    ACCESS_ERROR = MLX5_CQE_SYNDROME_REMOTE_ACCESS_ERR,
};

void packet_count(const struct packet *packet, unsigned device, bool transmitted)
{
    uint32_t packets = packet->length == 0 ? 1 : (packet->length - 1) / port_mtu_bytes(device) + 1;
    port_count(device, transmitted ? PORT_XMIT_BYTES : PORT_RCV_BYTES, packet->length);
    port_count(device, transmitted ? PORT_XMIT_PACKETS : PORT_RCV_PACKETS, packets);
}

static struct reply answer(uint8_t syndrome)
{
    return (struct reply){.kind = REPLY_ANSWER, .syndrome = syndrome};
}

/* A bad request breaks an RC connection at both ends. A DCT has other peers to serve. */
static struct reply refuse(struct qp *qp, uint8_t syndrome)
{
    port_count(qp_device(qp), PORT_RESP_ACCESS_ERRORS, syndrome == ACCESS_ERROR);
    if (qp->transport == TRANSPORT_RC) {
        event_publish(&qp->object, &qp->events,
                      syndrome == ACCESS_ERROR ? EVENT_ACCESS_ERROR : EVENT_INVALID_REQUEST,
                      qp->qpn);
        qp_fail(qp);
    }
    return answer(syndrome);
}

/* A connection answers by its own GID, so both ends must use one version of RoCE. */
static bool speaks_its_version(const struct qp *qp, const struct route *route)
{
    struct gid own;
    return !route->roce || route->gid_type == identity_gid(&simulation.config, qp_device(qp),
                                                           qp->peer.source_gid_index, &own);
}

/* No packet is ever lost, so sequence numbers that start equal stay equal. */
static bool is_connected_to_sender(const struct qp *qp, const struct packet *packet)
{
    const struct route *route = &packet->route;
    return qp->attributes.dest_qp_num == packet->source_qpn &&
           ((qp->attributes.rq_psn ^ packet->psn) & PSN_MASK) == 0 &&
           (route->roce ? memcmp(&qp->peer.mac, &route->mac, MAC_BYTES) == 0
                        : qp->peer.lid == route->lid);
}

static bool is_listening(const struct qp *qp, const struct packet *packet)
{
    if (qp == NULL || (qp->state != IBV_QPS_RTR && qp->state != IBV_QPS_RTS) ||
        !port_receives(qp_device(qp), &packet->route, packet->length, qp->attributes.pkey_index)) {
        return false;
    }
    switch (packet->transport) {
    case TRANSPORT_RC:
        return qp->transport == TRANSPORT_RC && is_connected_to_sender(qp, packet) &&
               speaks_its_version(qp, &packet->route);
    case TRANSPORT_UD:
        return qp->transport == TRANSPORT_UD && qp->attributes.qkey == packet->key;
    default:
        return qp->transport == TRANSPORT_DCT && speaks_its_version(qp, &packet->route);
    }
}

/* Every packet of a message but its last must be exactly as long as the receiver's path MTU. */
static bool is_cut_to_size(const struct qp *qp, const struct packet *packet)
{
    uint32_t own = qp_path_mtu_bytes(qp);
    uint32_t senders = packet->route.path_mtu_bytes;
    return qp->transport != TRANSPORT_RC || own == senders ||
           (packet->length <= own && packet->length <= senders);
}

static bool permits(const struct qp *qp, unsigned access)
{
    bool has_resources = access == IBV_ACCESS_REMOTE_WRITE || qp->transport == TRANSPORT_DCT ||
                         qp->attributes.max_dest_rd_atomic > 0;
    return has_resources && (qp->attributes.qp_access_flags & access) != 0;
}

/* The header that precedes a datagram. RoCE v2 over IPv4 has an IPv4 header in its second half. */
static void make_grh(const struct packet *packet, uint8_t grh[GRH_BYTES])
{
    enum {
        IPV4_AT = 20,
        IPV4_BYTES = 4,
        NEXT_IS_BTH = 0x1b,
        NEXT_IS_UDP = 17
    };
    memset(grh, 0, GRH_BYTES);
    if (packet->route.gid_type != GID_ROCE_V2 || !gid_is_ipv4(&packet->route.gid)) {
        grh[0] = 0x60;
        grh[6] = packet->route.gid_type == GID_ROCE_V2 ? NEXT_IS_UDP : NEXT_IS_BTH;
        memcpy(grh + 8, &packet->route.gid, GID_BYTES);
        memcpy(grh + 24, &packet->route.to.gid, GID_BYTES);
        return;
    }
    uint8_t *ip = grh + IPV4_AT;
    ip[0] = 0x45;
    ip[9] = NEXT_IS_UDP;
    memcpy(ip + 12, packet->route.gid.bytes + GID_BYTES - IPV4_BYTES, IPV4_BYTES);
    memcpy(ip + 16, packet->route.to.gid.bytes + GID_BYTES - IPV4_BYTES, IPV4_BYTES);
    uint32_t sum = 0;
    for (size_t i = 0; i < GRH_BYTES - IPV4_AT; i += 2) {
        sum += (uint32_t)(ip[i] << 8 | ip[i + 1]);
    }
    sum = ~((sum & 0xffff) + (sum >> 16));
    ip[10] = (uint8_t)(sum >> 8);
    ip[11] = (uint8_t)sum;
}

/* On RoCE, a CQE has the kind of the packet's network header in place of a service level. */
static uint32_t level_or_header(const struct route *route)
{
    enum {
        HEADER_GRH,
        HEADER_IPV6,
        HEADER_IPV4,
        WITH_UDP = 1 << 3
    };
    if (!route->roce) {
        return route->to.service_level & 0xfU;
    }
    if (route->gid_type != GID_ROCE_V2) {
        return HEADER_GRH;
    }
    return WITH_UDP | (gid_is_ipv4(&route->gid) ? HEADER_IPV4 : HEADER_IPV6);
}

static struct completion describe(const struct qp *qp, const struct packet *packet, uint16_t index)
{
    uint32_t grh_flag = !packet->route.to.global ? 0 : 2;
    uint8_t send_opcode = packet->has_immediate ? MLX5_CQE_RESP_SEND_IMM : MLX5_CQE_RESP_SEND;
    send_opcode = packet->invalidates ? MLX5_CQE_RESP_SEND_INV : send_opcode;
    return (struct completion){
        .opcode = packet->operation == OP_WRITE ? MLX5_CQE_RESP_WR_IMM : send_opcode,
        .solicited = packet->solicited,
        .wqe_index = index,
        .qpn = qp->qpn,
        .user_index = qp->user_index,
        .byte_count = packet->length + (qp->transport == TRANSPORT_UD ? GRH_BYTES : 0),
        .immediate = packet->has_immediate || packet->invalidates ? packet->immediate : 0,
        .source_lid = packet->route.lid,
        .flags_and_source_qpn =
            grh_flag << 28 | level_or_header(&packet->route) << 24 | packet->source_qpn,
    };
}

static uint8_t place_message(const struct qp *qp, const struct pd *pd,
                             const struct receive_wqe *wqe, const struct packet *packet,
                             const uint8_t *payload, struct completion *completion)
{
    if (completion->byte_count > segments_length(wqe->segments, wqe->segment_count)) {
        return MLX5_CQE_SYNDROME_LOCAL_LENGTH_ERR;
    }
    if (packet->length > 0 && packet->length <= qp->scatter_receives) {
        completion->payload = payload;
        return 0;
    }
    uint32_t header_bytes = completion->byte_count - packet->length;
    uint8_t syndrome = 0;
    if (header_bytes > 0 && packet->route.to.global) {
        uint8_t grh[GRH_BYTES];
        make_grh(packet, grh);
        syndrome = segments_scatter(pd, wqe->segments, wqe->segment_count, 0, grh, GRH_BYTES);
    }
    return syndrome != 0 ? syndrome
                         : segments_scatter(pd, wqe->segments, wqe->segment_count, header_bytes,
                                            payload, packet->length);
}

static struct reply consume_receive(struct qp *qp, const struct packet *packet,
                                    const uint8_t *payload)
{
    struct receive_queue *queue = qp->srq != NULL ? &qp->srq->queue : &qp->rq;
    struct receive_wqe wqe;
    if (!receive_take(queue, &wqe)) {
        port_count(qp_device(qp), PORT_OUT_OF_BUFFER, 1);
        return (struct reply){.kind = REPLY_NOT_READY, .rnr_timer = qp->attributes.min_rnr_timer};
    }
    if (qp->srq != NULL) {
        srq_check_limit(qp->srq);
    }
    struct completion completion = describe(qp, packet, wqe.index);
    if (packet->operation == OP_SEND) {
        completion.syndrome = place_message(qp, queue->pd, &wqe, packet, payload, &completion);
    }
    if (completion.syndrome == 0) {
        cq_push(qp->receive_cq, &completion);
        return answer(0);
    }
    completion.opcode = MLX5_CQE_RESP_ERR;
    cq_push(qp->receive_cq, &completion);
    port_count(qp_device(qp), PORT_RESP_ERRORS, 1);
    if (qp->transport != TRANSPORT_DCT) {
        qp_fail(qp);
    }
    return answer(completion.syndrome == MLX5_CQE_SYNDROME_LOCAL_LENGTH_ERR
                      ? INVALID_REQUEST
                      : MLX5_CQE_SYNDROME_REMOTE_OP_ERR);
}

static struct reply serve_send(struct qp *qp, const struct packet *packet, const uint8_t *payload)
{
    if (!packet->invalidates) {
        return consume_receive(qp, packet, payload);
    }
    struct key *key = key_find(qp->pd, be32toh(packet->immediate));
    if (key == NULL || !key->takes_remote_invalidation) {
        return refuse(qp, ACCESS_ERROR);
    }
    /* The receiver may see its CQE at once, and by then the key must be invalid. */
    bool was_free = key->free;
    key->free = true;
    struct reply reply = consume_receive(qp, packet, payload);
    key->free = was_free || (reply.kind == REPLY_ANSWER && reply.syndrome == 0);
    return reply;
}

static struct span target_of(const struct packet *packet)
{
    return (struct span){packet->address, packet->rkey, packet->length};
}

/*
 * How late the late-data fault makes a write. It applies only within one process, since only there
 * can the device's thread be woken to finish it.
 */
static uint64_t lateness_us(const struct qp *qp, const struct packet *packet)
{
    bool can_wait = packet->operation == OP_WRITE && !packet->has_immediate &&
                    qp_by_number(packet->source_qpn) != NULL;
    return can_wait ? faults_of(qp->object.context)->late_data_us : 0;
}

static struct reply serve_write(struct qp *qp, const struct packet *packet, const uint8_t *payload)
{
    port_count(qp_device(qp), PORT_RX_WRITES, 1);
    if (!permits(qp, IBV_ACCESS_REMOTE_WRITE)) {
        return refuse(qp, INVALID_REQUEST);
    }
    uint64_t delay_us = lateness_us(qp, packet);
    if (delay_us > 0 ? !late_write(qp->pd, target_of(packet), payload, delay_us)
                     : !memory_write(qp->pd, target_of(packet), IBV_ACCESS_REMOTE_WRITE, payload)) {
        return refuse(qp, ACCESS_ERROR);
    }
    return packet->has_immediate ? consume_receive(qp, packet, payload) : answer(0);
}

static struct reply serve_read(struct qp *qp, const struct packet *packet, uint8_t *payload)
{
    port_count(qp_device(qp), PORT_RX_READS, 1);
    if (!permits(qp, IBV_ACCESS_REMOTE_READ)) {
        return refuse(qp, INVALID_REQUEST);
    }
    return memory_read(qp->pd, target_of(packet), IBV_ACCESS_REMOTE_READ, payload)
               ? answer(0)
               : refuse(qp, ACCESS_ERROR);
}

static uint64_t apply_atomic(const struct packet *packet, uint64_t old)
{
    const struct operands *operands = &packet->operands;
    uint64_t mask = operands->value_mask;
    if (packet->operation == OP_FETCH_ADD || packet->operation == OP_MASKED_FETCH_ADD) {
        /* A field's top bit is left out of the sum, so that nothing carries past it. */
        return ((old & ~mask) + (operands->value & ~mask)) ^ ((old ^ operands->value) & mask);
    }
    bool equal = ((old ^ operands->compare) & operands->compare_mask) == 0;
    return equal ? (old & ~mask) | (operands->value & mask) : old;
}

/* Atomic against the device's other operations, and, as on a card, not against the CPU's. */
static struct reply serve_atomic(struct qp *qp, const struct packet *packet, uint8_t *payload)
{
    port_count(qp_device(qp), PORT_RX_ATOMICS, 1);
    bool sized = packet->length == sizeof(uint32_t) || packet->length == sizeof(uint64_t);
    if (!permits(qp, IBV_ACCESS_REMOTE_ATOMIC) || !sized ||
        !atomic_mode_allows(qp->atomic_mode, packet) || packet->address % packet->length != 0) {
        return refuse(qp, INVALID_REQUEST);
    }
    void *word = memory_locate(qp->pd, target_of(packet), IBV_ACCESS_REMOTE_ATOMIC);
    if (word == NULL) {
        return refuse(qp, ACCESS_ERROR);
    }
    uint64_t old = 0;
    memcpy(&old, word, packet->length);
    uint64_t updated = apply_atomic(packet, old);
    atomic_thread_fence(memory_order_release);
    if (updated != old) {
        memcpy(word, &updated, packet->length);
    }
    memcpy(payload, &old, packet->length);
    return answer(0);
}

/* An alias reaches only a key of the same card that was exported with the same secret. */
static struct reply serve_alias(const struct packet *packet, uint8_t *payload)
{
    const struct object *object = object_at(packet->rkey);
    const struct key *key = (const struct key *)object;
    if (object == NULL || object->kind != KIND_KEY || !key->exported ||
        packet->route.node != simulation.config.node ||
        packet->route.device != object->context->device ||
        memcmp(&key->secret, &packet->secret, sizeof key->secret) != 0) {
        return answer(ACCESS_ERROR);
    }
    struct span span = {packet->address, key->value, packet->length};
    bool done = packet->operation == OP_WRITE ? memory_write(key->pd, span, packet->access, payload)
                                              : memory_read(key->pd, span, packet->access, payload);
    return answer(done ? 0 : ACCESS_ERROR);
}

struct reply responder_run(const struct packet *packet, uint8_t *payload)
{
    if (packet->by_alias) {
        return serve_alias(packet, payload);
    }
    struct qp *qp = qp_by_number(packet->target_qpn);
    if (!is_listening(qp, packet)) {
        return (struct reply){.kind = REPLY_SILENCE};
    }
    if (qp->transport == TRANSPORT_DCT && packet->key != qp->dc_key) {
        return refuse(qp, ACCESS_ERROR);
    }
    if (!is_cut_to_size(qp, packet)) {
        return refuse(qp, INVALID_REQUEST);
    }
    if (lateness_us(qp, packet) == 0) {
        late_writes_land(true);
    }
    packet_count(packet, qp_device(qp), !packet_carries_payload(packet));
    switch (packet->operation) {
    case OP_SEND:
        return serve_send(qp, packet, payload);
    case OP_WRITE:
        return serve_write(qp, packet, payload);
    case OP_READ:
        return serve_read(qp, packet, payload);
    default:
        return serve_atomic(qp, packet, payload);
    }
}
