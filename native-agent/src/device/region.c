#include "device/region.h"

#include "device/optional.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

unsigned region_remote_access(const struct device *device)
{
    bool atomics = device->attributes.orig_attr.atomic_cap != IBV_ATOMIC_NONE;
    return IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE |
           (atomics ? IBV_ACCESS_REMOTE_ATOMIC : 0U);
}

static struct ibv_mr *register_memory(const struct device *device, void *bytes, size_t size)
{
    unsigned access = IBV_ACCESS_LOCAL_WRITE | region_remote_access(device);
    if (device->relaxed_ordering) {
        return OPTIONAL(ibv_reg_mr_iova2)(device->protection_domain, bytes, size, (uintptr_t)bytes,
                                          access | IBV_ACCESS_RELAXED_ORDERING);
    }
    /* The function, because the macro of that name links to a call from rdma-core 28. */
    return (ibv_reg_mr)(device->protection_domain, bytes, size, (int)access);
}

bool region_create(struct region *region, const struct device *device, size_t size,
                   struct outcome *outcome)
{
    *region = (struct region){0};
    /* A mapping of its own shares no page with the heap, whatever the page size. */
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED) {
        return FAIL(outcome, FINDING_SETUP_FAILED, "Cannot map %zu bytes: %s.", size,
                    strerror(errno));
    }
    region->bytes = bytes;
    region->size = size;
    region->registration = register_memory(device, bytes, size);
    if (region->registration == NULL) {
        int error = errno;
        char action[64];
        text_format(action, sizeof action, "register %zu bytes", size);
        return FAIL_CALL(device, outcome, action, error);
    }
    return true;
}

void region_destroy(struct region *region)
{
    if (region->registration != NULL) {
        ibv_dereg_mr(region->registration);
    }
    if (region->bytes != NULL) {
        munmap(region->bytes, region->size);
    }
    *region = (struct region){0};
}
