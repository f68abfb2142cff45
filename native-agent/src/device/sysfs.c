#include "device/sysfs.h"

#include "base/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool attribute_path(const struct ibv_device *device, const char *attribute,
                           char path[PATH_MAX])
{
    return snprintf(path, PATH_MAX, "%s/%s", device->ibdev_path, attribute) < PATH_MAX;
}

static bool read_line(const char *path, char *out, size_t size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return false;
    }
    char content[4096];
    ssize_t length = read(file, content, sizeof content - 1);
    close(file);
    if (length <= 0) {
        return false;
    }
    content[length] = '\0';
    text_format(out, size, "%.*s", (int)strcspn(content, "\n"), content);
    return out[0] != '\0';
}

bool sysfs_read(const struct ibv_device *device, const char *attribute, char *out, size_t size)
{
    char path[PATH_MAX];
    return attribute_path(device, attribute, path) && read_line(path, out, size);
}

/* class/net is beside class/infiniband, wherever libibverbs found that. */
bool sysfs_interface_mac(const struct ibv_device *device, const char *interface, char *out,
                         size_t size)
{
    const char *class = strstr(device->ibdev_path, "/class/infiniband/");
    char path[PATH_MAX];
    return class != NULL &&
           snprintf(path, sizeof path, "%.*s/class/net/%s/address",
                    (int)(class - device->ibdev_path), device->ibdev_path, interface) < PATH_MAX &&
           read_line(path, out, size);
}

bool sysfs_pci_address(const struct ibv_device *device, char *out, size_t size)
{
    char path[PATH_MAX];
    char *target = attribute_path(device, "device", path) ? realpath(path, NULL) : NULL;
    if (target == NULL) {
        return false;
    }
    /* A sub-function is an auxiliary device, one level below its PCI function. */
    char *last = strrchr(target, '/');
    if (strchr(last, ':') == NULL && last != target) {
        *last = '\0';
        last = strrchr(target, '/');
    }
    bool found = strchr(last, ':') != NULL;
    text_format(out, size, "%s", last + 1);
    free(target);
    return found;
}

bool sysfs_is_virtual_function(const struct ibv_device *device)
{
    char path[PATH_MAX];
    return attribute_path(device, "device/physfn", path) && access(path, F_OK) == 0;
}

/*
 * Reading vital product data is slow, so it is read only from a card whose PCIe link is too narrow
 * for an ordinary adapter.
 */
bool sysfs_manages_switches(const struct ibv_device *device)
{
    enum {
        ADAPTER_LANES = 8
    };
    static const char MARK[] = "SMDL=SW_MNG";
    char lanes[16];
    char path[PATH_MAX];
    if (!sysfs_read(device, "device/max_link_width", lanes, sizeof lanes) ||
        strtol(lanes, NULL, 10) >= ADAPTER_LANES || !attribute_path(device, "device/vpd", path)) {
        return false;
    }
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return false;
    }
    char data[1024];
    ssize_t length = read(file, data, sizeof data);
    close(file);
    return length > 0 && memmem(data, (size_t)length, MARK, strlen(MARK)) != NULL;
}

bool sysfs_gid_is_roce_v2(const struct ibv_device *device, const struct ibv_gid_entry *gid)
{
    char attribute[64];
    char type[16];
    text_format(attribute, sizeof attribute, "ports/%u/gid_attrs/types/%u", gid->port_num,
                gid->gid_index);
    return sysfs_read(device, attribute, type, sizeof type) && strcmp(type, "RoCE v2") == 0;
}

bool sysfs_gid_interface(const struct ibv_device *device, const struct ibv_gid_entry *gid,
                         char name[IF_NAMESIZE])
{
    char attribute[64];
    text_format(attribute, sizeof attribute, "ports/%u/gid_attrs/ndevs/%u", gid->port_num,
                gid->gid_index);
    return sysfs_read(device, attribute, name, IF_NAMESIZE);
}

/* A partition's interface, such as ib0.8001, is listed too, and sorts after its parent. */
bool sysfs_port_interface(const struct ibv_device *device, uint8_t port, char name[IF_NAMESIZE])
{
    char path[PATH_MAX];
    struct dirent **entries = NULL;
    int count =
        attribute_path(device, "device/net", path) ? scandir(path, &entries, NULL, versionsort) : 0;
    bool found = false;
    for (int i = 0; i < count; i++) {
        char number[16];
        text_format(path, sizeof path, "device/net/%s/dev_port", entries[i]->d_name);
        if (!found && sysfs_read(device, path, number, sizeof number) &&
            strtol(number, NULL, 10) + 1 == port) {
            text_format(name, IF_NAMESIZE, "%s", entries[i]->d_name);
            found = true;
        }
        free(entries[i]);
    }
    free(entries);
    return found;
}

bool cpu_list_parse(const char *text, cpu_set_t *cpus)
{
    CPU_ZERO(cpus);
    for (;;) {
        char *end = NULL;
        unsigned long first = strtoul(text, &end, 10);
        if (end == text) {
            return false;
        }
        unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        for (unsigned long cpu = first; cpu <= last && cpu < CPU_SETSIZE; cpu++) {
            CPU_SET(cpu, cpus);
        }
        if (*end != ',') {
            return *end == '\0';
        }
        text = end + 1;
    }
}

bool sysfs_local_cpus(const struct ibv_device *device, cpu_set_t *cpus)
{
    char list[4096];
    return sysfs_read(device, "device/local_cpulist", list, sizeof list) &&
           cpu_list_parse(list, cpus);
}
