/* A port, and how a run uses it: which GID, partition, service level, traffic class and MTU. */
#pragma once

#include "base/outcome.h"

#include <infiniband/verbs.h>

enum {
    PKEY_PARTITION = 0x7fff,
    PKEY_FULL_MEMBER = 0x8000,
    PORT_HOP_LIMIT = 255, /* UCX's default */
};

struct choice {
    bool given;
    uint32_t value;
};

/* UCX's IB_GID_INDEX, IB_PKEY, IB_SL, IB_TRAFFIC_CLASS and IB_PATH_MTU. Those that are not given
 * are chosen as UCX chooses them. */
struct port_choices {
    struct choice gid_index;
    struct choice pkey;
    struct choice service_level;
    struct choice traffic_class;
    struct choice mtu;
};

struct port {
    uint8_t number;
    struct ibv_port_attr attributes;

    /* Set by port_choose. */
    bool chosen;
    struct ibv_gid_entry gid;
    bool global; /* every packet has a global route header */
    uint16_t pkey_index;
    uint16_t pkey; /* with its membership bit */
    uint8_t service_level;
    uint8_t traffic_class;
    enum ibv_mtu path_mtu;
    struct ibv_ah_attr own_address;
};

/* In the order of enum ibv_gid_type. */
extern const char *const GID_TYPE_NAMES[];

/* Returns 0 or an errno. */
int port_query(struct port *port, struct ibv_context *context, uint8_t number);

/* Fails where the port lacks something that is given, and skips where it has nothing to choose. */
bool port_choose(struct port *port, struct ibv_context *context, const struct port_choices *choices,
                 struct outcome *outcome);

/* The address attributes for sending from `port` to the port with this LID and GID. */
struct ibv_ah_attr port_route(const struct port *port, uint16_t lid, union ibv_gid gid);

/* False where the table has no entry at `index`. */
bool port_read_gid(const struct port *port, struct ibv_context *context, uint32_t index,
                   struct ibv_gid_entry *entry);
bool port_read_pkey(const struct port *port, struct ibv_context *context, uint16_t index,
                    uint16_t *pkey);

/* Higher is better, and 0 is unusable. */
int gid_preference(const struct ibv_gid_entry *entry);
bool gid_is_ipv4(union ibv_gid gid);

/* Behind an InfiniBand router, a site-local prefix holds the LID by which other subnets reach the
 * port. 0 for any other GID. */
uint16_t gid_floating_lid(union ibv_gid gid);
json_t *gid_describe(union ibv_gid gid);

/* On RoCE v2, the top six bits of the traffic class. Otherwise 0. */
uint8_t port_dscp(const struct port *port);

/* In switchdev mode, a device has a port for each function's representor. They carry no RDMA, and
 * UCX tells them by their having no GID table. */
bool port_is_representor(const struct port *port);

/* Whether a cable is in and the link has trained, whatever the subnet manager has done since. */
bool port_has_link(const struct port *port);
bool port_is_active(const struct port *port);
bool port_is_ethernet(const struct port *port);
const char *port_state_name(const struct port *port);
uint32_t mtu_bytes(enum ibv_mtu mtu);
