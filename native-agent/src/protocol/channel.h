/* JSON objects, one a line, over a socket. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    PROTOCOL_VERSION = 2,
    CLIENT_LINE_BYTES = 7 << 20, /* fits a job's ucx.conf with every byte escaped */
    NO_DESCRIPTOR = -1,
};

struct channel {
    int descriptor;
    char *buffer;
    size_t capacity;
    size_t used;
    char problem[320]; /* why the last line was malformed */
};

enum reception {
    RECEIVED,
    MALFORMED,
    CLOSED,
    TIMED_OUT,
    CANCELLED,
};

/* `line_bytes` does not count the newline. The descriptor stays the caller's. */
bool channel_open(struct channel *channel, int descriptor, size_t line_bytes);
void channel_close(struct channel *channel);

/* Waits for the next object until `deadline_ns`, or until the peer of `watched` hangs up. */
enum reception channel_receive(struct channel *channel, uint64_t deadline_ns, int watched,
                               json_t **message);

/* Sends and releases `message`. Returns false if the peer has gone, or has stopped reading. */
bool channel_send(int descriptor, json_t *message);

json_t *message_error(const char *code, const char *text);
bool message_is(const json_t *message, const char *type);
