/* Sends batches of messages on one endpoint, and checks every byte of each. */
#pragma once

#include "device/endpoint.h"

enum {
    TRAFFIC_BATCH = ENDPOINT_RECEIVE_DEPTH,
    /* The longest unsignalled run. It must fit the ring beside the WQE that last completed. */
    TRAFFIC_SIGNAL_INTERVAL = 16,
    UD_HEADER_BYTES = 40,     /* a UD receive begins with room for a global route header */
    TRAFFIC_GUARD_BYTES = 24, /* after each message, to catch one that lands too long */
    TRAFFIC_TARGET_MARGIN = UD_HEADER_BYTES + TRAFFIC_GUARD_BYTES,
};

enum operation {
    WRITE_INLINE,
    SEND_INLINE,
    WRITE,
    SEND,
    READ,
    DMA_COPY,
    MASKED_AND,
};

/* The operations' names, as error messages give them. */
extern const char *const OPERATION_WORDS[];

struct message {
    enum operation operation;
    uint32_t length;
};

/* The memory of a message. Its target needs TRAFFIC_TARGET_MARGIN bytes more than its length. */
struct place {
    const struct region *region;
    uint8_t *source;
    uint8_t *target;
    uint32_t pieces; /* of the scatter list that the local side is cut into */
};

/* What has been sent. traffic_add_tally fills in what the queue itself counts. */
struct tally {
    uint64_t posted;
    uint64_t blueflame_posts;
    uint64_t completed;
    uint64_t errors;
    uint64_t bytes_checked;
    uint64_t by_blocks[BLUEFLAME_BLOCKS + 1]; /* 1 to 4 blocks, then more */
    uint64_t pointer_posts;
    uint64_t split_by_ring_wrap;
    uint64_t index_wraps;
    uint64_t unsignalled;
    uint64_t masked_atomics;
    uint64_t scatter_lists;
    uint32_t largest_bytes; /* of the messages that arrived whole */
    bool memlock_limited;
    bool inline_sizes[WQE_MAX_INLINE_BYTES + 1];
};

struct traffic {
    struct endpoint endpoint;
    struct region buffers;
    struct outcome outcome;
    uint64_t sequence;
    struct tally tally;
    /* The last batch's times, from its first post to its last post and to its last completion. */
    uint64_t post_ns;
    uint64_t total_ns;
};

/* Whether or not this succeeds, `traffic` then needs traffic_close. */
bool traffic_open(struct traffic *traffic, struct device *device, enum transport_id transport,
                  enum path_id path, struct modes modes);
void traffic_close(struct traffic *traffic);

/* What a transport posts, its most typical operation first. Masked atomics are not listed. */
size_t traffic_operations(const struct traffic *traffic, const enum operation **operations);

bool operation_is_inline(enum operation operation);
bool operation_is_send(enum operation operation);
uint32_t traffic_longest(const struct traffic *traffic, enum operation operation);

/* Posts up to TRAFFIC_BATCH messages, asking for a completion on every `signal_interval`th and on
 * the last. Then waits for them and checks them. */
bool traffic_exchange(struct traffic *traffic, const struct message *messages, size_t count,
                      size_t signal_interval);

/* As traffic_exchange, for one message in the caller's own memory. */
bool traffic_exchange_at(struct traffic *traffic, struct message message, struct place place);

/* Adds what `traffic` has sent to `sum`. */
void traffic_add_tally(const struct traffic *traffic, struct tally *sum);
