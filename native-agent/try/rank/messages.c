#include "rank/payload.h"
#include "rank/rank.h"
#include "rank/traffic.h"

#include <pthread.h>
#include <string.h>

enum {
    /* By default a send queue holds 256, the flow-control window 512 and a receive queue 4,095. */
    LONG_BURST = 4400,
    SHORT_BURST = 600,
    THREAD_ROUNDS = 3,
    ACTIVE_MESSAGE_ID = 7,
};

enum arrival {
    EXPECTED,   /* the receives are posted first */
    UNEXPECTED, /* the sends are */
};

struct sender {
    struct link *link;
    unsigned thread;
};

static void trade_tagged(struct sender sender, const struct payload *payload, enum arrival arrival)
{
    struct link *link = sender.link;
    enum tag_kind kind = sender.thread == 0 ? TAG_DATA : TAG_SECOND_THREAD;
    uint8_t *inbox = payload_inbox(payload, sender.thread);
    void *sends[MAX_MESSAGES] = {0};
    void *receives[MAX_MESSAGES] = {0};
    for (int half = 0; half < 2; half++) {
        for (unsigned i = 0; i < payload->count; i++) {
            const struct message *message = &payload->messages[i];
            if ((half == 0) == (arrival == EXPECTED)) {
                receives[i] = link_receive(link, kind, i, inbox + message->offset, message->length);
            } else {
                sends[i] =
                    link_send(link, kind, i, payload->source + message->offset, message->length);
            }
        }
        if (half == 0 && arrival == UNEXPECTED) {
            link_barrier(link);
        }
    }
    for (unsigned i = 0; i < payload->count; i++) {
        link_wait(link, sends[i], "ucp_tag_send_nbx");
        size_t length = link_wait_received(link, receives[i]);
        if (length != payload->messages[i].length) {
            rank_fail(FAULT_UCX, "a tagged message of %zu bytes arrived with %zu",
                      payload->messages[i].length, length);
        }
    }
    payload_check(payload, inbox, "a tagged message");
}

/* As MPI_Ssend: the send completes only when the other end has matched it. */
static void trade_synchronous(struct link *link)
{
    char sent[] = "a synchronous message";
    char found[sizeof sent] = {0};
    void *incoming = link_receive(link, TAG_DATA, 0, found, sizeof found);
    link_wait(
        link,
        ucp.tag_send_sync_nbx(link->ep, sent, sizeof sent, link_tag(TAG_DATA, 0), &NO_PARAMETERS),
        "ucp_tag_send_sync_nbx");
    link_wait_received(link, incoming);
    if (memcmp(found, sent, sizeof sent) != 0) {
        rank_fail(FAULT_UCX, "%s of %zu bytes arrived changed", sent, sizeof sent);
    }
}

void traffic_tags(struct link *link)
{
    struct payload all_sizes = payload_make(link->shape.thorough, 1);
    struct payload fewer_sizes = payload_make(false, 2);
    trade_tagged((struct sender){link, 0}, &all_sizes, EXPECTED);
    trade_tagged((struct sender){link, 0}, &fewer_sizes, UNEXPECTED);
    trade_synchronous(link);
    link_barrier(link);
}

struct active_inbox {
    struct link *link;
    struct payload payload;
    uint8_t *bytes;
    unsigned announced;
    void *fetches[MAX_MESSAGES]; /* of the messages that come by rendezvous */
};

/* UCX calls this for each active message. The header holds the message's number. */
static ucs_status take_active_message(void *argument, const void *header, size_t header_length,
                                      void *data, size_t length,
                                      const struct ucp_am_recv_param *param)
{
    struct active_inbox *inbox = argument;
    uint32_t number = UINT32_MAX;
    if (header_length == sizeof number) {
        memcpy(&number, header, sizeof number);
    }
    if (number >= inbox->payload.count || length != inbox->payload.messages[number].length) {
        rank_fail(FAULT_UCX, "an active message of %zu bytes arrived with a wrong header", length);
    }
    uint8_t *place = inbox->bytes + inbox->payload.messages[number].offset;
    inbox->announced++;
    report->progress++;
    if (param->recv_attr & UCP_AM_RECEIVED_BY_RENDEZVOUS) {
        inbox->fetches[number] =
            ucp.am_recv_data_nbx(inbox->link->worker, data, place, length, &NO_PARAMETERS);
        return UCS_INPROGRESS;
    }
    if (length > 0) {
        memcpy(place, data, length);
    }
    return UCS_OK;
}

