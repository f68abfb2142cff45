#include "device/port_info.h"

#include "device/sysfs.h"

static json_t *describe_gid_interface(const struct device *device, const struct ibv_gid_entry *gid)
{
    char name[IF_NAMESIZE];
    return sysfs_gid_interface(device->context->device, gid, name) ? json_string(name) : NULL;
}

static json_t *describe_gids(const struct device *device, const struct port *port)
{
    json_t *gids = json_array();
    for (uint32_t index = 0; index <= UINT8_MAX; index++) {
        struct ibv_gid_entry entry;
        if (port_read_gid(port, device->context, index, &entry) &&
            entry.gid_type <= IBV_GID_TYPE_ROCE_V2) {
            json_array_append_new(gids, json_pack("{si so ss so?}", "index", (int)index, "gid",
                                                  gid_describe(entry.gid), "type",
                                                  GID_TYPE_NAMES[entry.gid_type], "interface",
                                                  describe_gid_interface(device, &entry)));
        }
    }
    return gids;
}

static json_t *describe_pkeys(const struct device *device, const struct port *port)
{
    json_t *pkeys = json_array();
    for (uint16_t index = 0; index < port->attributes.pkey_tbl_len; index++) {
        uint16_t pkey = 0;
        if (port_read_pkey(port, device->context, index, &pkey)) {
            json_array_append_new(pkeys, json_pack("{si si sb}", "index", index, "pkey",
                                                   pkey & PKEY_PARTITION, "fullMember",
                                                   (pkey & PKEY_FULL_MEMBER) != 0));
        }
    }
    return pkeys;
}

/*
 * The port's network interface: that of the chosen GID, which on RoCE may be a VLAN or a bond, or
 * else the port's own.
 */
static json_t *describe_interface(const struct device *device, const struct port *port)
{
    char name[IF_NAMESIZE];
    const struct ibv_device *handle = device->context->device;
    bool found = (port->chosen && sysfs_gid_interface(handle, &port->gid, name)) ||
                 sysfs_port_interface(handle, port->number, name);
    return found ? json_string(name) : NULL;
}

/* Such as "400 Gb/sec (4X NDR)". A port with no link shows a rate that means nothing. */
static json_t *describe_rate(const struct device *device, const struct port *port)
{
    char attribute[32];
    char rate[64];
    text_format(attribute, sizeof attribute, "ports/%u/rate", port->number);
    bool known =
        port_has_link(port) && sysfs_read(device->context->device, attribute, rate, sizeof rate);
    return known ? json_string(rate) : NULL;
}

static json_t *describe_port(const struct device *device, struct port *port)
{
    if (port_is_active(port)) {
        port_choose(port, device->context, &(struct port_choices){0}, &(struct outcome){0});
    }
    return json_pack(
        "{si ss sb so? ss si so? so? so so}", "number", port->number, "state",
        port_state_name(port), "linkUp", port_has_link(port), "rate", describe_rate(device, port),
        "linkLayer", port_is_ethernet(port) ? "ethernet" : "infiniband", "mtu",
        (int)mtu_bytes(port->attributes.active_mtu), "interface", describe_interface(device, port),
        "gidIndex", port->chosen ? json_integer(port->gid.gid_index) : NULL, "gids",
        describe_gids(device, port), "pkeys", describe_pkeys(device, port));
}

json_t *port_info_collect(const struct device *device)
{
    json_t *ports = json_array();
    for (unsigned number = 1; number <= device->attributes.orig_attr.phys_port_cnt; number++) {
        struct port port;
        if (port_query(&port, device->context, (uint8_t)number) == 0 &&
            !port_is_representor(&port)) {
            json_array_append_new(ports, describe_port(device, &port));
        }
    }
    return ports;
}
