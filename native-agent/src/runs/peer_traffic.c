#include "runs/peer_traffic.h"

#include "base/wait.h"
#include "device/devx_states.h"
#include "runs/pattern.h"
#include "runs/traffic.h"

#include <string.h>

enum {
    LARGE_BYTES = 8195, /* three packets at the largest MTU */
    /* The wait for a message. It is short because the sender has already had its completion. */
    ARRIVAL_MS = 1000,
};

/* The inline ones make WQEs of each number of blocks that BlueFlame takes. The sends come first,
 * since UD has only those. A change here needs a
 * new PEER_VERSION. */
static const struct message MESSAGES[] = {
    {SEND_INLINE, 8},    {SEND_INLINE, 60},    {SEND_INLINE, 124}, {SEND_INLINE, 188},
    {SEND, LARGE_BYTES}, {WRITE_INLINE, 8},    {WRITE_INLINE, 60}, {WRITE_INLINE, 124},
    {WRITE_INLINE, 172}, {WRITE, LARGE_BYTES}, {READ, LARGE_BYTES}};

/* The buffer has a source for this end's messages, one for the other end's read, and then a target
 * for each message. */
enum {
    SOURCE_AT = 0,
    READABLE_AT = LARGE_BYTES,
    TARGETS_AT = 2 * LARGE_BYTES,
};

static size_t target_at(size_t number)
{
    size_t offset = TARGETS_AT;
    for (size_t i = 0; i < number; i++) {
        offset += MESSAGES[i].length + TRAFFIC_TARGET_MARGIN;
    }
    return offset;
}

size_t peer_traffic_bytes(void)
{
    return target_at(COUNT_OF(MESSAGES));
}

static bool is_datagram(const struct peer_traffic *traffic)
{
    return traffic->endpoint.transport == TRANSPORT_UD;
}

static bool is_carried(const struct peer_traffic *traffic, size_t number)
{
    return !is_datagram(traffic) || operation_is_send(MESSAGES[number].operation);
}

/* A datagram is at most one packet of its sender's MTU. */
static uint32_t length_of(size_t number, const struct peer_address *sender)
{
    uint32_t length = MESSAGES[number].length;
    uint32_t mtu = mtu_bytes(sender->mtu);
    return sender->transport == TRANSPORT_UD && mtu < length ? mtu : length;
}

bool peer_traffic_prepare(struct peer_traffic *traffic, struct outcome *outcome)
{
    uint8_t *bytes = traffic->region->bytes;
    memset(bytes, PATTERN_POISON, peer_traffic_bytes());
    for (size_t i = 0; i < COUNT_OF(MESSAGES); i++) {
        struct span target = region_span(traffic->region, bytes + target_at(i),
                                         MESSAGES[i].length + TRAFFIC_TARGET_MARGIN);
        if (MESSAGES[i].operation == READ) {
            pattern_fill(bytes + READABLE_AT, MESSAGES[i].length, traffic->ours.nonce + i);
        } else if (operation_is_send(MESSAGES[i].operation) &&
                   !endpoint_post_receive(&traffic->endpoint, target, i, outcome)) {
            return false;
        }
    }
    return true;
}

static bool post(struct peer_traffic *traffic, size_t number)
{
    struct send_queue *queue = &traffic->endpoint.queue;
    const struct region *region = traffic->region;
    uint32_t length = length_of(number, &traffic->ours);
    uint8_t *source = region->bytes + SOURCE_AT;
    pattern_fill(source, length, traffic->ours.nonce + number);
    struct remote remote = traffic->theirs.buffer;
    remote.address += MESSAGES[number].operation == READ ? READABLE_AT : target_at(number);
    switch (MESSAGES[number].operation) {
    case SEND_INLINE:
        return wqe_post_send_inline(queue, source, length, WQE_SIGNALLED);
    case SEND:
        return wqe_post_send(queue, region_span(region, source, length), WQE_SIGNALLED);
    case WRITE_INLINE:
        return wqe_post_write_inline(queue, source, length, remote, WQE_SIGNALLED);
    case WRITE:
        return wqe_post_write(queue, region_span(region, source, length), remote, WQE_SIGNALLED);
    default:
        return wqe_post_read(queue, remote,
                             region_span(region, region->bytes + target_at(number), length),
                             WQE_SIGNALLED);
    }
}

/* The guard after the message must still be poison. */
static bool expect_bytes(struct peer_traffic *traffic, size_t number, struct outcome *outcome)
{
    uint32_t length = length_of(number, &traffic->theirs);
    size_t guarded = (size_t)length + TRAFFIC_GUARD_BYTES;
    uint8_t expected[LARGE_BYTES + TRAFFIC_GUARD_BYTES];
    pattern_fill(expected, length, traffic->theirs.nonce + number);
    memset(expected + length, PATTERN_POISON, TRAFFIC_GUARD_BYTES);
    const uint8_t *found =
        traffic->region->bytes + target_at(number) + (is_datagram(traffic) ? UD_HEADER_BYTES : 0);
    wait_for_data(found, expected, guarded);
    size_t offset = pattern_first_difference(expected, found, guarded);
    if (offset < guarded) {
        return FAIL_ON(&traffic->endpoint, outcome, FINDING_PAYLOAD_MISMATCH,
                       "byte %zu of a %u-byte %s from the other end is 0x%02x and should be "
                       "0x%02x. Either end may have changed it.",
                       offset, length, OPERATION_WORDS[MESSAGES[number].operation], found[offset],
                       expected[offset]);
    }
    traffic->received++;
    traffic->bytes_checked += length;
    return true;
}

