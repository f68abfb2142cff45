#include "execution/requester.h"

#include "execution/fabric.h"
#include "execution/qp.h"

#include <string.h>

enum {
    BAD_WQE = MLX5_CQE_SYNDROME_LOCAL_QP_OP_ERR,
    TOO_LONG = MLX5_CQE_SYNDROME_LOCAL_LENGTH_ERR
};

/* A WQE as it is being parsed. Each parsing step returns a syndrome, or 0. */
struct request {
    struct packet packet;
    struct wqe_reader reader; /* ends up at the segments that receive a result */
};

static struct buffer payload;

void corrupt_if_asked(const struct qp *qp, const struct work *work, uint8_t *bytes, uint32_t length)
{
    const struct faults *faults = faults_of(qp->object.context);
    if (length > 0 && length >= faults->corrupt_min_bytes && length <= faults->corrupt_max_bytes) {
        uint64_t bit = draw(DECIDE_CORRUPTION, qp->ordinal, work->sequence) % (8ULL * length);
        bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
    }
}

static uint8_t take_addressing(const struct qp *qp, struct request *request)
{
    const uint32_t use_own_qkey = 1U << 31;
    struct packet *packet = &request->packet;
    struct destination to = {.address = qp->peer, .qpn = qp->attributes.dest_qp_num};
    if (qp->transport != TRANSPORT_RC &&
        !wqe_take_destination(&request->reader, qp->transport, &to)) {
        return BAD_WQE;
    }
    to.address.global |= link_of(qp_device(qp))->roce && to.extended;
    packet->target_qpn = to.qpn;
    packet->key = to.key;
    packet->route = port_route(qp_device(qp), &to.address, qp->attributes.pkey_index);
    packet->route.leg = qp->leg != 0 ? qp->leg : 1;
    packet->route.path_mtu_bytes = qp_path_mtu_bytes(qp);
    if (qp->transport == TRANSPORT_UD) {
        packet->key = (to.key & use_own_qkey) != 0 ? qp->attributes.qkey : to.key;
        return packet->operation == OP_SEND && !packet->invalidates ? 0 : BAD_WQE;
    }
    if (packet->operation != OP_SEND) {
        const struct mlx5_wqe_raddr_seg *remote = wqe_take(&request->reader, sizeof *remote);
        if (remote == NULL) {
            return BAD_WQE;
        }
        packet->address = be64toh(remote->raddr);
        packet->rkey = be32toh(remote->rkey);
    }
    return 0;
}

static uint8_t gather(const struct qp *qp, struct request *request)
{
    uint32_t limit =
        qp->transport == TRANSPORT_UD ? qp_path_mtu_bytes(qp) : (uint32_t)MAX_MESSAGE_BYTES;
    uint32_t *length = &request->packet.length;
    while (request->reader.next < request->reader.end) {
        const struct mlx5_wqe_data_seg *segment = (const void *)request->reader.next;
        uint32_t count = be32toh(segment->byte_count);
        bool is_inline = (count & MLX5_INLINE_SEG) != 0;
        uint32_t bytes = is_inline ? count & ~MLX5_INLINE_SEG : segment_span(segment).length;
        if (wqe_take(&request->reader, is_inline ? sizeof count + bytes : sizeof *segment) ==
            NULL) {
            return BAD_WQE;
        }
        if (bytes > limit - *length || !buffer_reserve(&payload, *length + bytes)) {
            return TOO_LONG;
        }
        if (is_inline) {
            memcpy(payload.bytes + *length, (const uint8_t *)segment + sizeof count, bytes);
        } else if (!memory_read(qp->pd, segment_span(segment), ACCESS_LOCAL_READ,
                                payload.bytes + *length)) {
            return MLX5_CQE_SYNDROME_LOCAL_PROT_ERR;
        }
        *length += bytes;
    }
    return 0;
}

static uint64_t operand_at(const uint8_t *fields, size_t size, size_t position)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++) {
        value = value << 8 | fields[position * size + i];
    }
    return value;
}

