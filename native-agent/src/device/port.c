#include "device/port.h"

#include "device/sysfs.h"

#include <arpa/inet.h>
#include <endian.h>
#include <stdlib.h>
#include <string.h>

/* UCX's defaults. */
enum {
    ROCE_V2_TRAFFIC_CLASS = 106,
    ROCE_UDP_SOURCE_PORT = 0xc000,
    ROCE_FLOW_LABEL = 0xfffff,
    ROUTABLE_GID_INDEX = 1,
    OPENIB_OUI = 0x001405, /* starts the interface id of a routable GID */
};

#define LINK_LOCAL_PREFIX UINT64_C(0xfe80000000000000)
#define SITE_LOCAL_PREFIX UINT64_C(0xfec0000000000000) /* its low 16 bits number the subnet */

const char *const GID_TYPE_NAMES[] = {"ib", "roce_v1", "roce_v2", NULL};

int port_query(struct port *port, struct ibv_context *context, uint8_t number)
{
    *port = (struct port){.number = number};
    return ibv_query_port(context, number, &port->attributes);
}

static struct in6_addr as_ip(union ibv_gid gid)
{
    struct in6_addr address;
    memcpy(&address, gid.raw, sizeof address);
    return address;
}

bool gid_is_ipv4(union ibv_gid gid)
{
    struct in6_addr address = as_ip(gid);
    return IN6_IS_ADDR_V4MAPPED(&address);
}

uint16_t gid_floating_lid(union ibv_gid gid)
{
    uint64_t prefix = be64toh(gid.global.subnet_prefix);
    return prefix >> 32 == SITE_LOCAL_PREFIX >> 32 ? (uint16_t)(prefix >> 16) : 0;
}

json_t *gid_describe(union ibv_gid gid)
{
    char text[INET6_ADDRSTRLEN];
    return json_string(inet_ntop(AF_INET6, gid.raw, text, sizeof text));
}

/* RoCE v2 before v1, and a routable address before a link-local one, as UCX chooses. */
int gid_preference(const struct ibv_gid_entry *entry)
{
    struct in6_addr address = as_ip(entry->gid);
    if (IN6_IS_ADDR_UNSPECIFIED(&address)) {
        return 0;
    }
    int version = entry->gid_type == IBV_GID_TYPE_ROCE_V2 ? 3 : 0;
    if (gid_is_ipv4(entry->gid)) {
        return version + 3;
    }
    return version + (IN6_IS_ADDR_LINKLOCAL(&address) ? 1 : 2);
}

/* An unused InfiniBand entry keeps the subnet's prefix, with no interface id after it. */
bool port_read_gid(const struct port *port, struct ibv_context *context, uint32_t index,
                   struct ibv_gid_entry *entry)
{
    *entry = (struct ibv_gid_entry){.gid_index = index, .port_num = port->number};
    if (index >= (uint32_t)port->attributes.gid_tbl_len ||
        ibv_query_gid(context, port->number, (int)index, &entry->gid) != 0 ||
        entry->gid.global.interface_id == 0) {
        return false;
    }
    if (port_is_ethernet(port)) {
        entry->gid_type = sysfs_gid_is_roce_v2(context->device, entry) ? IBV_GID_TYPE_ROCE_V2
                                                                       : IBV_GID_TYPE_ROCE_V1;
    }
    return true;
}

bool port_read_pkey(const struct port *port, struct ibv_context *context, uint16_t index,
                    uint16_t *pkey)
{
    __be16 found = 0;
    bool read = ibv_query_pkey(context, port->number, index, &found) == 0;
    *pkey = be16toh(found);
    return read && (*pkey & PKEY_PARTITION) != 0;
}

/* Packets for another subnet go to its floating LID, where both ports have one. */
static uint16_t destination_lid(const struct port *port, uint16_t lid, union ibv_gid gid)
{
    uint16_t our_subnet = (uint16_t)be64toh(port->gid.gid.global.subnet_prefix);
    uint16_t their_subnet = (uint16_t)be64toh(gid.global.subnet_prefix);
    bool routed = our_subnet != their_subnet && gid_floating_lid(port->gid.gid) != 0 &&
                  gid_floating_lid(gid) != 0;
    return routed ? gid_floating_lid(gid) : lid;
}

