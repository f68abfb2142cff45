#include "protocol/channel.h"

#include "base/text.h"
#include "base/wait.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool channel_open(struct channel *channel, int descriptor, size_t line_bytes)
{
    *channel = (struct channel){
        .descriptor = descriptor,
        .buffer = malloc(line_bytes + 1),
        .capacity = line_bytes + 1,
    };
    return channel->buffer != NULL;
}

void channel_close(struct channel *channel)
{
    free(channel->buffer);
    channel->buffer = NULL;
}

static enum reception take_line(struct channel *channel, size_t length, json_t **message)
{
    json_error_t error;
    *message = json_loadb(channel->buffer, length, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &error);
    channel->used -= length + 1;
    memmove(channel->buffer, channel->buffer + length + 1, channel->used);
    if (json_is_object(*message)) {
        return RECEIVED;
    }
    text_format(channel->problem, sizeof channel->problem, "The line is not a JSON object: %s.",
                *message == NULL ? error.text : "it is an array");
    json_decref(*message);
    *message = NULL;
    return MALFORMED;
}

/*
 * Reads more bytes into the buffer. RECEIVED does not mean that a whole line has come: the caller
 * must look.
 */
static enum reception read_more(struct channel *channel, uint64_t deadline_ns, int watched)
{
    uint64_t now_ns = clock_ns();
    uint64_t left_ms = deadline_ns > now_ns ? (deadline_ns - now_ns) / NS_PER_MS + 1 : 0;
    /* With no events asked for, a socket reports only a full close. A client that has merely shut
     * down its writing side still wants its answer. */
    struct pollfd sources[] = {{.fd = channel->descriptor, .events = POLLIN}, {.fd = watched}};
    int ready = poll(sources, COUNT_OF(sources), (int)left_ms);
    if (ready <= 0) {
        return ready < 0 && errno == EINTR ? RECEIVED : TIMED_OUT;
    }
    if (sources[1].revents != 0) {
        return CANCELLED;
    }
    ssize_t length = read(channel->descriptor, channel->buffer + channel->used,
                          channel->capacity - channel->used);
    if (length <= 0) {
        return length < 0 && errno == EINTR ? RECEIVED : CLOSED;
    }
    channel->used += (size_t)length;
    return RECEIVED;
}

enum reception channel_receive(struct channel *channel, uint64_t deadline_ns, int watched,
                               json_t **message)
{
    *message = NULL;
    for (;;) {
        const char *newline = memchr(channel->buffer, '\n', channel->used);
        if (newline != NULL) {
            return take_line(channel, (size_t)(newline - channel->buffer), message);
        }
        if (channel->used == channel->capacity) {
            text_format(channel->problem, sizeof channel->problem,
                        "The line is longer than %zu bytes.", channel->capacity - 1);
            return MALFORMED;
        }
        enum reception reception = read_more(channel, deadline_ns, watched);
        if (reception != RECEIVED) {
            return reception;
        }
    }
}

bool channel_send(int descriptor, json_t *message)
{
    char *line = json_dumps(message, JSON_COMPACT);
    json_decref(message);
    if (line == NULL) {
        return false;
    }
    size_t length = strlen(line);
    line[length++] = '\n';
    size_t sent = 0;
    while (sent < length) {
        ssize_t written = write(descriptor, line + sent, length - sent);
        if (written < 0 && errno != EINTR) {
            break;
        }
        sent += written > 0 ? (size_t)written : 0;
    }
    free(line);
    return sent == length;
}

json_t *message_error(const char *code, const char *text)
{
    return json_pack("{ss ss ss}", "type", "error", "code", code, "message", text);
}

bool message_is(const json_t *message, const char *type)
{
    const char *actual = json_string_value(json_object_get(message, "type"));
    return actual != NULL && strcmp(actual, type) == 0;
}
