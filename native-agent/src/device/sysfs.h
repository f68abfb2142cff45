/* Attributes under a device's directory in /sys/class/infiniband. */
#pragma once

#include <infiniband/verbs.h>
#include <net/if.h>
#include <sched.h>
#include <stdbool.h>

/* The first line of an attribute. False when it is missing, unreadable or empty. */
bool sysfs_read(const struct ibv_device *device, const char *attribute, char *out, size_t size);

bool sysfs_pci_address(const struct ibv_device *device, char *out, size_t size);

bool sysfs_is_virtual_function(const struct ibv_device *device);

/* Whether its vital product data marks it as an HGX board's bridge to the NVSwitches. Only root can
 * read that, so the service also knows such bridges by their board ids. */
bool sysfs_manages_switches(const struct ibv_device *device);

/* UCX reads the type here too. ibv_query_gid_ex would need rdma-core 32. */
bool sysfs_gid_is_roce_v2(const struct ibv_device *device, const struct ibv_gid_entry *gid);

/* The network interface that a RoCE GID belongs to. */
bool sysfs_gid_interface(const struct ibv_device *device, const struct ibv_gid_entry *gid,
                         char name[IF_NAMESIZE]);

/* A port's own Ethernet or IPoIB interface. */
bool sysfs_port_interface(const struct ibv_device *device, uint8_t port, char name[IF_NAMESIZE]);

/* The MAC of a network interface, as the kernel prints it. */
bool sysfs_interface_mac(const struct ibv_device *device, const char *interface, char *out,
                         size_t size);

/* The cores on the device's NUMA node. */
bool sysfs_local_cpus(const struct ibv_device *device, cpu_set_t *cpus);

/* Reads the kernel's list form, such as "0-3,8". */
bool cpu_list_parse(const char *text, cpu_set_t *cpus);
