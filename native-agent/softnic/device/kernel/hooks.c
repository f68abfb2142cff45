/*
 * Intercepts the system calls on the device's descriptor, and two others that would reveal the real
 * host.
 */
#include "kernel/hooks.h"

#include "kernel/trap.h"
#include "kernel/uverbs.h"

#include <errno.h>
#include <linux/netlink.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

static int fail_with(int error)
{
    errno = error;
    return -1;
}

int hooks_opened(const char *path, int fd)
{
    static const char prefix[] = "/dev/infiniband/uverbs";
    if (fd < 0 || strncmp(path, prefix, strlen(prefix)) != 0 || !softnic_enabled()) {
        return fd;
    }
    unsigned long device = strtoul(path + strlen(prefix), NULL, 10);
    softnic_lock();
    int error = device < simulation.config.devices ? context_open((unsigned)device, fd) : ENODEV;
    softnic_unlock();
    if (error != 0) {
        close(fd);
        return fail_with(error);
    }
    return fd;
}

/* Locks the device and returns the context, if the descriptor stands for one. */
static struct context *enter(int fd)
{
    if (descriptor_object(fd) == NULL) {
        return NULL;
    }
    softnic_lock();
    struct object *object = descriptor_object(fd);
    if (object == NULL || object->kind != KIND_CONTEXT) {
        softnic_unlock();
        return NULL;
    }
    return (struct context *)object;
}

EXPORT ssize_t write(int fd, const void *bytes, size_t size)
{
    struct context *context = enter(fd);
    if (context == NULL) {
        return REAL(write)(fd, bytes, size);
    }
    int error = uverbs_write(context, bytes, size);
    softnic_unlock();
    return error == 0 ? (ssize_t)size : fail_with(error);
}

EXPORT int ioctl(int fd, unsigned long request, ...)
{
    va_list args;
    va_start(args, request);
    void *argument = va_arg(args, void *);
    va_end(args);
    struct context *context = enter(fd);
    if (context == NULL) {
        return REAL(ioctl)(fd, request, argument);
    }
    int error = uverbs_ioctl(context, request, argument);
    softnic_unlock();
    return error == 0 ? 0 : fail_with(error);
}

/*
 * UCX finds mmap and munmap with dlsym, and overwrites their first instructions. Ours are exported
 * under a version that is not the default, so libmlx5 binds to ours while dlsym finds libc's.
 */
__asm__(".symver hooked_mmap, mmap@" GLIBC_BASE_VERSION "\n"
        ".symver hooked_munmap, munmap@" GLIBC_BASE_VERSION);
EXPORT __typeof__(mmap) hooked_mmap;
EXPORT __typeof__(munmap) hooked_munmap;

void *hooked_mmap(void *hint, size_t length, int protection, int flags, int fd, off_t offset)
{
    struct context *context = (flags & MAP_ANONYMOUS) == 0 ? enter(fd) : NULL;
    if (context == NULL) {
        return REAL(mmap)(hint, length, protection, flags, fd, offset);
    }
    void *view = NULL;
    int error = uar_map(context, length, offset, &view);
    if (error == 0) {
        trap_install();
    }
    softnic_unlock();
    errno = error != 0 ? error : errno;
    return error == 0 ? view : MAP_FAILED;
}

EXPORT void *mmap64(void *hint, size_t length, int protection, int flags, int fd, off64_t offset)
{
    return hooked_mmap(hint, length, protection, flags, fd, offset);
}

int hooked_munmap(void *address, size_t length)
{
    if (uar_covers(address)) {
        size_t offset = 0;
        softnic_lock();
        uar_unmapped(uar_at(address, &offset));
        softnic_unlock();
    }
    return REAL(munmap)(address, length);
}

EXPORT int close(int fd)
{
    if (descriptor_object(fd) != NULL) {
        softnic_lock();
        struct object *object = descriptor_object(fd);
        descriptor_bind(fd, NULL);
        if (object != NULL && object->kind == KIND_CHANNEL) {
            channel_closed_by_program((struct channel *)object);
        } else {
            object_destroy(object);
        }
        softnic_unlock();
    }
    return REAL(close)(fd);
}

/* libibverbs asks netlink for devices first, and reads sysfs only where that fails. */
EXPORT int socket(int domain, int type, int protocol)
{
    if (domain == AF_NETLINK && protocol == NETLINK_RDMA && softnic_enabled()) {
        return fail_with(EPROTONOSUPPORT);
    }
    return REAL(socket)(domain, type, protocol);
}

#if defined(__aarch64__)
/* Under qemu the kernel cannot start another AArch64 program, such as the agent's trial job, so
 * that gets an emulator of its own. */
EXPORT int execv(const char *path, char *const argv[])
{
    enum {
        MAX_WORDS = 512
    };
    if (getenv(ENV_SYSROOT) == NULL || !softnic_enabled()) {
        return REAL(execv)(path, argv);
    }
    const char *words[MAX_WORDS] = {QEMU, path};
    for (size_t i = 1; argv[0] != NULL && argv[i] != NULL; i++) {
        if (i + 2 >= MAX_WORDS) {
            return fail_with(E2BIG);
        }
        words[i + 1] = argv[i];
    }
    (void)unsetenv("LD_PRELOAD"); /* the launcher has told qemu to set it for the guest */
    return execvp(QEMU, (char *const *)words);
}

/* ASan asks for the page size before it has any shadow memory, so this reaches libc's by its other
 * name, and runs no instrumented code on the way. */
unsigned long __getauxval(unsigned long type);

__attribute__((no_sanitize_address)) EXPORT unsigned long getauxval(unsigned long type)
{
    int saved_errno = errno;
    unsigned long value = __getauxval(type);
    if (type == AUXV_HWCAP3 && softnic_enabled() && has(FEATURE_LS64)) {
        errno = saved_errno;
        return value | HWCAP3_HAS_LS64;
    }
    return value;
}
#endif
