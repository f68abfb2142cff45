/*
 * The names and addresses of a node's devices. They are worked out from the node's number and the
 * device's.
 */
#ifndef SOFTNIC_IDENTITY_H
#define SOFTNIC_IDENTITY_H

#include "config.h"

/* A RoCE port's network interface is named with this prefix and the device's number. */
#define INTERFACE_PREFIX "softnic"

enum {
    GID_BYTES = 16,
    MAC_BYTES = 6,
    GID_TABLE_LENGTH = 8,
    ROUTABLE_GID_INDEX = 1,
    FIRST_FLOATING_LID = 0xb000,     /* above every port's own */
    FIRST_INTERFACE_INDEX = 1 << 30, /* far above any of the host's */
    FIRMWARE_MINOR = 99
};

enum gid_type {
    GID_EMPTY,
    GID_IB_OR_ROCE_V1,
    GID_ROCE_V2
};

struct gid {
    uint8_t bytes[GID_BYTES];
};

struct mac {
    uint8_t bytes[MAC_BYTES];
};

uint64_t identity_guid(const struct config *config, unsigned device);
uint16_t identity_lid(const struct config *config, unsigned device);
uint16_t identity_pci_id(const struct config *config, unsigned device);

/* The LID by which other InfiniBand subnets reach this device's subnet through a router. */
uint16_t identity_floating_lid(const struct config *config, unsigned device);
struct mac identity_mac(const struct config *config, unsigned device);
unsigned identity_mtu_bytes(const struct config *config, unsigned device);

/* Reads the port's GID table. An empty entry is all zeros. */
enum gid_type identity_gid(const struct config *config, unsigned device, unsigned index,
                           struct gid *gid);

bool identity_has_gid(const struct config *config, unsigned device, const struct gid *gid);

/* The MAC of the port, on any node, that would have this GID in the device's subnet. */
bool identity_find_mac(const struct config *config, unsigned device, const struct gid *gid,
                       struct mac *mac);

bool gid_is_ipv4(const struct gid *gid);

#endif