void traffic_active_messages(struct link *link)
{
    static struct active_inbox inbox;
    static uint32_t numbers[MAX_MESSAGES];
    inbox = (struct active_inbox){.link = link, .payload = payload_make(link->shape.thorough, 3)};
    const struct payload *payload = &inbox.payload;
    inbox.bytes = payload_inbox(payload, 0);
    struct ucp_am_handler_param handler = {
        .field_mask = UCP_AM_HANDLER_ID | UCP_AM_HANDLER_FLAGS | UCP_AM_HANDLER_CALLBACK |
                      UCP_AM_HANDLER_ARGUMENT,
        .id = ACTIVE_MESSAGE_ID,
        .flags = UCP_AM_WHOLE_MESSAGE,
        .callback = take_active_message,
        .argument = &inbox,
    };
    link_require(ucp.worker_set_am_recv_handler(link->worker, &handler),
                 "ucp_worker_set_am_recv_handler");
    link_barrier(link);

    void *sends[MAX_MESSAGES] = {0};
    for (unsigned i = 0; i < payload->count; i++) {
        const struct message *message = &payload->messages[i];
        numbers[i] = i;
        sends[i] =
            ucp.am_send_nbx(link->ep, ACTIVE_MESSAGE_ID, &numbers[i], sizeof numbers[i],
                            payload->source + message->offset, message->length, &NO_PARAMETERS);
    }
    link->pass->messages += payload->count;
    for (unsigned i = 0; i < payload->count; i++) {
        link_wait(link, sends[i], "ucp_am_send_nbx");
    }
    for (unsigned idle = 0; inbox.announced < payload->count;) {
        link_progress(link, &idle);
    }
    for (unsigned i = 0; i < payload->count; i++) {
        link_wait(link, inbox.fetches[i], "ucp_am_recv_data_nbx");
    }
    payload_check(payload, inbox.bytes, "an active message");
    link_barrier(link);
}

/* The messages all have one tag, so this also checks MPI's rule that they arrive in order. */
static void send_burst(struct link *link, unsigned count)
{
    static uint64_t sent[LONG_BURST];
    static uint64_t found[LONG_BURST];
    static void *sends[LONG_BURST];
    static void *receives[LONG_BURST];
    for (unsigned i = 0; i < count; i++) {
        found[i] = 0;
        receives[i] = link_receive(link, TAG_DATA, 0, &found[i], sizeof found[i]);
    }
    for (unsigned i = 0; i < count; i++) {
        sent[i] = ~(uint64_t)i;
        sends[i] = link_send(link, TAG_DATA, 0, &sent[i], sizeof sent[i]);
    }
    for (unsigned i = 0; i < count; i++) {
        link_wait(link, sends[i], "ucp_tag_send_nbx");
        link_wait_received(link, receives[i]);
        if (found[i] != sent[i]) {
            rank_fail(FAULT_UCX, "message %u of a burst of %u arrived changed or out of order",
                      i + 1, count);
        }
    }
}

void traffic_bursts(struct link *link)
{
    send_burst(link, SHORT_BURST);
    link_barrier(link);
}

void traffic_long_burst(struct link *link)
{
    send_burst(link, LONG_BURST);
}

static void *send_as_thread(void *argument)
{
    const struct sender *sender = argument;
    for (unsigned round = 0; round < THREAD_ROUNDS; round++) {
        struct payload payload = payload_make(false, 16 + 2 * round + sender->thread);
        trade_tagged(*sender, &payload, EXPECTED);
    }
    return NULL;
}

void traffic_threads(struct link *link)
{
    struct sender first = {link, 0};
    struct sender second = {link, 1};
    if (!link->threaded) {
        send_as_thread(&first);
        send_as_thread(&second);
        return;
    }
    pthread_t thread;
    int error = pthread_create(&thread, NULL, send_as_thread, &second);
    if (error != 0) {
        rank_fail(FAULT_NO_RESOURCES, "it cannot start a thread: %s", strerror(error));
    }
    send_as_thread(&first);
    pthread_join(thread, NULL);
}
