#include "protocol/worker.h"

#include "base/wait.h"
#include "device/info.h"
#include "protocol/channel.h"
#include "protocol/offer.h"
#include "runs/run.h"

#include <errno.h>
#include <fcntl.h>

#define PROGRESS_INTERVAL_NS (100 * NS_PER_MS)

struct worker {
    struct run run; /* first, so that a run can be cast to its worker */
    int supervisor;
    uint64_t reported_ns;
};

static void report_progress(struct run *run, uint64_t done, uint64_t total)
{
    struct worker *worker = (struct worker *)run;
    uint64_t now_ns = clock_ns();
    if (now_ns - worker->reported_ns >= PROGRESS_INTERVAL_NS || done == total) {
        worker->reported_ns = now_ns;
        channel_send(worker->supervisor, json_pack("{ss sI sI}", "type", "progress", "done",
                                                   (json_int_t)done, "total", (json_int_t)total));
    }
}

/* The supervisor checks the address, and ends the worker when the offer expires. */
static bool trade_addresses(struct run *run, const struct peer_address *ours,
                            struct peer_address *theirs)
{
    const struct worker *worker = (struct worker *)run;
    struct channel channel;
    json_t *message = NULL;
    if (channel_open(&channel, worker->supervisor, CLIENT_LINE_BYTES) &&
        channel_send(worker->supervisor, json_pack("{ss so}", "type", "offer", "address",
                                                   peer_address_describe(ours)))) {
        while (channel_receive(&channel, clock_ns() + NS_PER_S, NO_DESCRIPTOR, &message) ==
               TIMED_OUT) {
        }
    }
    bool good =
        peer_address_parse(theirs, json_object_get(message, "address"), &(struct request_error){0});
    json_decref(message);
    channel_close(&channel);
    return good || FAIL(&run->outcome, FINDING_SETUP_FAILED, "The worker was given no address.");
}

/*
 * Waits until no other run is using the device. The lock is one byte of the lock file, chosen by
 * the device's name, so the kernel frees it however the worker ends.
 */
static void wait_for_turn(int device_locks, const char *name)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325); /* FNV-1a */
    for (const char *at = name; *at != '\0'; at++) {
        hash = (hash ^ (uint8_t)*at) * UINT64_C(0x100000001b3);
    }
    struct flock lock = {.l_type = F_WRLCK, .l_start = MAX_OFFERS + (off_t)(hash >> 2), .l_len = 1};
    while (fcntl(device_locks, F_SETLKW, &lock) != 0 && errno == EINTR) {
    }
}

static json_t *perform(const struct request *request, int supervisor, int device_locks)
{
    struct device device;
    struct worker worker = {
        .run = {request, &device, .result = json_object(), .progress = report_progress,
                .trade_addresses = trade_addresses},
        .supervisor = supervisor,
    };
    struct run *run = &worker.run;
    bool selected = device_select(&device, &request->selection, &run->outcome);
    device.wait_ms = request->wait_ms;
    channel_send(supervisor, json_pack("{ss so}", "type", "selected", "selection",
                                       run_describe_selection(&device)));
    /*
     * A peer run does not lock its device. If it did, two nodes could deadlock, each holding a
     * device that the other's run needs.
     */
    if (selected && device_locks != NO_DESCRIPTOR && request->kind != REQUEST_PEER) {
        wait_for_turn(device_locks, device.name);
    }
    channel_send(supervisor, json_pack("{ss}", "type", "started"));
    if (selected && device_create_domains(&device, &run->outcome)) {
        run_execute(run);
    }
    device_close(&device);
    outcome_describe(&run->outcome, run->result);
    return run->result;
}

/* The trial job locks no device: it must run beside other users of the card, as real jobs do. */
static json_t *start_job(const struct request *request, int supervisor)
{
    struct outcome outcome = {0};
    json_t *result = json_object();
    job_become(&request->job, request->timeout_ms, supervisor, &outcome);
    outcome_describe(&outcome, result);
    return result;
}

void worker_serve(const struct request *request, int supervisor, int device_locks)
{
    json_t *result = NULL;
    if (request->kind == REQUEST_INFO) {
        result = info_collect();
    } else if (request->kind == REQUEST_JOB) {
        result = start_job(request, supervisor);
    } else {
        result = perform(request, supervisor, device_locks);
    }
    channel_send(supervisor, json_pack("{ss so}", "type", "result", "result", result));
}
