/* The probe: proves one transport in one pair of modes.
 *
 * Each doorbell also announces every WQE before it, so a lost one shows only when nothing follows
 * it. That is why each shape of WQE is first sent alone. */
#include "base/wait.h"
#include "runs/controls.h"
#include "runs/large.h"
#include "runs/latency.h"
#include "runs/mixture.h"
#include "runs/run.h"
#include "runs/threads.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    LATENCY_MESSAGE_BYTES = 8,
    QUICK_LATENCY_SAMPLES = 128,
    FULL_LATENCY_SAMPLES = 2048,
    MAX_SHAPES = 64,
};

struct probe {
    struct run *run;
    struct traffic traffic;
    struct tally other_queues;
    struct latency latency;
    unsigned threads;
    uint64_t total;
    uint64_t sent;
    /* The count and the timings of the mixed batches. */
    uint64_t timed;
    uint64_t post_ns;
    uint64_t total_ns;
};

static void advance(struct probe *probe, uint64_t messages)
{
    probe->sent += messages;
    probe->run->progress(probe->run, probe->sent, probe->total);
}

static bool send_alone(struct probe *probe, struct message message)
{
    bool good = traffic_exchange(&probe->traffic, &message, 1, 1);
    advance(probe, 1);
    return good;
}

/*
 * Lists messages that together give a WQE of every size, in blocks, that the transport can post. An
 * empty send is the only one-block WQE that has the whole address vector.
 */
static size_t list_shapes(const struct traffic *traffic, struct message shapes[MAX_SHAPES])
{
    static const uint32_t LENGTHS[] = {8, 60, 124, 172, 220};
    const enum operation *operations = NULL;
    size_t operation_count = traffic_operations(traffic, &operations);
    size_t count = 0;
    for (size_t i = 0; i < operation_count; i++) {
        enum operation operation = operations[i];
        uint32_t longest = traffic_longest(traffic, operation);
        size_t lengths = operation_is_inline(operation) ? COUNT_OF(LENGTHS) : 1;
        for (size_t j = 0; j < lengths && LENGTHS[j] < longest; j++) {
            shapes[count++] = (struct message){operation, LENGTHS[j]};
        }
        shapes[count++] = (struct message){operation, longest};
        if (operation == SEND) {
            shapes[count++] = (struct message){SEND, 0};
        }
    }
    /* A two-block masked AND on DC is the WQE on which a UCX test once hung. */
    for (uint32_t bytes = sizeof(uint32_t); bytes <= sizeof(uint64_t); bytes *= 2) {
        if (endpoint_masked_atomic_bytes(&traffic->endpoint) & bytes) {
            shapes[count++] = (struct message){MASKED_AND, bytes};
        }
    }
    return count;
}

static bool send_shapes(struct probe *probe, const struct message *shapes, size_t count)
{
    bool good = true;
    for (size_t i = 0; good && i < count && probe->sent < probe->total; i++) {
        good = send_alone(probe, shapes[i]);
    }
    return good;
}

/* UD has one path, but a job that turns DEVX off posts the whole address vector on it. */
static bool has_two_address_forms(const struct endpoint *endpoint)
{
    return endpoint->transport == TRANSPORT_UD && endpoint->queue.address_bytes == SEGMENT_BYTES;
}

static bool send_shapes_with_whole_address(struct probe *probe, const struct message *shapes,
                                           size_t count)
{
    struct send_queue *queue = &probe->traffic.endpoint.queue;
    struct mlx5_wqe_av compact = queue->address;
    struct mlx5_wqe_av whole = compact;
    whole.dqp_dct |= htobe32(MLX5_EXTENDED_UD_AV);
    send_queue_set_address(queue, &whole);
    bool good = send_shapes(probe, shapes, count);
    send_queue_set_address(queue, &compact);
    return good;
}

static bool send_large(struct probe *probe, size_t planned)
{
    size_t count = MIN(planned, probe->total - probe->sent);
    bool good = large_exchange(&probe->traffic, probe->run->request->coverage, count);
    if (count > 0) {
        advance(probe, count);
    }
    return good;
}

static bool sample_latency(struct probe *probe, size_t samples)
{
    const enum operation *operations = NULL;
    traffic_operations(&probe->traffic, &operations);
    while (probe->latency.count < samples && probe->sent < probe->total) {
        if (!send_alone(probe, (struct message){operations[0], LATENCY_MESSAGE_BYTES})) {
            return false;
        }
        latency_record(&probe->latency, probe->traffic.total_ns);
    }
    return true;
}

/* Every size of one operation in batches, which at their longest fill the ring. Inline sizes are
 * sent alone as well. */
static bool sweep(struct probe *probe, enum operation operation)
{
    uint32_t longest = traffic_longest(&probe->traffic, operation);
    for (uint32_t length = 1; length <= longest && operation_is_inline(operation); length++) {
        if (!send_alone(probe, (struct message){operation, length})) {
            return false;
        }
    }
    for (uint32_t length = longest; length > 0;) {
        struct message batch[TRAFFIC_BATCH];
        size_t count = 0;
        while (count < TRAFFIC_BATCH && length > 0) {
            batch[count++] = (struct message){operation, length--};
        }
        if (!traffic_exchange(&probe->traffic, batch, count, TRAFFIC_SIGNAL_INTERVAL)) {
            return false;
        }
        advance(probe, count);
    }
    return true;
}

static bool cover_fully(struct probe *probe)
{
    const enum operation *operations = NULL;
    size_t count = traffic_operations(&probe->traffic, &operations);
    for (size_t i = 0; i < count; i++) {
        if (!sweep(probe, operations[i])) {
            return false;
        }
    }
    probe->threads = threads_exchange(&probe->traffic, &probe->other_queues);
    advance(probe, threads_message_count(probe->traffic.endpoint.queue.routine.modes.mmio));
    return outcome_passed(&probe->traffic.outcome);
}

