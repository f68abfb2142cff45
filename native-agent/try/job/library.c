#include "job/library.h"

#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIBUCP "libucp.so.0"
#if defined(__aarch64__)
#define MULTIARCH "aarch64-linux-gnu"
#else
#define MULTIARCH "x86_64-linux-gnu"
#endif

static bool find_under(const char *prefix, char found[PATH_MAX])
{
    static const char *const PLACES[] = {"lib/" MULTIARCH "/", "lib64/", "lib/", ""};
    for (size_t i = 0; i < COUNT_OF(PLACES); i++) {
        if (snprintf(found, PATH_MAX, "%s/%s" LIBUCP, prefix, PLACES[i]) < PATH_MAX &&
            access(found, F_OK) == 0) {
            return true;
        }
    }
    return false;
}

bool library_find(const char *ucx, char found[PATH_MAX])
{
    char path[PATH_MAX];
    struct stat status;
    if (ucx == NULL) {
        memcpy(found, LIBUCP, sizeof LIBUCP);
        return true;
    }
    if (realpath(ucx, path) == NULL || stat(path, &status) != 0) {
        return false;
    }
    if (S_ISDIR(status.st_mode)) {
        return find_under(path, found);
    }
    if (strncmp(basename(path), "libucp", strlen("libucp")) == 0) {
        /*
         * UCX finds its modules and its ucx.conf beside the path by which it was loaded. So keep
         * the caller's path, which may be a link in a Spack view or a conda environment.
         */
        return snprintf(found, PATH_MAX, "%s%s", strchr(ucx, '/') != NULL ? "" : "./", ucx) <
               PATH_MAX;
    }
    /* Any other file must be a program such as PREFIX/bin/ucx_info, so go up to the prefix. */
    for (int up = 0; up < 2; up++) {
        char *slash = strrchr(path, '/');
        *(slash != NULL ? slash : path) = '\0';
    }
    return strncmp(basename(ucx), "ucx_", strlen("ucx_")) == 0 && find_under(path, found);
}