struct ibv_ah_attr port_route(const struct port *port, uint16_t lid, union ibv_gid gid)
{
    bool ethernet = port_is_ethernet(port);
    struct ibv_ah_attr route = {
        .port_num = port->number,
        .dlid = ethernet ? ROCE_UDP_SOURCE_PORT : destination_lid(port, lid, gid),
        .sl = port->service_level,
        .is_global = port->global || gid.global.subnet_prefix != port->gid.gid.global.subnet_prefix,
    };
    if (route.is_global) {
        route.grh = (struct ibv_global_route){
            .dgid = gid,
            .flow_label = ethernet ? ROCE_FLOW_LABEL : 0,
            .sgid_index = (uint8_t)port->gid.gid_index,
            .hop_limit = PORT_HOP_LIMIT,
            .traffic_class = port->traffic_class,
        };
    }
    return route;
}

/* A GID can be in the table while the kernel has no route for it. UCX tests each in this way. */
static bool resolves(struct port port, struct ibv_context *context, const struct ibv_gid_entry *gid)
{
    struct ibv_pd *domain = ibv_alloc_pd(context);
    if (domain == NULL) {
        return true; /* the GID is not at fault, and the run reports the shortage */
    }
    port.gid = *gid;
    port.global = true;
    struct ibv_ah_attr route = port_route(&port, 0, gid->gid);
    struct ibv_ah *handle = ibv_create_ah(domain, &route);
    if (handle != NULL) {
        ibv_destroy_ah(handle);
    }
    ibv_dealloc_pd(domain);
    return handle != NULL;
}

/* A RoCE table has holes, where addresses have come and gone. */
static bool find_roce_gid(struct port *port, struct ibv_context *context)
{
    int best = 0;
    for (uint32_t index = 0; index <= UINT8_MAX; index++) {
        struct ibv_gid_entry entry;
        if (port_read_gid(port, context, index, &entry) && gid_preference(&entry) > best &&
            resolves(*port, context, &entry)) {
            best = gid_preference(&entry);
            port->gid = entry;
        }
    }
    return best > 0;
}

static bool find_routable_gid(struct port *port, struct ibv_context *context)
{
    return port_read_gid(port, context, ROUTABLE_GID_INDEX, &port->gid) &&
           gid_floating_lid(port->gid.gid) != 0 &&
           be64toh(port->gid.gid.global.interface_id) >> 40 == OPENIB_OUI;
}

static bool choose_gid(struct port *port, struct ibv_context *context, struct choice index,
                       struct outcome *outcome)
{
    const char *name = context->device->name;
    if (index.given) {
        return port_read_gid(port, context, index.value, &port->gid) ||
               FAIL(outcome, FINDING_PORT_LACKS_CHOICE, "%s port %u has no GID at index %u.", name,
                    port->number, index.value);
    }
    if (port_is_ethernet(port)) {
        return find_roce_gid(port, context) ||
               SKIP(outcome, "%s port %u has no GID: its network interface has no usable address.",
                    name, port->number);
    }
    return find_routable_gid(port, context) || port_read_gid(port, context, 0, &port->gid) ||
           SKIP(outcome, "%s port %u has no GID.", name, port->number);
}

/* The first key of which the port is a full member, or else the first. RoCE has only the default
 * partition, and UCX ignores IB_PKEY there. */
static bool choose_pkey(struct port *port, struct ibv_context *context, struct choice wanted,
                        struct outcome *outcome)
{
    port->pkey = port_is_ethernet(port) ? PKEY_FULL_MEMBER | PKEY_PARTITION : 0;
    for (uint16_t index = 0; index < port->attributes.pkey_tbl_len && port->pkey < PKEY_FULL_MEMBER;
         index++) {
        uint16_t pkey = 0;
        if (port_read_pkey(port, context, index, &pkey) &&
            (!wanted.given || (pkey & PKEY_PARTITION) == wanted.value) &&
            (port->pkey == 0 || (pkey & PKEY_FULL_MEMBER) != 0)) {
            port->pkey = pkey;
            port->pkey_index = index;
        }
    }
    const char *name = context->device->name;
    if (port->pkey == 0 && wanted.given) {
        return FAIL(outcome, FINDING_PORT_LACKS_CHOICE, "%s port %u has no partition key 0x%x.",
                    name, port->number, wanted.value);
    }
    return port->pkey != 0 || SKIP(outcome, "%s port %u is in no partition.", name, port->number);
}

