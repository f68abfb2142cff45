#include "protocol/session.h"

#include "base/wait.h"
#include "protocol/channel.h"
#include "protocol/offer.h"
#include "protocol/supervisor.h"

#include <sys/socket.h>

enum {
    CLIENT_PATIENCE_S = 10
};

static PRINTF_LIKE(3) bool refuse(int client, const char *code, const char *format, ...)
{
    char text[384];
    va_list arguments;
    va_start(arguments, format);
    text_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    channel_send(client, message_error(code, text));
    return false;
}

static json_t *next_message(struct channel *channel)
{
    json_t *message = NULL;
    enum reception reception = channel_receive(channel, clock_ns() + CLIENT_PATIENCE_S * NS_PER_S,
                                               NO_DESCRIPTOR, &message);
    if (reception == MALFORMED) {
        refuse(channel->descriptor, "bad_request", "%s", channel->problem);
    } else if (reception == TIMED_OUT) {
        refuse(channel->descriptor, "bad_request", "No whole line came within %d s.",
               CLIENT_PATIENCE_S);
    }
    return message;
}

static bool shake_hands(struct channel *channel, pid_t agent)
{
    json_t *hello = next_message(channel);
    if (hello == NULL) {
        return false;
    }
    bool is_hello = message_is(hello, "hello");
    json_int_t protocol = json_integer_value(json_object_get(hello, "protocol"));
    json_decref(hello);
    if (!is_hello) {
        return refuse(channel->descriptor, "bad_request",
                      "The first line must be {\"type\":\"hello\",\"protocol\":%d}.",
                      PROTOCOL_VERSION);
    }
    if (protocol != PROTOCOL_VERSION) {
        return refuse(channel->descriptor, "protocol_mismatch",
                      "The client speaks protocol %" JSON_INTEGER_FORMAT
                      ", and belfry-agent %s speaks %d. Install both from one release.",
                      protocol, BELFRY_VERSION, PROTOCOL_VERSION);
    }
    return channel_send(channel->descriptor,
                        json_pack("{ss si ss si}", "type", "hello", "protocol", PROTOCOL_VERSION,
                                  "version", BELFRY_VERSION, "pid", (int)agent));
}

bool session_read_request(struct channel *client, pid_t agent, struct request *request)
{
    json_t *message = shake_hands(client, agent) ? next_message(client) : NULL;
    struct request_error error;
    bool good = message != NULL &&
                (request_parse(request, message, &error) ||
                 refuse(client->descriptor, "bad_request", "%s %s.", error.field, error.problem));
    json_decref(message);
    return good;
}

static bool has_room(int client, const struct request *request, int locks)
{
    return !request_makes_offer(request) || offer_take_place(locks) ||
           refuse(client, "busy",
                  "The agent already holds %d offers. Try again when one has ended.", MAX_OFFERS);
}

void session_serve(int client, pid_t agent, int device_locks)
{
    struct timeval patience = {.tv_sec = CLIENT_PATIENCE_S};
    setsockopt(client, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    struct channel channel;
    struct request request = {0};
    if (channel_open(&channel, client, CLIENT_LINE_BYTES) &&
        session_read_request(&channel, agent, &request) &&
        has_room(client, &request, device_locks)) {
        json_t *answer = supervise(&request, &channel, device_locks);
        if (answer != NULL) {
            channel_send(client, answer);
        }
    }
    request_release(&request);
    channel_close(&channel);
}
