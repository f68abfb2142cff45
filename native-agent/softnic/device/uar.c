#include "uar.h"

#include "poller.h"
#include "trap.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_MAPPED_PAGES = 4096
};

static struct {
    uint8_t *_Atomic view;
    struct uar *uar;
} mapped[MAX_MAPPED_PAGES];
static atomic_int mapped_end;
static uint64_t write_combining_pages[MAX_DEVICES];

size_t uar_bytes(void)
{
    return (size_t)getpagesize();
}

static void release_uar(struct object *object)
{
    struct uar *uar = (struct uar *)object;
    uar_unmapped(uar);
    if (uar->device_view != MAP_FAILED) {
        munmap(uar->device_view, uar_bytes());
    }
    if (uar->memory_fd >= 0) {
        close(uar->memory_fd);
    }
    write_combining_pages[object->context->device] -= uar->write_combining;
}

bool uar_available(const struct context *context)
{
    const struct allowance *pages = &faults_of(context)->uar_pages;
    return !pages->limited || write_combining_pages[context->device] < pages->amount;
}

struct uar *uar_new(struct context *context, bool write_combining)
{
    struct uar *uar = object_new(context, KIND_UAR, sizeof *uar, release_uar);
    if (uar == NULL) {
        return NULL;
    }
    uar->slot = -1;
    uar->write_combining = write_combining;
    write_combining_pages[context->device] += write_combining;
    uar->memory_fd = memfd_create("belfry-softnic-uar", MFD_CLOEXEC);
    uar->device_view =
        ftruncate(uar->memory_fd, (off_t)uar_bytes()) != 0
            ? MAP_FAILED
            : mmap(NULL, uar_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, uar->memory_fd, 0);
    if (uar->device_view == MAP_FAILED) {
        object_destroy(uar);
        return NULL;
    }
    return uar;
}

/* The offset of a dynamic page is its handle. That of a static one is a command and an index. */
static struct uar *page_at_offset(struct context *context, uint64_t page_number)
{
    if (context->static_pages[0] == NULL) {
        return object_find(context, KIND_UAR, (uint32_t)page_number);
    }
    uint64_t command = page_number >> 8;
    uint64_t index = page_number & 0xff;
    return command <= MLX5_IB_MMAP_NC_PAGE && index < STATIC_UAR_PAGES
               ? context->static_pages[index]
               : NULL;
}

int uar_map(struct context *context, size_t length, off_t offset, void **view)
{
    struct uar *uar = page_at_offset(context, (uint64_t)offset / uar_bytes());
    if (uar == NULL || uar->memory_fd < 0 || length != uar_bytes()) {
        return EINVAL;
    }
    int slot = 0;
    while (slot < mapped_end && mapped[slot].uar != NULL) {
        slot++;
    }
    *view = slot < MAX_MAPPED_PAGES ? mmap(NULL, length, PROT_NONE, MAP_SHARED, uar->memory_fd, 0)
                                    : MAP_FAILED;
    if (*view == MAP_FAILED) {
        return ENOMEM;
    }
    close(uar->memory_fd);
    uar->memory_fd = -1;
    uar->slot = slot;
    mapped[slot].uar = uar;
    mapped[slot].view = *view;
    mapped_end = slot < mapped_end ? mapped_end : slot + 1;
    trap_install();
    poller_adopt(uar);
    return 0;
}

static int slot_of(const void *address)
{
    for (int slot = 0, end = mapped_end; slot < end; slot++) {
        const uint8_t *view = mapped[slot].view;
        if (view != NULL && (uintptr_t)address - (uintptr_t)view < uar_bytes()) {
            return slot;
        }
    }
    return -1;
}

bool uar_covers(const void *address)
{
    return slot_of(address) >= 0;
}

struct uar *uar_at(const void *address, size_t *offset)
{
    int slot = slot_of(address);
    *offset = (uintptr_t)address & (uar_bytes() - 1);
    return slot >= 0 ? mapped[slot].uar : NULL;
}

void uar_unmapped(struct uar *uar)
{
    if (uar != NULL && uar->slot >= 0) {
        mapped[uar->slot].view = NULL;
        mapped[uar->slot].uar = NULL;
        uar->slot = -1;
    }
}

int uar_slots_end(void)
{
    return mapped_end;
}

struct uar *uar_in_slot(int slot)
{
    return mapped[slot].uar;
}

void uar_set_open(struct uar *uar, bool open)
{
    if (uar->open != open) {
        (void)mprotect(mapped[uar->slot].view, uar_bytes(), open ? PROT_WRITE : PROT_NONE);
        uar->open = open;
    }
}

void uar_forget(void)
{
    for (int slot = 0; slot < mapped_end; slot++) {
        uar_unmapped(mapped[slot].uar);
    }
    for (size_t device = 0; device < MAX_DEVICES; device++) {
        write_combining_pages[device] = 0;
    }
}