static uint8_t take_operands(const struct wqe *wqe, struct request *request)
{
    enum {
        MODIFIER_4_BYTES = 8
    };
    struct packet *packet = &request->packet;
    size_t size = wqe->header.modifier == MODIFIER_4_BYTES ? sizeof(uint32_t) : sizeof(uint64_t);
    size_t count = packet->operation == OP_MASKED_COMPARE_SWAP ? 4 : 2;
    const uint8_t *fields = wqe_take(&request->reader, count * size);
    if (fields == NULL) {
        return BAD_WQE;
    }
    uint64_t first = operand_at(fields, size, 0);
    uint64_t second = operand_at(fields, size, 1);
    packet->length = (uint32_t)size;
    if (packet->operation == OP_COMPARE_SWAP) {
        packet->operands = (struct operands){first, second, UINT64_MAX, UINT64_MAX};
    } else if (packet->operation == OP_MASKED_COMPARE_SWAP) {
        packet->operands = (struct operands){first, second, operand_at(fields, size, 2),
                                             operand_at(fields, size, 3)};
    } else {
        packet->operands.value = first;
        packet->operands.value_mask = packet->operation == OP_MASKED_FETCH_ADD ? second : 0;
    }
    return 0;
}

static size_t segments_left(const struct wqe_reader *reader)
{
    return (size_t)(reader->end - reader->next) / SEGMENT_BYTES;
}

static uint8_t measure_result(const struct wqe *wqe, struct request *request)
{
    struct packet *packet = &request->packet;
    uint8_t syndrome = packet->operation == OP_READ ? 0 : take_operands(wqe, request);
    if (syndrome != 0) {
        return syndrome;
    }
    uint64_t room =
        segments_length((const void *)request->reader.next, segments_left(&request->reader));
    if (room > MAX_MESSAGE_BYTES || (packet->operation != OP_READ && room != packet->length)) {
        return TOO_LONG;
    }
    packet->length = (uint32_t)room;
    return 0;
}

/*
 * Verbs cannot give a DC initiator an atomic mode, and it is not known whether a card then refuses
 * masked atomics.
 */
static bool may_request(const struct qp *qp, const struct packet *packet)
{
    bool masked =
        packet->operation == OP_MASKED_COMPARE_SWAP || packet->operation == OP_MASKED_FETCH_ADD;
    bool checked = qp->transport == TRANSPORT_DCI &&
                   (qp->object.by_devx || faults_of(qp->object.context)->dc_needs_atomic_mode);
    return !masked || !checked ||
           ((qp->attributes.qp_access_flags & IBV_ACCESS_REMOTE_ATOMIC) != 0 &&
            atomic_mode_allows(qp->atomic_mode, packet));
}

static uint8_t build(const struct qp *qp, const struct wqe *wqe, struct request *request)
{
    uint8_t opcode = wqe->header.opcode;
    *request = (struct request){
        .reader = wqe_read(wqe),
        .packet =
            {
                .operation = wqe->operation,
                .transport = qp->transport,
                .source_qpn = qp->qpn,
                .psn = qp->attributes.sq_psn,
                .has_immediate =
                    opcode == MLX5_OPCODE_SEND_IMM || opcode == MLX5_OPCODE_RDMA_WRITE_IMM,
                .invalidates = opcode == MLX5_OPCODE_SEND_INVAL,
                .immediate = wqe->control.imm,
                .solicited = (wqe->control.fm_ce_se & MLX5_WQE_CTRL_SOLICITED) != 0,
            },
    };
    uint8_t syndrome = take_addressing(qp, request);
    if (syndrome == 0) {
        syndrome = packet_carries_payload(&request->packet) ? gather(qp, request)
                                                            : measure_result(wqe, request);
    }
    if (syndrome == 0 && !may_request(qp, &request->packet)) {
        return BAD_WQE;
    }
    return syndrome == 0 && !buffer_reserve(&payload, request->packet.length) ? TOO_LONG : syndrome;
}

static struct reply transmit(const struct qp *qp, const struct packet *packet)
{
    return port_sends(qp_device(qp), &packet->route, packet->length)
               ? fabric_send(packet, payload.bytes)
               : (struct reply){.kind = REPLY_SILENCE};
}