static bool choose_mtu(struct port *port, const char *name, struct choice wanted,
                       struct outcome *outcome)
{
    port->path_mtu = port->attributes.active_mtu;
    if (wanted.given && wanted.value > mtu_bytes(port->path_mtu)) {
        return FAIL(outcome, FINDING_PORT_LACKS_CHOICE,
                    "%s port %u cannot carry an MTU of %u: its active MTU is %u.", name,
                    port->number, wanted.value, mtu_bytes(port->path_mtu));
    }
    while (wanted.given && mtu_bytes(port->path_mtu) > wanted.value) {
        port->path_mtu--;
    }
    return true;
}

/* NVIDIA's own driver lets a site set one class for the whole port. */
static uint8_t default_traffic_class(const struct port *port, const struct ibv_device *device)
{
    static const char PREFIX[] = "Global tclass=";
    if (port->gid.gid_type != IBV_GID_TYPE_ROCE_V2) {
        return 0;
    }
    char attribute[32];
    char line[64];
    text_format(attribute, sizeof attribute, "tc/%u/traffic_class", port->number);
    bool set = sysfs_read(device, attribute, line, sizeof line) &&
               strncmp(line, PREFIX, strlen(PREFIX)) == 0;
    return set ? (uint8_t)strtoul(line + strlen(PREFIX), NULL, 10) : ROCE_V2_TRAFFIC_CLASS;
}

static bool needs_global_route(const struct port *port)
{
    uint64_t prefix = be64toh(port->gid.gid.global.subnet_prefix);
    return port_is_ethernet(port) || (port->attributes.flags & IBV_QPF_GRH_REQUIRED) != 0 ||
           (prefix != LINK_LOCAL_PREFIX && prefix >> 16 != SITE_LOCAL_PREFIX >> 16);
}

bool port_choose(struct port *port, struct ibv_context *context, const struct port_choices *choices,
                 struct outcome *outcome)
{
    if (!choose_gid(port, context, choices->gid_index, outcome) ||
        !choose_pkey(port, context, choices->pkey, outcome) ||
        !choose_mtu(port, context->device->name, choices->mtu, outcome)) {
        return false;
    }
    port->service_level = (uint8_t)choices->service_level.value;
    port->traffic_class = choices->traffic_class.given
                              ? (uint8_t)choices->traffic_class.value
                              : default_traffic_class(port, context->device);
    port->global = needs_global_route(port);
    port->own_address = port_route(port, port->attributes.lid, port->gid.gid);
    port->chosen = true;
    return true;
}

uint8_t port_dscp(const struct port *port)
{
    return port->gid.gid_type == IBV_GID_TYPE_ROCE_V2 ? port->traffic_class >> 2 : 0;
}

bool port_is_representor(const struct port *port)
{
    return port->attributes.gid_tbl_len == 0;
}

bool port_has_link(const struct port *port)
{
    enum {
        PHYSICAL_LINK_UP = 5
    };
    return port->attributes.phys_state == PHYSICAL_LINK_UP;
}

bool port_is_active(const struct port *port)
{
    return port->attributes.state == IBV_PORT_ACTIVE;
}

bool port_is_ethernet(const struct port *port)
{
    return port->attributes.link_layer == IBV_LINK_LAYER_ETHERNET;
}

const char *port_state_name(const struct port *port)
{
    switch (port->attributes.state) {
    case IBV_PORT_ACTIVE:
        return "active";
    case IBV_PORT_INIT:
        return "init";
    case IBV_PORT_ARMED:
        return "armed";
    default:
        return "down";
    }
}

uint32_t mtu_bytes(enum ibv_mtu mtu)
{
    return UINT32_C(128) << mtu;
}
