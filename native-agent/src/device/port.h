/* A port, and the address at which it reaches itself. */
#pragma once

#include <infiniband/verbs.h>
#include <stdbool.h>

struct port {
    uint8_t number;
    struct ibv_port_attr attributes;
    uint16_t pkey_index;
    bool limited_member; /* it has no partition key with which it could reach itself */
    struct ibv_ah_attr own_address;
};

/* Returns 0 or an errno. */
int port_query(struct port *port, struct ibv_context *context, uint8_t number);

/* Fills the partition and `own_address`. False when the port needs a GID and none works. */
bool port_find_address(struct port *port, struct ibv_context *context);

/* Higher is better, and 0 is unusable. */
int gid_preference(const struct ibv_gid_entry *entry);

bool port_is_active(const struct port *port);
bool port_is_ethernet(const struct port *port);
const char *port_state_name(const struct port *port);
uint32_t port_mtu_bytes(const struct port *port);
