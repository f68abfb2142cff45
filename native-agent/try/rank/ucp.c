#include "rank/ucp.h"

#include "rank/rank.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

enum {
    OLDEST_MINOR = 12
};

struct ucp_library ucp;

static void *find_function(void *handle, const char *name)
{
    void *function = dlsym(handle, name);
    if (function == NULL) {
        rank_fail(FAULT_BROKEN_INSTALL, "it has no function %s", name);
    }
    return function;
}

static void read_version(void *handle)
{
    unsigned release = 0;
    *(void **)&ucp.get_version = find_function(handle, "ucp_get_version");
    ucp.get_version(&ucp.major, &ucp.minor, &release);
    text_format(report->version, sizeof report->version, "%u.%u.%u", ucp.major, ucp.minor, release);
    if (ucp.major == 1 && ucp.minor < OLDEST_MINOR) {
        rank_fail(FAULT_NO_UCX, "UCX %s is too old for the trial job, which needs 1.%d or later",
                  report->version, OLDEST_MINOR);
    }
}

void ucp_load(const char *library)
{
    /* Lazy and global, as for a program that is linked with it. */
    void *handle = dlopen(library, RTLD_LAZY | RTLD_GLOBAL);
    if (handle == NULL) {
        const char *error = dlerror();
        /* The loader's message starts with the file that it could not take. */
        bool absent = strncmp(error, library, strlen(library)) == 0 &&
                      strstr(error, "cannot open shared object file") != NULL;
        rank_fail(absent ? FAULT_NO_UCX : FAULT_BROKEN_INSTALL, "%s", error);
    }
    ucp_report_libraries();
    read_version(handle);
#define UCP_FIND(result, name, parameters)                                                         \
    *(void **)&ucp.name = find_function(handle, "ucp_" #name);
    UCP_FUNCTIONS(UCP_FIND)
    *(void **)&ucp.status_string = find_function(handle, "ucs_status_string");
}

static int report_library(struct dl_phdr_info *object, size_t size, void *unused)
{
    static const char *const PREFIXES[] = {"libucp", "libucs",     "libuct",
                                           "libucm", "libibverbs", "libmlx5"};
    (void)size;
    (void)unused;
    const char *name = basename(object->dlpi_name);
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++) {
        char path[PATH_MAX];
        if (strncmp(name, PREFIXES[i], strlen(PREFIXES[i])) == 0 &&
            realpath(object->dlpi_name, path) != NULL) {
            paths_add(&report->libraries, path);
        }
    }
    return 0;
}

void ucp_report_libraries(void)
{
    dl_iterate_phdr(report_library, NULL);
}
