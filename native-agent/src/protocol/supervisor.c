#include "protocol/supervisor.h"

#include "base/wait.h"
#include "protocol/channel.h"
#include "protocol/offer.h"
#include "protocol/process.h"
#include "protocol/worker.h"
#include "runs/run.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    WORKER_LINE_BYTES = 4 << 20
};

/* What the supervisor knows of its worker. */
struct watch {
    const struct request *request;
    struct channel *client; /* NULL on the command line */
    json_t *result;
    bool queued;  /* waiting for its device */
    bool offered; /* waiting for the other end's address */
    bool finished;
    uint64_t start_ns;
    struct outcome outcome; /* set only when the worker could not give its own */
};

static uint64_t deadline_ns(const struct watch *watch)
{
    return watch->start_ns + watch->request->timeout_ms * NS_PER_MS;
}

/* Gives the worker one address, and never reads another. The deadline then starts again, so that an
 * offer that is taken up late is not cut short while its other end goes on. */
static enum reception relay_address(struct watch *watch, const json_t *offer, int worker)
{
    json_t *address = NULL;
    enum reception reception =
        offer_receive_address(watch->client, offer, deadline_ns(watch), worker, &address);
    watch->offered = reception == TIMED_OUT || reception == MALFORMED;
    if (reception == RECEIVED) {
        watch->start_ns = clock_ns();
        channel_send(worker, json_pack("{ss so}", "type", "address", "address", address));
    }
    /*
     * CLOSED refers to the channel that was read, and CANCELLED to the one that was watched. Here
     * those were the client and the worker, the reverse of what the caller expects, so swap them.
     */
    if (reception == CLOSED || reception == CANCELLED) {
        return reception == CLOSED ? CANCELLED : CLOSED;
    }
    return reception;
}

/* Reads until the worker has ended, or must be ended. The deadline starts again once it has its
 * device, so that waiting for another run does not eat into this one. */
static enum reception follow(struct watch *watch, struct channel *worker, int client)
{
    for (;;) {
        json_t *message = NULL;
        enum reception reception = channel_receive(worker, deadline_ns(watch), client, &message);
        if (reception != RECEIVED) {
            return reception;
        }
        if (message_is(message, "selected")) {
            watch->queued = true;
            json_object_update(watch->result, json_object_get(message, "selection"));
        } else if (message_is(message, "started")) {
            watch->queued = false;
            watch->start_ns = clock_ns();
        } else if (message_is(message, "result")) {
            watch->finished = true;
            json_object_update(watch->result, json_object_get(message, "result"));
        } else if (client != NO_DESCRIPTOR && !channel_send(client, json_incref(message))) {
            reception = CANCELLED;
        } else if (message_is(message, "offer")) {
            reception = relay_address(watch, message, worker->descriptor);
        }
        json_decref(message);
        if (reception != RECEIVED) {
            return reception;
        }
    }
}

/* The signals that a process brings on itself. Any other was sent from outside. */
static const struct {
    int signal;
    const char *name;
} CRASHES[] = {{SIGBUS, "SIGBUS"}, {SIGSEGV, "SIGSEGV"}, {SIGILL, "SIGILL"},
               {SIGFPE, "SIGFPE"}, {SIGABRT, "SIGABRT"}, {SIGTRAP, "SIGTRAP"}};

static void judge_signal(struct watch *watch, int signal)
{
    for (size_t i = 0; i < COUNT_OF(CRASHES); i++) {
        if (CRASHES[i].signal == signal) {
            outcome_record(&watch->outcome, FINDING_WORKER_CRASHED, "The worker died of %s (%s).",
                           CRASHES[i].name, strsignal(signal));
            return;
        }
    }
    if (!watch->finished) {
        outcome_record(&watch->outcome, FINDING_WORKER_KILLED,
                       "The worker was ended from outside by signal %d (%s), which says nothing of "
                       "the device.",
                       signal, strsignal(signal));
    }
}

static void judge_end(struct watch *watch, enum reception end, pid_t worker)
{
    if (end != CLOSED) {
        kill(worker, SIGKILL);
    }
    int status = 0;
    bool ended = process_collect(worker, &status);
    if (end == TIMED_OUT) {
        outcome_record(&watch->outcome, FINDING_RUN_TIMEOUT,
                       watch->offered ? "The offer expired: no address came within %u ms."
                                      : "The worker had not finished after %u ms, and was ended.",
                       watch->request->timeout_ms);
    } else if (ended && WIFSIGNALED(status)) {
        judge_signal(watch, WTERMSIG(status));
    } else if (WEXITSTATUS(status) != 0 || !watch->finished) {
        outcome_record(&watch->outcome, FINDING_WORKER_CRASHED,
                       "The worker ended abnormally, with exit status %d.", WEXITSTATUS(status));
    }
}

static enum reception run_worker(struct watch *watch, int device_locks)
{
    int client = watch->client != NULL ? watch->client->descriptor : NO_DESCRIPTOR;
    int ends[2] = {NO_DESCRIPTOR, NO_DESCRIPTOR};
    struct channel channel = {0};
    pid_t worker = -1;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 &&
        channel_open(&channel, ends[0], WORKER_LINE_BYTES)) {
        worker = process_fork();
    }
    if (worker == 0) {
        close(ends[0]);
        close(client);
        worker_serve(watch->request, ends[1], device_locks);
        exit(EXIT_SUCCESS);
    }
    enum reception end = CLOSED;
    if (worker < 0) {
        outcome_record(&watch->outcome, FINDING_SETUP_FAILED, "Cannot start a worker: %s.",
                       strerror(errno));
    }
    close(ends[1]);
    if (worker > 0) {
        end = follow(watch, &channel, client);
        judge_end(watch, end, worker);
    }
    close(ends[0]);
    channel_close(&channel);
    return end;
}

static json_t *conclude(struct watch *watch, enum reception end)
{
    if (end == CANCELLED) {
        return NULL;
    }
    if (end == MALFORMED && watch->offered) {
        return message_error("bad_request", watch->client->problem);
    }
    if (end == TIMED_OUT && watch->queued) {
        char text[160];
        text_format(text, sizeof text, "Other runs have held %s for %u ms. Try again later.",
                    json_string_value(json_object_get(watch->result, "device")),
                    watch->request->timeout_ms);
        return message_error("busy", text);
    }
    /*
     * belfry-try reports a crash of its ranks as a result. If belfry-try itself crashes, that
     * proves nothing about UCX or the card.
     */
    if (watch->request->kind == REQUEST_JOB && watch->outcome.finding == FINDING_WORKER_CRASHED) {
        watch->outcome.finding = FINDING_NO_TRIAL_JOB;
    }
    bool is_run = watch->request->kind != REQUEST_INFO;
    if (!outcome_passed(&watch->outcome) && !is_run) {
        return message_error("worker_crashed", watch->outcome.reason);
    }
    if (!outcome_passed(&watch->outcome)) {
        outcome_describe(&watch->outcome, watch->result);
    }
    if (is_run) {
        describe_count(watch->result, "durationNs", clock_ns() - watch->start_ns);
    }
    return json_pack("{ss sO}", "type", "result", "result", watch->result);
}

json_t *supervise(const struct request *request, struct channel *client, int device_locks)
{
    struct watch watch = {
        .request = request,
        .client = client,
        .result = request->kind == REQUEST_INFO ? json_object() : run_result_begin(request),
        .start_ns = clock_ns(),
    };
    json_t *answer = conclude(&watch, run_worker(&watch, device_locks));
    json_decref(watch.result);
    return answer;
}