/* InfiniBand's code for the time that a receiver asks a sender to wait. */
static uint64_t rnr_delay_ns(unsigned code)
{
    code = code == 0 ? 32 : code;
    uint64_t tens_of_us = code == 1 ? 1 : (2ULL + code % 2) << (code / 2 - 1);
    return tens_of_us * 10000;
}

/* Returns whether to try again. If not, sets the syndrome. */
static bool may_retry(const struct qp *qp, struct work *work, struct reply reply)
{
    enum {
        RNR_FOR_EVER = 7,
        SILENCE_POLL_NS = 1000000
    };
    const struct ib_uverbs_modify_qp *limits = &qp->attributes;
    uint64_t now = now_ns();
    if (reply.kind == REPLY_NOT_READY) {
        work->next_try_ns = now + rnr_delay_ns(reply.rnr_timer);
        if (limits->rnr_retry == RNR_FOR_EVER || work->rnr_tries++ < limits->rnr_retry) {
            return true;
        }
        port_count(qp_device(qp), PORT_RNR_RETRY_ERRORS, 1);
        work->outcome.syndrome = MLX5_CQE_SYNDROME_RNR_RETRY_EXC_ERR;
        return false;
    }
    uint64_t tries = limits->retry_cnt + 1U;
    work->first_try_ns = work->first_try_ns != 0 ? work->first_try_ns : now;
    work->next_try_ns = now + SILENCE_POLL_NS;
    if (limits->timeout == 0 || now - work->first_try_ns < (4096ULL << limits->timeout) * tries) {
        return true;
    }
    port_count(qp_device(qp), PORT_ACK_TIMEOUTS, tries);
    work->outcome.syndrome = MLX5_CQE_SYNDROME_TRANSPORT_RETRY_EXC_ERR;
    return false;
}

static void swap_bytes(uint8_t *bytes, size_t length)
{
    for (size_t i = 0; i < length / 2; i++) {
        uint8_t byte = bytes[i];
        bytes[i] = bytes[length - 1 - i];
        bytes[length - 1 - i] = byte;
    }
}

static void deliver_result(const struct qp *qp, struct work *work, const struct request *request)
{
    struct outcome *outcome = &work->outcome;
    uint32_t length = request->packet.length;
    outcome->in_cqe = wqe_is_signalled(&work->wqe) && length > 0 && length <= qp->scatter_results;
    if (request->packet.operation == OP_READ) {
        corrupt_if_asked(qp, work, payload.bytes, length);
    } else if (length == sizeof(uint32_t) || simulation.config.big_endian_atomics ||
               outcome->in_cqe) {
        /* UCX takes a result inside a CQE as big-endian, whatever the card does in memory. */
        swap_bytes(payload.bytes, length);
    }
    if (outcome->in_cqe) {
        memcpy(outcome->payload, payload.bytes, length);
    } else {
        outcome->syndrome =
            segments_scatter(qp->pd, (const void *)request->reader.next,
                             segments_left(&request->reader), 0, payload.bytes, length);
    }
}

bool requester_run(struct qp *qp, struct work *work)
{
    if (work->next_try_ns != 0 && now_ns() < work->next_try_ns) {
        return false;
    }
    struct request request;
    work->outcome.syndrome = build(qp, &work->wqe, &request);
    if (work->outcome.syndrome != 0) {
        return true;
    }
    bool outbound = packet_carries_payload(&request.packet);
    if (outbound) {
        corrupt_if_asked(qp, work, payload.bytes, request.packet.length);
    }
    struct reply reply = transmit(qp, &request.packet);
    if (qp->transport != TRANSPORT_UD) {
        if (reply.kind != REPLY_ANSWER) {
            return !may_retry(qp, work, reply);
        }
        work->outcome.syndrome = reply.syndrome;
    }
    work->outcome.byte_count = request.packet.length;
    if (work->outcome.syndrome == 0 && !outbound) {
        deliver_result(qp, work, &request);
    }
    packet_count(&request.packet, qp_device(qp), outbound);
    return true;
}
