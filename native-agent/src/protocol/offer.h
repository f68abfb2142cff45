/* A peer run holds its connection open for minutes, so offers are counted apart from other
 * connections. Each locks one byte of the agent's lock file, which the kernel frees however the
 * session ends. */
#pragma once

#include "protocol/channel.h"
#include "runs/peer_address.h"

enum {
    MAX_OFFERS = 200 /* 64 rails, on each of the three transports, and the trial jobs */
};

/*
 * Takes one of the MAX_OFFERS places, and holds it until this process exits. Returns false if all
 * are taken.
 */
bool offer_take_place(int locks);

/* How many places other processes hold. */
unsigned offer_count(int locks);

/* Waits for the client's `address` message, until `deadline_ns` or until the peer of `watched`
 * hangs up. One that cannot answer the `offer` message is MALFORMED, with the client's `problem`
 * set. Otherwise `address` is the caller's to release. */
enum reception offer_receive_address(struct channel *client, const json_t *offer,
                                     uint64_t deadline_ns, int watched, json_t **address);
