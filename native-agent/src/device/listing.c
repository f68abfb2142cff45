#include "device/listing.h"

#include "base/wait.h"
#include "device/smi.h"

#include <infiniband/mlx5dv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static struct {
    struct device_list list;
    ino_t *inodes; /* for each of list.mlx5 */
    uint64_t at_ns;
} remembered;

static int by_name(const void *left, const void *right)
{
    return strverscmp((*(struct ibv_device *const *)left)->name,
                      (*(struct ibv_device *const *)right)->name);
}

struct device_list device_list_get(void)
{
    int total = 0;
    struct device_list list = {.all = ibv_get_device_list(&total)};
    if (list.all == NULL) {
        return list;
    }
    list.mlx5 = calloc((size_t)total + 1, sizeof(struct ibv_device *));
    if (list.mlx5 == NULL) {
        return list;
    }
    struct smi_devices smi = smi_devices_ask();
    size_t count = 0;
    for (int i = 0; i < total; i++) {
        if (mlx5dv_is_supported(list.all[i]) && !smi_devices_include(&smi, list.all[i]->name)) {
            list.mlx5[count++] = list.all[i];
        }
    }
    qsort(list.mlx5, count, sizeof(struct ibv_device *), by_name);
    return list;
}

void device_list_free(struct device_list *list)
{
    free(list->mlx5);
    if (list->all != NULL) {
        ibv_free_device_list(list->all);
    }
}

/*
 * The inode of the device's directory in sysfs, or 0 if the device is gone. It changes each time
 * that the driver is bound, so it shows whether a remembered device has been replaced.
 */
static ino_t inode_of(const struct ibv_device *device)
{
    struct stat status;
    return stat(device->ibdev_path, &status) == 0 ? status.st_ino : 0;
}

void device_list_remember(void)
{
    if (remembered.at_ns != 0 && clock_ns() - remembered.at_ns < NS_PER_S) {
        return;
    }
    device_list_free(&remembered.list);
    free(remembered.inodes);
    remembered.list = device_list_get();
    size_t count = 0;
    while (remembered.list.mlx5 != NULL && remembered.list.mlx5[count] != NULL) {
        count++;
    }
    remembered.inodes = calloc(count + 1, sizeof *remembered.inodes);
    for (size_t i = 0; remembered.inodes != NULL && i < count; i++) {
        remembered.inodes[i] = inode_of(remembered.list.mlx5[i]);
    }
    remembered.at_ns = clock_ns();
}

struct ibv_device *device_list_recall(const char *name)
{
    struct ibv_device **devices = remembered.inodes != NULL ? remembered.list.mlx5 : NULL;
    for (size_t i = 0; devices != NULL && devices[i] != NULL; i++) {
        if (strcmp(name, devices[i]->name) == 0) {
            ino_t inode = inode_of(devices[i]);
            return inode != 0 && inode == remembered.inodes[i] ? devices[i] : NULL;
        }
    }
    return NULL;
}
