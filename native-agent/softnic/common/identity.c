#include "identity.h"

#include <endian.h>
#include <string.h>

static const uint8_t ipv4_prefix[12] = {[10] = 0xff, [11] = 0xff};

uint64_t identity_guid(unsigned device)
{
    return 0x0002c90300000001ULL + device;
}

uint16_t identity_lid(const struct config *config, unsigned device)
{
    return config->roce ? 0 : (uint16_t)(device + 1);
}

struct mac identity_mac(unsigned device)
{
    return (struct mac){{0x02, 0x02, 0xc9, 0, 0, (uint8_t)(device + 1)}};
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

    *gid = (struct gid){{0}};
    if (index >= (config->roce ? GID_TABLE_LENGTH : 1) || roce[index] == GID_EMPTY) {
        return GID_EMPTY;
    }
    if (index >= FIRST_IPV4) {
        const uint8_t address[4] = {192, 0, 2, (uint8_t)(device + 1)};
        memcpy(gid->bytes, ipv4_prefix, sizeof ipv4_prefix);
        memcpy(gid->bytes + sizeof ipv4_prefix, address, sizeof address);
    } else {
        const uint64_t link_local[2] = {htobe64(0xfe80ULL << 48), htobe64(identity_guid(device))};
        memcpy(gid->bytes, link_local, sizeof link_local);
    }
    return roce[index];
}

int identity_find_gid(const struct config *config, const struct gid *gid)
{
    /* Every GID of a device ends in its number plus one. */
    unsigned device = gid->bytes[GID_BYTES - 1] - 1U;
    for (unsigned index = 0; device < MAX_DEVICES && index < GID_TABLE_LENGTH; index++) {
        struct gid entry;
        if (identity_gid(config, device, index, &entry) != GID_EMPTY &&
            memcmp(&entry, gid, sizeof entry) == 0) {
            return (int)device;
        }
    }
    return -1;
}

bool gid_is_ipv4(const struct gid *gid)
{
    return memcmp(gid->bytes, ipv4_prefix, sizeof ipv4_prefix) == 0;
}
