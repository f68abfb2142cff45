/* The devices that a multi-plane card, such as a ConnectX-8, adds for subnet management. They carry
 * no traffic. An administrator names them freely, so UCX tells them by their type in RDMA netlink.
 */
#pragma once

#include <infiniband/verbs.h>
#include <stdbool.h>

enum {
    MAX_SMI_DEVICES = 64
};

struct smi_devices {
    bool known; /* the kernel has described every device */
    size_t count;
    char names[MAX_SMI_DEVICES][IBV_SYSFS_NAME_MAX];
};

struct smi_devices smi_devices_ask(void);

/* Takes in one datagram of the kernel's answer. Returns whether more will follow. */
bool smi_devices_read(struct smi_devices *devices, const void *datagram, size_t size);

/* Whether `name` is such a device. If netlink gave no answer, any name that starts with smi is. */
bool smi_devices_include(const struct smi_devices *devices, const char *name);
