/* UCC's offloaded all-to-all among ranks in loopback, with the caller's fences.
 *
 * One thread drives all the ranks, a phase at a time, which stands in for the barrier that tells a
 * rank that its peers' receive keys are ready. */
#include "base/wait.h"
#include "runs/pattern.h"
#include "runs/rank.h"

#include <stdlib.h>
#include <string.h>

enum {
    COMPLETION_MODE_BITS = 0x0c
};

struct job {
    struct run *run;
    struct step_flags flags;
    uint32_t rank_count;
    uint32_t iteration; /* also the number that have finished */
    struct rank ranks[MAX_RANKS];
    uint64_t umr_ns;
    uint64_t umr_wait_ns;
    uint64_t exchange_ns;
    uint64_t wait_on_data_ns;
    uint64_t bytes_checked;
};

/* No capability says whether a device can transpose, so this tries it on a queue that is then
 * thrown away. By doorbell, so that a bad BlueFlame copy cannot pass for a missing feature. */
static bool try_transpose(struct run *run)
{
    struct outcome outcome = {0};
    struct endpoint endpoint;
    struct region region = {0};
    if (endpoint_open(&endpoint, run->device, TRANSPORT_RC, PATH_VERBS,
                      (struct modes){MMIO_DB, COPY_GENERIC}, &outcome) &&
        region_create(&region, run->device, 2 * (size_t)BLOCK_BYTES, &outcome)) {
        expect_room(wqe_post_transpose(
            &endpoint.queue, (struct matrix){1, RANK_PROCESSES, RANK_PROCESSES},
            region_span(&region, region.bytes, BLOCK_BYTES),
            region_span(&region, region.bytes + BLOCK_BYTES, BLOCK_BYTES), WQE_SIGNALLED));
        endpoint_await_next(&endpoint, &outcome);
    }
    if (endpoint.last_syndrome == MLX5_CQE_SYNDROME_LOCAL_QP_OP_ERR) {
        outcome_record(&run->outcome, FINDING_SKIPPED,
                       "The all-to-all needs transpose, and %s rejects that WQE.",
                       run->device->name);
    }
    outcome_merge(&run->outcome, &outcome);
    endpoint_destroy(&endpoint);
    region_destroy(&region);
    return outcome_passed(&run->outcome);
}

static bool is_supported(struct run *run)
{
    const struct device *device = run->device;
    const struct {
        const char *name;
        enum answer answer;
    } needs[] = {
        {"DEVX", answer_of(device->capabilities.devx)},
        {"atomics", answer_of(device->attributes.orig_attr.atomic_cap != IBV_ATOMIC_NONE)},
        {"transpose", device->capabilities.transpose},
        {"wait-on-data", device->capabilities.wait_on_data},
    };
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        if (needs[i].answer == NO) {
            return SKIP(&run->outcome, "The all-to-all needs %s, which %s lacks.", needs[i].name,
                        device->name);
        }
    }
    return try_transpose(run);
}

static bool asks_for_completion(uint8_t flags)
{
    return (flags & COMPLETION_MODE_BITS) >= WQE_SIGNALLED;
}

/* Waits for the last WQE on a queue, passing over the completions of any before it. */
static bool await_last(struct job *job, struct endpoint *endpoint, uint64_t blocks,
                       const char *step, uint8_t flags)
{
    struct outcome outcome = {0};
    while (endpoint_await_next(endpoint, &outcome)) {
        if (endpoint->last_completed + blocks == endpoint->queue.producer) {
            return true;
        }
    }
    if (outcome.finding == FINDING_DOORBELL_LOST && !asks_for_completion(flags)) {
        return FAIL(&job->run->outcome, FINDING_COMPLETION_NOT_REQUESTED,
                    "The CPU waits for the %s, whose flags 0x%02x ask for no completion. None came "
                    "within %u ms, and none ever would.",
                    step, flags, job->run->device->wait_ms);
    }
    outcome_merge(&job->run->outcome, &outcome);
    return false;
}

static void fill_buffers(struct job *job)
{
    for (uint32_t i = 0; i < job->rank_count; i++) {
        struct rank *rank = &job->ranks[i];
        size_t bytes = rank->buffer_bytes * RANK_PROCESSES;
        pattern_fill(rank->buffers[SENDING], bytes, (uint64_t)job->iteration * MAX_RANKS + i);
        memset(rank->buffers[RECEIVING], PATTERN_POISON, bytes);
    }
}

