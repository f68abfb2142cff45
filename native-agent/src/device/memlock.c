#include "device/memlock.h"

#include <linux/capability.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel gives the host's own user namespace this inode on every machine. */
#define HOST_USER_NAMESPACE 0xeffffffdU

/* CAP_IPC_LOCK lifts the limit, but not for the root of a rootless container. */
static bool is_exempt(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    struct stat users;
    return syscall(SYS_capget, &header, sets) == 0 &&
           (sets[CAP_TO_INDEX(CAP_IPC_LOCK)].effective & CAP_TO_MASK(CAP_IPC_LOCK)) != 0 &&
           (stat("/proc/self/ns/user", &users) != 0 || users.st_ino == HOST_USER_NAMESPACE);
}

long long memlock_limit_bytes(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_MEMLOCK, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY || is_exempt()) {
        return -1;
    }
    return (long long)limit.rlim_cur;
}
