/* What one end of a peer run tells the other. It comes from another node, so it is checked like a
 * request. */
#pragma once

#include "base/fields.h"
#include "datapath/wqe.h"
#include "device/port.h"
#include "device/transport.h"

struct peer_address {
    enum transport_id transport;
    bool ethernet;
    uint16_t lid;
    union ibv_gid gid;
    uint32_t gid_type;
    uint16_t pkey; /* with its membership bit */
    enum ibv_mtu mtu;
    uint32_t queue;         /* the number of the queue pair or DC target under test */
    uint32_t meeting_queue; /* that of the meeting's queue pair */
    struct remote buffer;
    uint64_t nonce; /* decides every byte that this end sends */
};

json_t *peer_address_describe(const struct peer_address *address);
bool peer_address_parse(struct peer_address *address, const json_t *object,
                        struct request_error *error);

/*
 * The names of the fields that differ between two ends, among those that can keep them from
 * talking.
 */
json_t *peer_address_differences(const struct peer_address *ours,
                                 const struct peer_address *theirs);

/* Fails where UCX would not try to connect the two. Both ends come to the same answer. */
bool peer_address_is_reachable(const struct peer_address *ours, const struct peer_address *theirs,
                               struct outcome *outcome);