static bool register_layouts(struct job *job)
{
    uint64_t start_ns = clock_ns();
    for (uint32_t i = 0; i < job->rank_count; i++) {
        rank_post_umr(&job->ranks[i], SENDING, job->iteration, job->flags.umr);
        rank_post_umr(&job->ranks[i], RECEIVING, job->iteration, job->flags.umr);
    }
    uint64_t posted_ns = clock_ns();
    for (uint32_t i = 0; i < job->rank_count; i++) {
        if (!await_last(job, &job->ranks[i].umr, UMR_BLOCKS, "UMR", job->flags.umr)) {
            return false;
        }
    }
    uint64_t end_ns = clock_ns();
    job->umr_ns += end_ns - start_ns;
    job->umr_wait_ns += end_ns - posted_ns;
    return true;
}

/* An indirect key's addresses start at 0. */
static void send_block(struct job *job, uint32_t from, uint32_t to, uint8_t fetch_add_flags)
{
    struct rank *rank = &job->ranks[from];
    const struct rank *peer = &job->ranks[to];
    struct send_queue *queue = &rank->rdma.queue;
    uint32_t bytes = (uint32_t)rank->block_bytes;
    struct matrix matrix = {bytes / (RANK_PROCESSES * RANK_PROCESSES), RANK_PROCESSES,
                            RANK_PROCESSES};
    struct span gathered = {(uint64_t)to * bytes, bytes, rank->keys[SENDING]->lkey};
    struct span staged = region_span(&rank->region, rank->transposed + (size_t)to * bytes, bytes);
    struct remote scattered = {(uint64_t)from * bytes, peer->keys[RECEIVING]->rkey};
    expect_room(wqe_post_transpose(queue, matrix, gathered, staged, job->flags.transpose));
    expect_room(wqe_post_write(queue, staged, scattered, job->flags.write));
    expect_room(wqe_post_atomic(queue, &(struct atomic){.kind = ATOMIC_FETCH_ADD, .value = 1},
                                region_remote(&peer->region, peer->arrivals),
                                region_span(&rank->region, rank->discarded, sizeof(uint64_t)),
                                fetch_add_flags));
}

/* Each rank starts with its next neighbour, so that no peer gets everyone's first block. */
static void exchange_blocks(struct job *job)
{
    uint64_t start_ns = clock_ns();
    for (uint32_t from = 0; from < job->rank_count; from++) {
        for (uint32_t step = 1; step <= job->rank_count; step++) {
            uint8_t frees_ring = step == job->rank_count ? WQE_SIGNALLED : 0;
            send_block(job, from, (from + step) % job->rank_count,
                       job->flags.fetch_add | frees_ring);
        }
    }
    job->exchange_ns += clock_ns() - start_ns;
}

/* A failed transpose or write makes a wait-on-data hang, so look for their error CQEs first. */
static void blame_exchange(struct job *job)
{
    for (uint32_t i = 0; i < job->rank_count; i++) {
        struct outcome symptom = job->run->outcome;
        job->run->outcome = (struct outcome){0};
        if (!await_last(job, &job->ranks[i].rdma, 1, "fetch-add", WQE_SIGNALLED)) {
            return;
        }
        job->run->outcome = symptom;
    }
}

static bool wait_on_data(struct job *job)
{
    uint64_t start_ns = clock_ns();
    uint64_t arrivals = (uint64_t)(job->iteration + 1) * job->rank_count;
    for (uint32_t i = 0; i < job->rank_count; i++) {
        struct rank *rank = &job->ranks[i];
        expect_room(wqe_post_wait_on_data(
            &rank->umr.queue, region_span(&rank->region, rank->arrivals, sizeof arrivals), arrivals,
            job->flags.wait_on_data));
    }
    for (uint32_t i = 0; i < job->rank_count; i++) {
        if (!await_last(job, &job->ranks[i].umr, 1, "wait-on-data", job->flags.wait_on_data)) {
            blame_exchange(job);
            return false;
        }
    }
    job->wait_on_data_ns += clock_ns() - start_ns;
    return true;
}

