#include "device/smi.h"

#include "base/text.h"

#include <linux/netlink.h>
#include <rdma/rdma_netlink.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* From Linux 6.11, so older headers lack both. */
enum {
    ATTRIBUTE_DEVICE_TYPE = 99,
    DEVICE_TYPE_SMI = 1
};

static size_t padded(size_t size)
{
    return (size + NLMSG_ALIGNTO - 1) / NLMSG_ALIGNTO * NLMSG_ALIGNTO;
}

static void read_device(struct smi_devices *devices, const char *attributes, size_t size)
{
    char name[IBV_SYSFS_NAME_MAX] = "";
    bool smi = false;
    struct nlattr header;
    for (size_t at = 0; at + sizeof header <= size; at += padded(header.nla_len)) {
        memcpy(&header, attributes + at, sizeof header);
        if (header.nla_len < sizeof header || header.nla_len > size - at) {
            return;
        }
        const char *value = attributes + at + sizeof header;
        int length = (int)(header.nla_len - sizeof header);
        if (header.nla_type == RDMA_NLDEV_ATTR_DEV_NAME) {
            text_format(name, sizeof name, "%.*s", length, value);
        }
        smi |= header.nla_type == ATTRIBUTE_DEVICE_TYPE && length > 0 && *value == DEVICE_TYPE_SMI;
    }
    if (smi && devices->count < MAX_SMI_DEVICES) {
        memcpy(devices->names[devices->count++], name, sizeof name);
    }
}

bool smi_devices_read(struct smi_devices *devices, const void *datagram, size_t size)
{
    const char *bytes = datagram;
    struct nlmsghdr header;
    for (size_t at = 0; at + sizeof header <= size; at += padded(header.nlmsg_len)) {
        memcpy(&header, bytes + at, sizeof header);
        devices->known = header.nlmsg_type == NLMSG_DONE;
        if (devices->known || header.nlmsg_type == NLMSG_ERROR ||
            header.nlmsg_len < sizeof header || header.nlmsg_len > size - at) {
            return false;
        }
        read_device(devices, bytes + at + sizeof header, header.nlmsg_len - sizeof header);
    }
    return true;
}

struct smi_devices smi_devices_ask(void)
{
    const struct nlmsghdr request = {
        .nlmsg_len = sizeof request,
        .nlmsg_type = RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_GET),
        .nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP,
    };
    struct smi_devices devices = {0};
    int kernel = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_RDMA);
    if (kernel < 0) {
        return devices;
    }
    /*
     * No read has to wait: the kernel queues each part of its answer during the previous send or
     * recv.
     */
    bool more = send(kernel, &request, sizeof request, 0) == sizeof request;
    while (more) {
        char datagram[32768];
        ssize_t size = recv(kernel, datagram, sizeof datagram, MSG_DONTWAIT);
        more = size > 0 && smi_devices_read(&devices, datagram, (size_t)size);
    }
    close(kernel);
    return devices;
}

bool smi_devices_include(const struct smi_devices *devices, const char *name)
{
    for (size_t i = 0; i < devices->count; i++) {
        if (strcmp(devices->names[i], name) == 0) {
            return true;
        }
    }
    return !devices->known && strncmp(name, "smi", strlen("smi")) == 0;
}