/*
 * Whether this error points to the other end or the fabric. A flush does, since a packet that RC
 * refuses also breaks the queue pair that refused it.
 */
static bool tells_of_the_other_end(uint8_t syndrome)
{
    switch (syndrome) {
    case MLX5_CQE_SYNDROME_WR_FLUSH_ERR:
    case MLX5_CQE_SYNDROME_BAD_RESP_ERR:
    case MLX5_CQE_SYNDROME_REMOTE_INVAL_REQ_ERR:
    case MLX5_CQE_SYNDROME_REMOTE_ACCESS_ERR:
    case MLX5_CQE_SYNDROME_REMOTE_OP_ERR:
    case MLX5_CQE_SYNDROME_TRANSPORT_RETRY_EXC_ERR:
    case MLX5_CQE_SYNDROME_RNR_RETRY_EXC_ERR:
    case MLX5_CQE_SYNDROME_REMOTE_ABORTED_ERR:
        return true;
    default:
        return false;
    }
}

/*
 * Repeats the last message, a read, through each leg of a bond. UCX spreads its connections over
 * all the legs, so one dead leg hangs a job even though a single queue may work.
 */
static bool try_each_leg(struct peer_traffic *traffic, struct outcome *outcome)
{
    struct endpoint *endpoint = &traffic->endpoint;
    unsigned legs =
        endpoint->transport == TRANSPORT_RC ? endpoint->device->capabilities.movable_legs : 0;
    for (unsigned leg = 1; leg <= legs; leg++) {
        uint64_t index = endpoint->queue.producer;
        struct outcome sent = {0};
        if (!devx_move_to_leg(endpoint, leg, &sent)) {
            return true; /* the kernel may forbid this command, which is no fault of the bond */
        }
        expect_room(post(traffic, COUNT_OF(MESSAGES) - 1));
        if (!endpoint_await(endpoint, index, &sent)) {
            return FAIL_ON(endpoint, outcome, FINDING_PEER_UNREACHABLE,
                           "nothing reaches the other end by leg %u of this port's bond.", leg);
        }
    }
    return true;
}

bool peer_traffic_send(struct peer_traffic *traffic, struct outcome *outcome)
{
    struct endpoint *endpoint = &traffic->endpoint;
    for (size_t i = 0; i < COUNT_OF(MESSAGES) && is_carried(traffic, i); i++) {
        uint64_t index = endpoint->queue.producer;
        expect_room(post(traffic, i));
        if (!endpoint_await(endpoint, index, outcome)) {
            if (outcome->finding == FINDING_COMPLETION_ERROR &&
                tells_of_the_other_end(endpoint->last_syndrome)) {
                outcome->finding = FINDING_PEER_UNREACHABLE;
            }
            return false;
        }
        traffic->sent++;
        if (MESSAGES[i].operation == READ && !expect_bytes(traffic, i, outcome)) {
            return false;
        }
    }
    return try_each_leg(traffic, outcome);
}

static bool await_send(struct peer_traffic *traffic, size_t number, struct outcome *outcome)
{
    struct endpoint *endpoint = &traffic->endpoint;
    uint32_t length = length_of(number, &traffic->theirs);
    struct arrival arrival;
    struct wait wait = {.limit_ms = ARRIVAL_MS};
    bool arrived = false;
    do {
        arrived = endpoint_poll_receive(endpoint, &arrival);
    } while (!arrived && wait_continue(&wait));
    if (arrived && !endpoint_check_arrival(endpoint, &arrival, outcome)) {
        return false;
    }
    /* No two sends are of one length, so any other length means that this one was dropped. */
    return (arrived && arrival.bytes == length + (is_datagram(traffic) ? UD_HEADER_BYTES : 0)) ||
           FAIL_ON(endpoint, outcome, FINDING_PEER_UNREACHABLE,
                   "the other end's send of %u bytes did not arrive.", length);
}

bool peer_traffic_check(struct peer_traffic *traffic, struct outcome *outcome)
{
    for (size_t i = 0; i < COUNT_OF(MESSAGES) && is_carried(traffic, i); i++) {
        enum operation operation = MESSAGES[i].operation;
        if ((operation_is_send(operation) && !await_send(traffic, i, outcome)) ||
            (operation != READ && !expect_bytes(traffic, i, outcome))) {
            return false;
        }
    }
    return true;
}
