/* Counts how often the NIC really takes a WQE from BlueFlame.
 *
 * Each NOP asks for a completion in the bytes written to the register, and not in the ring. The NIC
 * uses those bytes only if they arrive combined, and otherwise treats the write as a doorbell and
 * reads the ring. So each completion is one combined post. The kernel's self-test does the same,
 * and on a UD queue pair as here. */
#include "base/wait.h"
#include "device/cpu.h"
#include "runs/run.h"

enum {
    ROUND_POSTS = ENDPOINT_COMPLETION_DEPTH - 1
};

/* A NIC that is busy with the previous WQE may ignore BlueFlame data. */
#define PACE_NS (2 * NS_PER_US)

struct survey {
    struct run *run;
    uint64_t done;
    uint64_t total;
};

static void post_nop(struct endpoint *endpoint, uint8_t ring_flags)
{
    expect_room(wqe_post_nop(&endpoint->queue, ring_flags, WQE_SIGNALLED));
    for (uint64_t start_ns = clock_ns(); clock_ns() - start_ns < PACE_NS;) {
    }
}

/* A last NOP, which completes either way, marks the end of the round. */
static bool count_round(struct endpoint *endpoint, uint32_t posts, uint32_t *combined,
                        struct outcome *outcome)
{
    for (uint32_t i = 0; i < posts; i++) {
        post_nop(endpoint, 0);
    }
    uint64_t last = endpoint->queue.producer;
    post_nop(endpoint, WQE_SIGNALLED);
    while (endpoint_await_next(endpoint, outcome)) {
        if (endpoint->last_completed == last) {
            return true;
        }
        ++*combined;
    }
    return false;
}

/* Measures one pair of modes. Returns NULL on a failure, which is recorded in the outcome. */
static json_t *survey_row(struct survey *survey, struct modes modes)
{
    struct run *run = survey->run;
    uint32_t posts = run->request->messages;
    uint32_t combined = 0;
    struct endpoint endpoint;
    bool good =
        endpoint_open(&endpoint, run->device, TRANSPORT_UD, PATH_VERBS, modes, &run->outcome);
    if (good && endpoint.layout.bf.size != BLUEFLAME_BYTES) {
        good = SKIP(&run->outcome, "%s has no BlueFlame: its size is %u.", run->device->name,
                    endpoint.layout.bf.size);
    }
    for (uint32_t left = posts; good && left > 0;) {
        uint32_t round = left < ROUND_POSTS ? left : ROUND_POSTS;
        good = count_round(&endpoint, round, &combined, &run->outcome);
        left -= round;
        survey->done += round;
        run->progress(run, survey->done, survey->total);
    }
    endpoint_destroy(&endpoint);
    if (!good) {
        return NULL;
    }
    json_t *row = describe_modes(json_object(), modes);
    describe_count(row, "posts", posts);
    describe_count(row, "combined", combined);
    json_object_set_new(row, "share", json_real((double)combined / posts));
    if (modes.mmio == MMIO_DB && combined > 0) {
        outcome_record(&run->outcome, FINDING_CONTROL_FAILED,
                       "%s completed %u of %u NOPs that were rung by doorbell and asked for no "
                       "completion.",
                       run->device->name, combined, posts);
    }
    return row;
}

void run_write_combining(struct run *run)
{
    static const enum copy_mode COPIES[] = {COPY_GENERIC, COPY_ST64B};
    size_t copy_count = cpu_detect().ls64 ? 2 : 1;
    struct survey survey = {run, 0, (copy_count + 1) * run->request->messages};
    json_t *control = survey_row(&survey, (struct modes){MMIO_DB, COPY_GENERIC});
    json_t *copies = json_array();
    for (size_t i = 0; i < copy_count && outcome_passed(&run->outcome); i++) {
        /* bf_post_mt, for the flush after each post. */
        json_t *row = survey_row(&survey, (struct modes){MMIO_BF_POST_MT, COPIES[i]});
        if (row != NULL) {
            json_array_append_new(copies, row);
        }
    }
    describe_members(run->result, json_pack("{so? so}", "control", control, "copies", copies));
}
