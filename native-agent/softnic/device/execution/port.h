/* A device's port: its state, the addresses that lead to it, and the packets that it lets in. */
#ifndef SOFTNIC_PORT_H
#define SOFTNIC_PORT_H

#include "identity.h"
#include "memory/handles.h"

#include <infiniband/verbs.h>

enum {
    PORT_NUMBER = 1
};

/* Where a packet is going. */
struct address {
    uint16_t lid;
    uint8_t service_level;
    uint8_t source_gid_index;
    bool global;
    struct mac mac;
    struct gid gid;
};

/* What a packet's headers, and the wire that it came by, tell its receiver. */
struct route {
    struct address to;
    bool roce;
    uint8_t node;
    uint8_t device;
    uint8_t subnet;
    uint8_t leg; /* of a bond, from 1 */
    uint16_t lid;
    uint16_t pkey;
    struct mac mac;
    struct gid gid;
    enum gid_type gid_type;
    uint32_t path_mtu_bytes;
};

static inline const struct link *link_of(unsigned device)
{
    return &simulation.config.links[device];
}

static inline bool device_is_absent(unsigned device)
{
    return simulation.ledger->ports[device].switches[SWITCH_ABSENT];
}

/* Whether the port carries no traffic, whatever the state of its link. */
bool port_is_down(unsigned device);

static inline uint32_t port_mtu_bytes(unsigned device)
{
    return identity_mtu_bytes(&simulation.config, device);
}

static inline uint32_t mtu_bytes(enum ibv_mtu mtu)
{
    return 128U << mtu;
}

/* Counts a WQE towards the port-down fault. */
void port_count_wqe(struct context *context);

/* The kernel's checks of an address, and then its search for a RoCE peer's MAC. Both return 0 or
 * an errno. */
int address_check(unsigned device, const struct address *address);
int address_resolve(unsigned device, struct address *address);

/* The route of a packet from this port. The caller adds the path's MTU and the leg. */
struct route port_route(unsigned device, const struct address *to, unsigned pkey_index);

/* Whether a message of that length gets out of the one port, and into a queue pair of the other. */
bool port_sends(unsigned device, const struct route *route, uint32_t length);
bool port_receives(unsigned device, const struct route *route, uint32_t length,
                   unsigned pkey_index);

#endif