/* How many messages cover_fully sends. */
static uint64_t full_message_count(const struct traffic *traffic)
{
    const enum operation *operations = NULL;
    size_t count = traffic_operations(traffic, &operations);
    uint64_t messages = threads_message_count(traffic->endpoint.queue.routine.modes.mmio);
    for (size_t i = 0; i < count; i++) {
        uint64_t sizes = traffic_longest(traffic, operations[i]);
        messages += operation_is_inline(operations[i]) ? 2 * sizes : sizes;
    }
    return messages;
}

static void send_the_rest(struct probe *probe)
{
    struct mixture mixture = {0};
    while (probe->sent < probe->total) {
        uint64_t left = probe->total - probe->sent;
        size_t count = left < TRAFFIC_BATCH ? left : TRAFFIC_BATCH;
        if (!mixture_exchange(&mixture, &probe->traffic, count)) {
            return;
        }
        probe->timed += count;
        probe->post_ns += probe->traffic.post_ns;
        probe->total_ns += probe->traffic.total_ns;
        advance(probe, count);
    }
}

static void exercise(struct probe *probe)
{
    bool full = probe->run->request->coverage == COVERAGE_FULL;
    struct message shapes[MAX_SHAPES];
    size_t shape_count = list_shapes(&probe->traffic, shapes);
    size_t samples = full ? FULL_LATENCY_SAMPLES : QUICK_LATENCY_SAMPLES;
    size_t large_count = large_message_count(&probe->traffic, probe->run->request->coverage);
    bool two_forms = has_two_address_forms(&probe->traffic.endpoint);
    uint64_t least = full ? (two_forms ? 2 : 1) * shape_count + large_count + samples +
                                full_message_count(&probe->traffic) + TRAFFIC_BATCH
                          : 0;
    probe->total = probe->run->request->messages > least ? probe->run->request->messages : least;
    advance(probe, 0);
    if (send_shapes(probe, shapes, shape_count) &&
        (!two_forms || send_shapes_with_whole_address(probe, shapes, shape_count)) &&
        send_large(probe, large_count) && sample_latency(probe, samples) &&
        (!full || cover_fully(probe))) {
        send_the_rest(probe);
    }
}

static json_t *describe_coverage(const struct tally *tally, unsigned threads)
{
    static const char *const BLOCK_COUNTS[] = {"1", "2", "3", "4", "more"};
    json_t *blocks = json_object();
    for (size_t i = 0; i < COUNT_OF(BLOCK_COUNTS); i++) {
        describe_count(blocks, BLOCK_COUNTS[i], tally->by_blocks[i]);
    }
    uint64_t inline_sizes = 0;
    for (size_t i = 0; i < COUNT_OF(tally->inline_sizes); i++) {
        inline_sizes += tally->inline_sizes[i];
    }
    json_t *covered = json_pack("{so}", "blocks", blocks);
    describe_count(covered, "inlineSizes", inline_sizes);
    describe_count(covered, "pointerPosts", tally->pointer_posts);
    describe_count(covered, "splitByRingWrap", tally->split_by_ring_wrap);
    describe_count(covered, "indexWraps", tally->index_wraps);
    describe_count(covered, "unsignalled", tally->unsignalled);
    describe_count(covered, "maskedAtomics", tally->masked_atomics);
    describe_count(covered, "threads", threads);
    describe_count(covered, "largestBytes", tally->largest_bytes);
    describe_count(covered, "scatterLists", tally->scatter_lists);
    json_object_set_new(covered, "memlockLimited", json_boolean(tally->memlock_limited));
    return covered;
}

static void describe(struct probe *probe, json_t *result)
{
    struct tally tally = probe->other_queues;
    traffic_add_tally(&probe->traffic, &tally);
    describe_modes(result, probe->traffic.endpoint.queue.routine.modes);
    describe_count(result, "addressVectorBytes", probe->traffic.endpoint.queue.address_bytes);
    describe_count(result, "posted", tally.posted);
    describe_count(result, "completed", tally.completed);
    describe_count(result, "doorbells", tally.posted); /* every post rings, as in UCX */
    describe_count(result, "blueflamePosts", tally.blueflame_posts);
    describe_count(result, "errors", tally.errors);
    describe_count(result, "bytesChecked", tally.bytes_checked);
    if (probe->total_ns > 0) {
        describe_count(result, "postCostNs", probe->post_ns / probe->timed);
        describe_count(result, "messagesPerSecond", probe->timed * NS_PER_S / probe->total_ns);
    }
    json_object_set_new(result, "latency", latency_describe(&probe->latency));
    json_object_set_new(result, "covered", describe_coverage(&tally, probe->threads));
}

/* False when the queues could not be made. */
static bool attempt(struct probe *probe, struct run *run)
{
    memset(probe, 0, sizeof *probe);
    probe->run = run;
    probe->threads = 1;
    if (!traffic_open(&probe->traffic, run->device, run->request->transport, run->request->path,
                      run->request->modes)) {
        return false;
    }
    exercise(probe);
    return true;
}

void run_doorbell(struct run *run)
{
    struct probe *probe = run_allocate(&run->outcome, 1, sizeof *probe);
    if (probe == NULL) {
        return;
    }
    bool opened = attempt(probe, run);
    if (control_drops_masked_atomics(&probe->traffic.endpoint)) {
        traffic_close(&probe->traffic);
        opened = attempt(probe, run);
    }
    if (opened) {
        describe(probe, run->result);
    }
    outcome_merge(&run->outcome, &probe->traffic.outcome);
    traffic_close(&probe->traffic);
    free(probe);
}
