/* The messages of a peer run. Each end sends all of them, and checks those of the other. */
#pragma once

#include "device/endpoint.h"
#include "runs/peer_address.h"

struct peer_traffic {
    struct endpoint endpoint;
    const struct region *region; /* it uses the first peer_traffic_bytes() */
    struct peer_address ours;
    struct peer_address theirs;
    uint64_t sent;
    uint64_t received;
    uint64_t bytes_checked;
};

size_t peer_traffic_bytes(void);

/* Fills what the other end will read, and posts a receive for each of its sends. */
bool peer_traffic_prepare(struct peer_traffic *traffic, struct outcome *outcome);

/* Posts each message alone, so that a lost doorbell shows, and checks what it has read. */
bool peer_traffic_send(struct peer_traffic *traffic, struct outcome *outcome);

/* Checks all that the other end sent. Call it only once that end has sent everything. */
bool peer_traffic_check(struct peer_traffic *traffic, struct outcome *outcome);
