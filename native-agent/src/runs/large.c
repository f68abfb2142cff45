#include "runs/large.h"

#include <assert.h>
#include <errno.h>
#include <sys/param.h>

enum {
    QUICK_LARGEST_BYTES = 64 << 10,
    FULL_LARGEST_BYTES = 4 << 20,
    FULL_SMALLEST_BYTES = 512,
    UCX_LARGEST_DMA_COPY_BYTES = 2 << 20,
    MAX_MESSAGES = 96,
    /*
     * Spare bytes in each buffer, for a misaligned start and for the guard bytes round a message.
     */
    MARGIN_BYTES = 2048,
    /* An awkward message is this much short of a power of two, and starts off any boundary. */
    AWKWARD_SHORTFALL = 5,
    AWKWARD_SOURCE_OFFSET = 1,
    AWKWARD_TARGET_OFFSET = 67,
};

struct plan {
    size_t count;
    struct {
        struct message message;
        bool awkward;
    } steps[MAX_MESSAGES];
};

static void add(struct plan *plan, enum operation operation, uint32_t length, bool awkward)
{
    assert(plan->count < MAX_MESSAGES);
    plan->steps[plan->count].message = (struct message){operation, length};
    plan->steps[plan->count++].awkward = awkward;
}

static uint32_t largest_bytes(const struct endpoint *endpoint, enum coverage coverage)
{
    uint32_t largest = coverage == COVERAGE_FULL ? FULL_LARGEST_BYTES : QUICK_LARGEST_BYTES;
    switch (endpoint->transport) {
    case TRANSPORT_UD:
        return mtu_bytes(endpoint->device->port.path_mtu);
    case TRANSPORT_GGA:
        return (uint32_t)MIN(MIN(largest, UCX_LARGEST_DMA_COPY_BYTES),
                             endpoint->device->capabilities.dma_copy_bytes);
    default:
        return largest;
    }
}

static struct plan make_plan(const struct traffic *traffic, enum coverage coverage)
{
    struct plan plan = {0};
    uint32_t mtu = mtu_bytes(traffic->endpoint.device->port.path_mtu);
    uint32_t largest = largest_bytes(&traffic->endpoint, coverage);
    const enum operation *operations = NULL;
    size_t count = traffic_operations(traffic, &operations);
    for (size_t i = 0; i < count; i++) {
        if (operation_is_inline(operations[i])) {
            continue;
        }
        /* A datagram cannot cross the MTU, so it stops just short of it. */
        add(&plan, operations[i], mtu < largest ? mtu + 1 : largest - 1, false);
        for (uint32_t length = FULL_SMALLEST_BYTES; coverage == COVERAGE_FULL && length <= largest;
             length *= 2) {
            add(&plan, operations[i], length - AWKWARD_SHORTFALL, true);
            if (length < largest) {
                add(&plan, operations[i], length, false);
            }
        }
        add(&plan, operations[i], largest, false);
    }
    return plan;
}

size_t large_message_count(const struct traffic *traffic, enum coverage coverage)
{
    return make_plan(traffic, coverage).count;
}

/* Registers a source and a target of `*capacity` bytes, halving that until the kernel agrees. */
static bool register_what_fits(struct traffic *traffic, struct region *region, uint32_t *capacity)
{
    for (; *capacity >= FULL_SMALLEST_BYTES; *capacity /= 2) {
        struct outcome outcome = {0};
        size_t bytes = 2 * ((size_t)*capacity + MARGIN_BYTES);
        if (region_create(region, traffic->endpoint.device, bytes, &outcome)) {
            return true;
        }
        region_destroy(region);
        if (outcome.finding != FINDING_MEMLOCK_LIMIT) {
            outcome_merge(&traffic->outcome, &outcome);
            return false;
        }
        traffic->tally.memlock_limited = true;
    }
    return FAIL_CALL(traffic->endpoint.device, &traffic->outcome,
                     "register memory for a large message", ENOMEM);
}

bool large_exchange(struct traffic *traffic, enum coverage coverage, size_t count)
{
    struct plan plan = make_plan(traffic, coverage);
    struct region region = {0};
    uint32_t capacity = MAX(largest_bytes(&traffic->endpoint, coverage), FULL_SMALLEST_BYTES);
    bool good = count == 0 || register_what_fits(traffic, &region, &capacity);
    for (size_t i = 0; good && i < count; i++) {
        struct message message = plan.steps[i].message;
        struct place place = {&region, region.bytes, region.bytes + region.size / 2, 1};
        message.length = MIN(message.length, capacity);
        if (plan.steps[i].awkward) {
            place.source += AWKWARD_SOURCE_OFFSET;
            place.target += AWKWARD_TARGET_OFFSET;
            place.pieces = message.operation == DMA_COPY ? 1 : WQE_MAX_PIECES;
        }
        good = traffic_exchange_at(traffic, message, place);
    }
    region_destroy(&region);
    return good;
}
