#include "memory/handles.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* A key is its handle shifted by 8. Keys up to 0x100 have meanings of their own. */
enum {
    FIRST_HANDLE = 16,
    MAX_DESCRIPTORS = 1 << 16
};

static struct object *handles[MAX_OBJECTS];
static uint32_t next_handle = FIRST_HANDLE;
static struct object *_Atomic descriptors[MAX_DESCRIPTORS];
static int descriptors_end;
static uint64_t pinned_bytes;

/* Handles are reused in rotation, so that a stale one stays invalid for as long as possible. */
static uint32_t find_free_handle(void)
{
    for (uint32_t tries = 0; tries < MAX_OBJECTS; tries++) {
        uint32_t handle = next_handle;
        next_handle = handle + 1 < MAX_OBJECTS ? handle + 1 : FIRST_HANDLE;
        if (handles[handle] == NULL) {
            return handle;
        }
    }
    return 0;
}

void *object_new(struct context *context, enum object_kind kind, size_t size,
                 void (*release)(struct object *))
{
    uint32_t handle = find_free_handle();
    struct object *object = handle != 0 ? calloc(1, size) : NULL;
    if (object == NULL) {
        return NULL;
    }
    *object =
        (struct object){.kind = kind, .handle = handle, .context = context, .release = release};
    handles[handle] = object;
    if (context != NULL) {
        LIST_INSERT_HEAD(&context->children, object, siblings);
    }
    return object;
}

struct object *object_at(uint32_t handle)
{
    return handle < MAX_OBJECTS ? handles[handle] : NULL;
}

void *object_find(const struct context *context, enum object_kind kind, uint32_t handle)
{
    struct object *object = object_at(handle);
    return object != NULL && object->kind == kind && object->context == context ? object : NULL;
}

int object_destroy(void *object)
{
    struct object *base = object;
    if (base == NULL) {
        return EINVAL;
    }
    if (base->users > 0) {
        return EBUSY;
    }
    if (base->release != NULL) {
        base->release(base);
    }
    for (size_t i = 0; i < MAX_OBJECTS_USED && base->used[i] != NULL; i++) {
        base->used[i]->users--;
    }
    if (base->context != NULL) {
        LIST_REMOVE(base, siblings);
    }
    pinned_bytes -= base->pinned_bytes;
    handles[base->handle] = NULL;
    free(base);
    return 0;
}

void object_use(struct object *user, void *used)
{
    for (size_t i = 0; used != NULL && i < MAX_OBJECTS_USED; i++) {
        if (user->used[i] == NULL) {
            user->used[i] = used;
            user->used[i]->users++;
            return;
        }
    }
}

/* Faults the pages in, which also checks their protection. Before Linux 5.14 the advice is unknown
 * even for an empty range, and all that can be checked is that the pages are mapped. */
static bool can_pin(void *start, size_t length, bool writable)
{
    /* The kernel's numbers for MADV_POPULATE_READ and MADV_POPULATE_WRITE, which glibc 2.28 lacks.
     */
    enum {
        POPULATE_READ = 22,
        POPULATE_WRITE = 23
    };
    int advice = writable ? POPULATE_WRITE : POPULATE_READ;
    return msync(start, length, MS_ASYNC) == 0 &&
           (madvise(start, length, advice) == 0 || madvise(start, 0, advice) != 0);
}

int object_pin(struct object *object, uint64_t address, uint64_t length, bool writable)
{
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t first = address & ~(page - 1);
    uint64_t end = (address + length + page - 1) & ~(page - 1);
    if (length == 0 || address + length < address || end <= first) {
        return EINVAL;
    }
    const struct allowance *limit = &faults_of(object->context)->memlock_bytes;
    if (limit->limited && pinned_bytes + (end - first) > limit->amount) {
        return ENOMEM;
    }
    if (!can_pin(user_pointer(first), end - first, writable)) {
        return EFAULT;
    }
    object->pinned_bytes += end - first;
    pinned_bytes += end - first;
    return 0;
}

bool descriptor_bind(int fd, struct object *object)
{
    if (fd < 0 || fd >= MAX_DESCRIPTORS) {
        return false;
    }
    descriptors[fd] = object;
    descriptors_end = fd < descriptors_end ? descriptors_end : fd + 1;
    return true;
}

struct object *descriptor_object(int fd)
{
    return fd >= 0 && fd < MAX_DESCRIPTORS ? descriptors[fd] : NULL;
}

/* The parent's objects keep their handles, but no context of the child leads to them. */
void handles_forget(void)
{
    for (int fd = 0; fd < descriptors_end; fd++) {
        descriptors[fd] = NULL;
    }
    pinned_bytes = 0;
}
