#include "runs/meeting.h"

#include "base/wait.h"
#include "runs/pattern.h"
#include "runs/traffic.h"

#include <string.h>
#include <sys/param.h>
#include <time.h>

/*
 * Each repeat waits longer than the last, so that they do not use up the receives of an end that is
 * busy.
 */
#define FIRST_REPEAT_NS (2 * NS_PER_MS)
#define LONGEST_REPEAT_NS (200 * NS_PER_MS)

/*
 * The word that announces a stage. It depends on both ends' nonces, so a damaged datagram, or one
 * from an end that was given the wrong address, matches no stage.
 */
static uint64_t word_for(uint64_t seed, enum stage stage)
{
    seed += stage;
    return pattern_next(&seed);
}

static uint64_t seed_for(uint64_t senders_nonce, uint64_t receivers_nonce)
{
    return pattern_next(&senders_nonce) ^ receivers_nonce;
}

static uint8_t *slot_at(const struct meeting *meeting, uint64_t slot)
{
    return meeting->inbox + slot % ENDPOINT_RECEIVE_DEPTH * MEETING_SLOT_BYTES;
}

static bool post_receive(struct meeting *meeting, uint64_t slot, struct outcome *outcome)
{
    struct span buffer = region_span(meeting->region, slot_at(meeting, slot), MEETING_SLOT_BYTES);
    return endpoint_post_receive(&meeting->endpoint, buffer, slot, outcome);
}

bool meeting_open(struct meeting *meeting, struct device *device, const struct region *region,
                  uint8_t *inbox, struct outcome *outcome)
{
    *meeting = (struct meeting){.region = region};
    meeting->inbox = inbox;
    /* By plain doorbell, so that the meeting still works when the mode under test does not. */
    bool good = endpoint_bind(&meeting->endpoint, device, TRANSPORT_UD, PATH_VERBS,
                              (struct modes){MMIO_DB, COPY_GENERIC}, outcome);
    for (uint64_t slot = 0; good && slot < ENDPOINT_RECEIVE_DEPTH; slot++) {
        good = post_receive(meeting, slot, outcome);
    }
    return good;
}

bool meeting_connect(struct meeting *meeting, const struct peer_address *ours,
                     const struct peer_address *theirs, struct outcome *outcome)
{
    meeting->our_seed = seed_for(ours->nonce, theirs->nonce);
    meeting->their_seed = seed_for(theirs->nonce, ours->nonce);
    struct destination to = {port_route(&meeting->endpoint.device->port, theirs->lid, theirs->gid),
                             theirs->meeting_queue};
    meeting->connected = endpoint_connect(&meeting->endpoint, &to, outcome);
    return meeting->connected;
}

static bool say(struct meeting *meeting, enum stage stage, struct outcome *outcome)
{
    struct endpoint *endpoint = &meeting->endpoint;
    uint64_t word = word_for(meeting->our_seed, stage);
    uint64_t index = endpoint->queue.producer;
    expect_room(wqe_post_send_inline(&endpoint->queue, &word, sizeof word, WQE_SIGNALLED));
    meeting->connected = endpoint_await(endpoint, index, outcome);
    return meeting->connected;
}

static bool listen_to_them(struct meeting *meeting, struct outcome *outcome)
{
    struct arrival arrival;
    for (unsigned taken = 0;
         taken < ENDPOINT_RECEIVE_DEPTH && endpoint_poll_receive(&meeting->endpoint, &arrival);
         taken++) {
        if (!endpoint_check_arrival(&meeting->endpoint, &arrival, outcome)) {
            return false;
        }
        uint64_t word = 0;
        memcpy(&word, slot_at(meeting, arrival.id) + UD_HEADER_BYTES, sizeof word);
        for (enum stage stage = meeting->theirs; stage <= STAGE_FAILED; stage++) {
            if (word == word_for(meeting->their_seed, stage)) {
                meeting->theirs = stage;
                meeting->heard_sent |= stage == STAGE_SENT;
            }
        }
        if (!post_receive(meeting, arrival.id, outcome)) {
            return false;
        }
    }
    return true;
}

bool meeting_await(struct meeting *meeting, enum stage stage, uint32_t limit_ms,
                   struct outcome *outcome)
{
    struct wait wait = {.limit_ms = limit_ms};
    uint64_t repeat_ns = FIRST_REPEAT_NS;
    uint64_t due_ns = 0;
    do {
        if (!listen_to_them(meeting, outcome)) {
            return false;
        }
        /*
         * Send once more after hearing the other end, which may have missed all the earlier
         * datagrams.
         */
        if (meeting->theirs >= stage) {
            return say(meeting, stage, outcome);
        }
        if (wait.waited_ns >= due_ns) {
            if (!say(meeting, stage, outcome)) {
                return false;
            }
            due_ns = wait.waited_ns + repeat_ns;
            repeat_ns = MIN(2 * repeat_ns, LONGEST_REPEAT_NS);
        }
        /* Sleep between polls: the wait can be a minute long, in dozens of workers at once. */
        nanosleep(&(struct timespec){.tv_nsec = FIRST_REPEAT_NS}, NULL);
    } while (wait_continue(&wait));
    return true;
}

void meeting_give_up(struct meeting *meeting)
{
    if (meeting->connected) {
        say(meeting, STAGE_FAILED, &(struct outcome){0});
    }
}

void meeting_close(struct meeting *meeting)
{
    endpoint_destroy(&meeting->endpoint);
}
