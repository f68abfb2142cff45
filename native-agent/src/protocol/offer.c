#include "protocol/offer.h"

#include "runs/job.h"

#include <fcntl.h>

#define OWN_ADDRESS "The address is this offer's own. Give it the other end's."

static struct flock lock_on(off_t place)
{
    return (struct flock){.l_type = F_WRLCK, .l_start = place, .l_len = 1};
}

bool offer_take_place(int locks)
{
    for (off_t place = 0; place < MAX_OFFERS; place++) {
        struct flock lock = lock_on(place);
        if (fcntl(locks, F_SETLK, &lock) == 0) {
            return true;
        }
    }
    return false;
}

unsigned offer_count(int locks)
{
    unsigned count = 0;
    for (off_t place = 0; place < MAX_OFFERS; place++) {
        struct flock lock = lock_on(place);
        count += fcntl(locks, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    }
    return count;
}

static bool queue_answers(const json_t *ours, const json_t *theirs, char *problem, size_t size)
{
    struct peer_address address;
    struct request_error error;
    if (!peer_address_parse(&address, theirs, &error)) {
        text_format(problem, size, "The address's %s %s.", error.field, error.problem);
    } else if (!json_equal(json_object_get(ours, "transport"),
                           json_object_get(theirs, "transport"))) {
        text_format(problem, size, "The address is of %s, and this offer is of %s.",
                    TRANSPORT_NAMES[address.transport],
                    json_string_value(json_object_get(ours, "transport")));
    } else if (json_equal(json_object_get(ours, "nonce"), json_object_get(theirs, "nonce"))) {
        text_format(problem, size, OWN_ADDRESS);
    } else {
        return true;
    }
    return false;
}

static bool answers(const json_t *message, const json_t *offer, char *problem, size_t size)
{
    const json_t *ours = json_object_get(offer, "address");
    const json_t *theirs = json_object_get(message, "address");
    if (!message_is(message, "address") || !json_is_object(theirs)) {
        text_format(problem, size,
                    "The line after an offer must be {\"type\":\"address\",\"address\":{...}}.");
    } else if (!job_is_address(ours)) {
        return queue_answers(ours, theirs, problem, size);
    } else if (!job_is_address(theirs)) {
        text_format(problem, size, "The address is not that of a trial job.");
    } else if (json_equal(ours, theirs)) {
        text_format(problem, size, OWN_ADDRESS);
    } else {
        return true;
    }
    return false;
}

enum reception offer_receive_address(struct channel *client, const json_t *offer,
                                     uint64_t deadline_ns, int watched, json_t **address)
{
    json_t *message = NULL;
    enum reception reception = channel_receive(client, deadline_ns, watched, &message);
    if (reception == RECEIVED &&
        !answers(message, offer, client->problem, sizeof client->problem)) {
        reception = MALFORMED;
    }
    *address = reception == RECEIVED ? json_incref(json_object_get(message, "address")) : NULL;
    json_decref(message);
    return reception;
}
