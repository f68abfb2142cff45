#include "identity.h"

#include <endian.h>
#include <string.h>

static const uint8_t ipv4_prefix[12] = {[10] = 0xff, [11] = 0xff};

static uint64_t guid_of(unsigned node, unsigned device)
{
    return 0x0002c90300000001ULL + (node << 8) + device;
}

static struct mac mac_of(unsigned node, unsigned device)
{
    return (struct mac){{0x02, 0x02, 0xc9, 0, (uint8_t)node, (uint8_t)(device + 1)}};
}

/* Each rail is a /24 within 127/8. UCX wants the kernel to have a route to a peer's address, and
 * every host has one to those. No packet is ever sent to them. */
static struct gid ipv4_gid(unsigned subnet, unsigned node, unsigned device)
{
    const uint8_t address[4] = {127, (uint8_t)subnet, (uint8_t)device, (uint8_t)(node + 1)};
    struct gid gid;
    memcpy(gid.bytes, ipv4_prefix, sizeof ipv4_prefix);
    memcpy(gid.bytes + sizeof ipv4_prefix, address, sizeof address);
    return gid;
}

static struct gid guid_gid(unsigned subnet, unsigned node, unsigned device)
{
    const uint64_t halves[2] = {htobe64(0xfe80ULL << 48 | subnet), htobe64(guid_of(node, device))};
    struct gid gid;
    memcpy(gid.bytes, halves, sizeof halves);
    return gid;
}

uint64_t identity_guid(const struct config *config, unsigned device)
{
    return guid_of(config->node, device);
}

uint16_t identity_lid(const struct config *config, unsigned device)
{
    return config->links[device].roce ? 0 : (uint16_t)(config->node * MAX_DEVICES + device + 1);
}

uint16_t identity_pci_id(const struct config *config, unsigned device)
{
    enum {
        ANY_VIRTUAL_FUNCTION = 0x101e
    };
    return config->links[device].role == ROLE_VIRTUAL_FUNCTION ? ANY_VIRTUAL_FUNCTION
                                                               : config->profile->pci_id;
}

uint16_t identity_floating_lid(const struct config *config, unsigned device)
{
    return (uint16_t)(FIRST_FLOATING_LID + config->links[device].subnet);
}

/* The alias that a subnet manager gives a port behind a router: a site-local prefix that holds the
 * floating LID and the subnet, and an interface id under OpenIB's OUI. */
static struct gid routable_gid(const struct config *config, unsigned device)
{
    uint64_t prefix = 0xfec0ULL << 48 | (uint64_t)identity_floating_lid(config, device) << 16 |
                      config->links[device].subnet;
    const uint64_t halves[2] = {htobe64(prefix),
                                htobe64(0x001405ULL << 40 | identity_lid(config, device))};
    struct gid gid;
    memcpy(gid.bytes, halves, sizeof halves);
    return gid;
}

struct mac identity_mac(const struct config *config, unsigned device)
{
    return mac_of(config->node, device);
}

/* Ethernet's usual 1,500 bytes leave room for an MTU of 1,024. */
unsigned identity_mtu_bytes(const struct config *config, unsigned device)
{
    unsigned usual = config->links[device].roce ? 1024 : 4096;
    return config->links[device].mtu_bytes != 0 ? config->links[device].mtu_bytes : usual;
}

enum gid_type identity_gid(const struct config *config, unsigned device, unsigned index,
                           struct gid *gid)
{
    /* The RoCE table has a hole, as one does after an address has been removed. */
    static const enum gid_type roce[GID_TABLE_LENGTH] = {GID_IB_OR_ROCE_V1, GID_ROCE_V2, GID_EMPTY,
                                                         GID_IB_OR_ROCE_V1, GID_ROCE_V2};
    enum {
        FIRST_IPV4 = 3
    };
    unsigned subnet = config->links[device].subnet;
    bool ethernet = config->links[device].roce;

    if (index == ROUTABLE_GID_INDEX && config_is_routed(config, device)) {
        *gid = routable_gid(config, device);
        return GID_IB_OR_ROCE_V1;
    }
    if (index >= (ethernet ? GID_TABLE_LENGTH : 1) || roce[index] == GID_EMPTY) {
        *gid = (struct gid){{0}};
        return GID_EMPTY;
    }
    *gid = index >= FIRST_IPV4 ? ipv4_gid(subnet, config->node, device)
                               : guid_gid(ethernet ? 0 : subnet, config->node, device);
    return roce[index];
}

bool identity_has_gid(const struct config *config, unsigned device, const struct gid *gid)
{
    for (unsigned index = 0; index < GID_TABLE_LENGTH; index++) {
        struct gid entry;
        if (identity_gid(config, device, index, &entry) != GID_EMPTY &&
            memcmp(&entry, gid, sizeof entry) == 0) {
            return true;
        }
    }
    return false;
}

bool identity_find_mac(const struct config *config, unsigned device, const struct gid *gid,
                       struct mac *mac)
{
    bool ipv4 = gid_is_ipv4(gid);
    unsigned last = gid->bytes[GID_BYTES - 1] - 1U;
    unsigned before_last = gid->bytes[GID_BYTES - 2];
    unsigned node = ipv4 ? last : before_last;
    unsigned peer = ipv4 ? before_last : last;
    if (node > MAX_NODE || peer >= MAX_DEVICES) {
        return false;
    }
    struct gid expected =
        ipv4 ? ipv4_gid(config->links[device].subnet, node, peer) : guid_gid(0, node, peer);
    *mac = mac_of(node, peer);
    return memcmp(&expected, gid, sizeof expected) == 0;
}

bool gid_is_ipv4(const struct gid *gid)
{
    return memcmp(gid->bytes, ipv4_prefix, sizeof ipv4_prefix) == 0;
}
