/* Sends every path of the RDMA subsystem into the simulation's directory. That both shows the
 * program the simulated devices, and hides the host's real ones.
 */
#include "kernel/hooks.h"

#include "base/simulation.h"
#include "identity.h"
#include "kernel/card_order.h"
#include "text.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_simulated(const char *path)
{
    if (starts_with(path, "/sys/class/net")) {
        return softnic_enabled() && (simulation.config.loopback_only ||
                                     starts_with(path, "/sys/class/net/" INTERFACE_PREFIX));
    }
    return (starts_with(path, "/sys/class/infiniband") || starts_with(path, "/dev/infiniband")) &&
           softnic_enabled();
}

static const char *redirect(const char *path, char moved[PATH_MAX])
{
    /* libc declares paths as never NULL, yet some programs pass NULL to see the kernel's answer. */
    const char *volatile unchecked = path;
    if (unchecked == NULL || !is_simulated(path)) {
        return unchecked;
    }
    const char *relative = starts_with(path, "/sys") ? path + strlen("/sys") : path;
    return text_format(moved, PATH_MAX, "%s%s", simulation.root, relative) ? moved : "";
}

static int open_at(int directory, const char *path, int flags, va_list args)
{
    char moved[PATH_MAX];
    bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
    mode_t mode = creates ? va_arg(args, mode_t) : 0;
    return hooks_opened(path, REAL(openat)(directory, redirect(path, moved), flags, mode));
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define OPENING(name, directory, ...)                                                              \
    EXPORT int name(__VA_ARGS__, int flags, ...)                                                   \
    {                                                                                              \
        va_list args;                                                                              \
        va_start(args, flags);                                                                     \
        int fd = open_at(directory, path, flags, args);                                            \
        va_end(args);                                                                              \
        return fd;                                                                                 \
    }

OPENING(open, AT_FDCWD, const char *path)
OPENING(open64, AT_FDCWD, const char *path)
OPENING(openat, directory, int directory, const char *path)
OPENING(openat64, directory, int directory, const char *path)

#define MOVED redirect(path, moved)
#define REDIRECTED(type, name, parameters, ...)                                                    \
    EXPORT type name parameters                                                                    \
    {                                                                                              \
        char moved[PATH_MAX];                                                                      \
        return REAL(name)(__VA_ARGS__);                                                            \
    }

// clang-format off
REDIRECTED(FILE *, fopen, (const char *path, const char *mode), MOVED, mode)
REDIRECTED(FILE *, fopen64, (const char *path, const char *mode), MOVED, mode)
REDIRECTED(int, access, (const char *path, int mode), MOVED, mode)
REDIRECTED(int, faccessat, (int at, const char *path, int mode, int flags), at, MOVED, mode, flags)
REDIRECTED(int, stat, (const char *path, struct stat *out), MOVED, out)
REDIRECTED(int, stat64, (const char *path, struct stat64 *out), MOVED, out)
REDIRECTED(int, lstat, (const char *path, struct stat *out), MOVED, out)
REDIRECTED(int, lstat64, (const char *path, struct stat64 *out), MOVED, out)
REDIRECTED(int, fstatat, (int at, const char *path, struct stat *out, int flags),
           at, MOVED, out, flags)
REDIRECTED(int, statx, (int at, const char *path, int flags, unsigned mask, struct statx *out),
           at, MOVED, flags, mask, out)
REDIRECTED(ssize_t, readlink, (const char *path, char *out, size_t size), MOVED, out, size)
REDIRECTED(ssize_t, getxattr, (const char *path, const char *name, void *out, size_t size),
           MOVED, name, out, size)
REDIRECTED(ssize_t, lgetxattr, (const char *path, const char *name, void *out, size_t size),
           MOVED, name, out, size)
REDIRECTED(int, scandir,
           (const char *path, struct dirent ***out, int (*filter)(const struct dirent *),
            int (*order)(const struct dirent **, const struct dirent **)),
           MOVED, out, filter, order)
// clang-format on

EXPORT DIR *opendir(const char *path)
{
    char moved[PATH_MAX];
    DIR *directory = REAL(opendir)(MOVED);
    if (directory != NULL && strcmp(path, VERBS_DIRECTORY) == 0 && softnic_enabled()) {
        card_order_begin(directory);
    }
    return directory;
}

/* In an old glibc, dlsym finds the first version of realpath, which cannot allocate its result. */
EXPORT char *realpath(const char *path, char *out)
{
    char moved[PATH_MAX];
    return out != NULL ? REAL(realpath)(MOVED, out) : canonicalize_file_name(MOVED);
}

/* What those calls become in programs built with _FORTIFY_SOURCE. */
int __open_2(const char *path, int flags);
char *__realpath_chk(const char *path, char *out, size_t size);

EXPORT int __open_2(const char *path, int flags)
{
    return open(path, flags, 0);
}

REDIRECTED(char *, __realpath_chk, (const char *path, char *out, size_t size), MOVED, out, size)

/* What the stat calls become in programs built for a glibc before 2.33. They go to the kernel,
 * since an old libc has no stat to call and a new one hides its __xstat from dlsym. */
#define OLD_STAT(name, directory, flags, ...)                                                      \
    int name(int version, __VA_ARGS__);                                                            \
    EXPORT int name(int version, __VA_ARGS__)                                                      \
    {                                                                                              \
        char moved[PATH_MAX];                                                                      \
        (void)version;                                                                             \
        return (int)syscall(SYS_newfstatat, directory, MOVED, out, flags);                         \
    }

OLD_STAT(__xstat, AT_FDCWD, 0, const char *path, struct stat *out)
OLD_STAT(__xstat64, AT_FDCWD, 0, const char *path, struct stat64 *out)
OLD_STAT(__lxstat, AT_FDCWD, AT_SYMLINK_NOFOLLOW, const char *path, struct stat *out)
OLD_STAT(__lxstat64, AT_FDCWD, AT_SYMLINK_NOFOLLOW, const char *path, struct stat64 *out)
OLD_STAT(__fxstatat, at, flags, int at, const char *path, struct stat *out, int flags)
// NOLINTEND(bugprone-macro-parentheses)
