#include "execution/port.h"

#include "execution/events.h"
#include "sysfs.h"

#include <errno.h>
#include <string.h>

bool port_is_down(unsigned device)
{
    return device_is_absent(device) ||
           ledger_link_state(simulation.ledger, &simulation.config, device).state !=
               PORT_STATE_ACTIVE;
}

void port_count_wqe(struct context *context)
{
    const struct allowance *wqes = &faults_of(context)->wqes_before_port_down;
    if (wqes->limited && wqes->amount > 0 &&
        tally_add(&simulation.ledger->ports[context->device].wqes, 1) == wqes->amount) {
        port_count(context->device, PORT_LINK_DOWNED, 1);
        sysfs_publish_links(simulation.root, &simulation.config, simulation.ledger,
                            context->device);
        async_event_raise(context, &(struct event_source){.user_handle = PORT_NUMBER},
                          IBV_EVENT_PORT_ERR);
    }
}

int address_check(unsigned device, const struct address *address)
{
    struct gid source;
    if (!address->global) {
        return link_of(device)->roce ? EINVAL : 0;
    }
    return identity_gid(&simulation.config, device, address->source_gid_index, &source) == GID_EMPTY
               ? ENODATA
               : 0;
}

static bool same_family(unsigned device, const struct address *address)
{
    struct gid source;
    identity_gid(&simulation.config, device, address->source_gid_index, &source);
    return gid_is_ipv4(&source) == gid_is_ipv4(&address->gid);
}

int address_resolve(unsigned device, struct address *address)
{
    static const struct mac router = {{0x02, 0x02, 0xc9, 0xff, 0xff, 0xff}};
    if (!link_of(device)->roce) {
        return 0;
    }
    if (!same_family(device, address)) {
        return EINVAL;
    }
    if (!identity_find_mac(&simulation.config, device, &address->gid, &address->mac)) {
        return ETIMEDOUT;
    }
    if (simulation.config.faults[device].loopback_routed && gid_is_ipv4(&address->gid) &&
        identity_has_gid(&simulation.config, device, &address->gid)) {
        address->mac = router;
    }
    return 0;
}

static bool is_for_router(unsigned device, const struct address *to)
{
    return config_is_routed(&simulation.config, device) && to->global &&
           to->source_gid_index == ROUTABLE_GID_INDEX && to->lid >= FIRST_FLOATING_LID;
}

/*
 * A packet for a floating LID is routed: it arrives in that LID's subnet, with the floating LID of
 * the sender's subnet as its source.
 */
struct route port_route(unsigned device, const struct address *to, unsigned pkey_index)
{
    const struct config *config = &simulation.config;
    struct route route = {
        .to = *to,
        .roce = link_of(device)->roce,
        .node = (uint8_t)config->node,
        .device = (uint8_t)device,
        .subnet = (uint8_t)link_of(device)->subnet,
        .lid = identity_lid(config, device),
        .pkey = link_of(device)->pkeys[pkey_index],
        .mac = identity_mac(config, device),
    };
    if (is_for_router(device, to)) {
        route.subnet = (uint8_t)(to->lid - FIRST_FLOATING_LID);
        route.lid = identity_floating_lid(config, device);
    }
    route.gid_type = identity_gid(config, device, to->source_gid_index, &route.gid);
    return route;
}

/* A message goes as packets of the path's MTU, and a link drops any that is larger than its own. */
static bool carries(unsigned device, const struct route *route, uint32_t length)
{
    return !port_is_down(device) &&
           (length <= port_mtu_bytes(device) || route->path_mtu_bytes <= port_mtu_bytes(device));
}

static bool is_addressed_to(unsigned device, const struct address *to)
{
    const struct config *config = &simulation.config;
    struct mac mac = identity_mac(config, device);
    bool by_lid = to->lid == identity_lid(config, device) ||
                  (to->global && config_is_routed(config, device) &&
                   to->lid == identity_floating_lid(config, device));
    return (link_of(device)->roce ? memcmp(&mac, &to->mac, sizeof mac) == 0 : by_lid) &&
           (!to->global || identity_has_gid(config, device, &to->gid));
}

static bool stays_in_node(const struct address *to)
{
    bool stays = false;
    for (unsigned device = 0; device < simulation.config.devices; device++) {
        stays |= is_addressed_to(device, to);
    }
    return stays;
}

static bool reaches_other_nodes(unsigned device)
{
    return !simulation.config.faults[device].unreachable &&
           link_of(device)->role != ROLE_SWITCH_MANAGEMENT;
}

bool port_sends(unsigned device, const struct route *route, uint32_t length)
{
    bool dead_leg = config_is_bonded(&simulation.config, device) &&
                    route->leg == simulation.config.faults[device].dead_leg;
    return carries(device, route, length) && address_check(device, &route->to) == 0 &&
           (!route->roce || same_family(device, &route->to)) &&
           ((reaches_other_nodes(device) && !dead_leg) || stays_in_node(&route->to));
}

/* Two ports share a partition if its number is the same and at least one is a full member. */
static bool share_partition(uint16_t one, uint16_t other)
{
    enum {
        FULL_MEMBER = 0x8000,
        NUMBER = 0x7fff
    };
    return (one & NUMBER) != 0 && ((one ^ other) & NUMBER) == 0 &&
           ((one | other) & FULL_MEMBER) != 0;
}

bool port_receives(unsigned device, const struct route *route, uint32_t length, unsigned pkey_index)
{
    const struct config *config = &simulation.config;
    return route->roce == link_of(device)->roce && route->subnet == link_of(device)->subnet &&
           (route->node == config->node || reaches_other_nodes(device)) &&
           carries(device, route, length) && is_addressed_to(device, &route->to) &&
           share_partition(route->pkey, link_of(device)->pkeys[pkey_index]);
}
