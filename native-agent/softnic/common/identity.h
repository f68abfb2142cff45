/* The names and addresses of device number N. They are the same in every simulation. */
#ifndef SOFTNIC_IDENTITY_H
#define SOFTNIC_IDENTITY_H

#include "config.h"

enum {
    GID_BYTES = 16,
    MAC_BYTES = 6,
    GID_TABLE_LENGTH = 8,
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

uint64_t identity_guid(unsigned device);
uint16_t identity_lid(const struct config *config, unsigned device);
struct mac identity_mac(unsigned device);

/* Reads the port's GID table. An empty entry is all zeros. */
enum gid_type identity_gid(const struct config *config, unsigned device, unsigned index,
                           struct gid *gid);

/* The device that has this GID, or -1. */
int identity_find_gid(const struct config *config, const struct gid *gid);

bool gid_is_ipv4(const struct gid *gid);

#endif