/* Element q of process p's receive buffer is element p of process q's send buffer. */
static bool check_result(struct job *job)
{
    size_t element_bytes = job->ranks[0].block_bytes / RANK_PROCESSES / RANK_PROCESSES;
    size_t processes = (size_t)job->rank_count * RANK_PROCESSES;
    for (size_t p = 0; p < processes; p++) {
        const struct rank *receiver = &job->ranks[p / RANK_PROCESSES];
        const uint8_t *received =
            rank_buffer(receiver, RECEIVING, p % RANK_PROCESSES, job->iteration);
        for (size_t q = 0; q < processes; q++) {
            const struct rank *sender = &job->ranks[q / RANK_PROCESSES];
            const uint8_t *sent = rank_buffer(sender, SENDING, q % RANK_PROCESSES, job->iteration);
            if (memcmp(received + q * element_bytes, sent + p * element_bytes, element_bytes) !=
                0) {
                return FAIL_ON(
                    &sender->rdma, &job->run->outcome, FINDING_BLOCK_MISMATCH,
                    "in iteration %u, the block from rank %zu to rank %zu was wrong when "
                    "wait-on-data completed. A fence may be missing: the write has flags "
                    "0x%02x and the fetch-add 0x%02x.",
                    job->iteration + 1, q / RANK_PROCESSES, p / RANK_PROCESSES, job->flags.write,
                    job->flags.fetch_add);
            }
        }
        job->bytes_checked += receiver->buffer_bytes;
    }
    return true;
}

static bool iterate(struct job *job)
{
    fill_buffers(job);
    if (!register_layouts(job)) {
        return false;
    }
    exchange_blocks(job);
    if (!wait_on_data(job) || !check_result(job)) {
        return false;
    }
    for (uint32_t i = 0; i < job->rank_count; i++) {
        if (!await_last(job, &job->ranks[i].rdma, 1, "fetch-add", WQE_SIGNALLED)) {
            return false;
        }
    }
    job->iteration++;
    return true;
}

static void describe(const struct job *job, json_t *result)
{
    uint64_t posted = 0;
    for (uint32_t i = 0; i < job->rank_count; i++) {
        posted += send_queue_posts(&job->ranks[i].umr.queue);
        posted += send_queue_posts(&job->ranks[i].rdma.queue);
    }
    describe_modes(result, job->ranks[0].rdma.queue.routine.modes);
    describe_count(result, "iterations", job->iteration);
    describe_count(result, "posted", posted);
    describe_count(result, "bytesChecked", job->bytes_checked);
    if (!outcome_passed(&job->run->outcome) || job->iteration == 0) {
        return;
    }
    uint64_t umr_ns = job->umr_ns / job->iteration;
    uint64_t exchange_ns = job->exchange_ns / job->iteration;
    uint64_t wait_on_data_ns = job->wait_on_data_ns / job->iteration;
    uint64_t total_ns = umr_ns + exchange_ns + wait_on_data_ns;
    uint64_t umr_wait_ns = job->umr_wait_ns / job->iteration;
    json_t *phases = json_object();
    describe_count(phases, "umrNs", umr_ns);
    describe_count(phases, "exchangeNs", exchange_ns);
    describe_count(phases, "waitOnDataNs", wait_on_data_ns);
    json_object_set_new(result, "phases", phases);
    describe_count(result, "totalNs", total_ns);
    describe_count(result, "umrWaitNs", umr_wait_ns);
    json_object_set_new(result, "umrWaitShare", json_real((double)umr_wait_ns / (double)total_ns));
}

void run_all_to_all(struct run *run)
{
    struct job *job = is_supported(run) ? run_allocate(&run->outcome, 1, sizeof *job) : NULL;
    if (job == NULL) {
        return;
    }
    job->run = run;
    job->flags = run->request->flags;
    job->rank_count = run->request->ranks;
    bool opened = true;
    for (uint32_t i = 0; i < job->rank_count && opened; i++) {
        opened = rank_open(&job->ranks[i], run);
    }
    if (opened) {
        while (job->iteration < run->request->iterations && iterate(job)) {
            run->progress(run, job->iteration, run->request->iterations);
        }
        describe(job, run->result);
    }
    for (uint32_t i = 0; i < job->rank_count; i++) {
        rank_close(&job->ranks[i]);
    }
    free(job);
}
