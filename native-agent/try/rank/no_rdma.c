#include "rank/no_rdma.h"

#include "protocol/process.h"
#include "rank/rank.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define VERBS_MODULE "libuct_ib.so.0"
#define MLX5_MODULE "libuct_ib_mlx5.so.0" /* part of the other before UCX 1.18 */

/* Before this release of UCX 1, denying RC denies UD too. */
#define UD_OUTLIVES_RC_SINCE 15

/*
 * Whether UCX_TLS explains why UCX has no RDMA transport. A list that denies only some of RC, DC
 * and UD does not, since a working card would have the others.
 */
static bool transports_exclude_rdma(const char *setting)
{
    char copy[256];
    bool denies = setting[0] == '^';
    bool names_rdma = false;
    bool names_rc = false;
    bool names_dc = false;
    bool names_ud = false;
    text_format(copy, sizeof copy, "%s", setting + denies);
    char *rest = copy;
    for (const char *name = NULL; (name = strsep(&rest, ",")) != NULL;) {
        name += name[0] == '\\';
        bool names_all = strcmp(name, "all") == 0 || strcmp(name, "ib") == 0;
        names_rdma |= names_all || transport_is_rdma(name);
        names_rc |= names_all || strncmp(name, "rc", strlen("rc")) == 0;
        names_dc |= names_all || strncmp(name, "dc", strlen("dc")) == 0;
        names_ud |= names_all || strncmp(name, "ud", strlen("ud")) == 0;
    }
    bool ud_goes_with_rc = ucp.major == 1 && ucp.minor < UD_OUTLIVES_RC_SINCE;
    return denies ? names_rc && names_dc && (names_ud || ud_goes_with_rc) : !names_rdma;
}

/*
 * Whether UCX_NET_DEVICES names only network interfaces. A card's port has a colon in its name, and
 * an interface has none.
 */
static bool devices_exclude_rdma(const struct link *link)
{
    const char *setting = link->devices;
    return link->has_tcp && setting[0] != '^' && strcmp(setting, "all") != 0 &&
           strchr(setting, ':') == NULL && strstr(setting, "mlx") == NULL;
}

/* Where UCX looks for a module: in a directory beside libucs. */
static void find_module(const char *name, char path[PATH_MAX])
{
    Dl_info ucs = {.dli_fname = ""};
    dladdr(*(void **)&ucp.status_string, &ucs);
    int directory = (int)(basename(ucs.dli_fname) - ucs.dli_fname);
    snprintf(path, PATH_MAX, "%.*sucx/%s", directory, ucs.dli_fname, name);
}

static bool is_loaded(const char *name)
{
    return dlopen(name, RTLD_LAZY | RTLD_NOLOAD) != NULL;
}

/*
 * Records why an installed module did not load, which UCX logs only at the debug level. A child
 * process tries to load it, so that a module that UCX_MODULES leaves out stays out of this one.
 */
static void note_unloaded_module(const char *name)
{
    char path[PATH_MAX];
    find_module(name, path);
    if (report->unloaded_module[0] != '\0' || is_loaded(name) || access(path, F_OK) != 0) {
        return;
    }
    pid_t child = process_fork();
    if (child == 0) {
        if (dlopen(path, RTLD_LAZY) == NULL) {
            text_format(report->unloaded_module, sizeof report->unloaded_module,
                        "UCX's module %s does not load: %s", name, dlerror());
        }
        _exit(0);
    }
    if (child > 0) {
        waitpid(child, NULL, 0);
    }
}

static void check_modules(void)
{
    char path[PATH_MAX];
    find_module(VERBS_MODULE, path);
    if (report->unloaded_module[0] != '\0') {
        rank_fail(FAULT_BROKEN_INSTALL, "%s", report->unloaded_module);
    }
    if (!is_loaded(VERBS_MODULE) && access(path, F_OK) != 0) {
        rank_fail(FAULT_BROKEN_INSTALL, "UCX has no InfiniBand module: %s is missing", path);
    }
}

/* Fails the rank if the libibverbs that UCX has loaded lists no device, or cannot open one. */
static void check_verbs(void)
{
    void *verbs = dlopen("libibverbs.so.1", RTLD_LAZY | RTLD_NOLOAD);
    void **(*list_devices)(int *count) = NULL;
    void *(*open_device)(void *device) = NULL;
    const char *(*device_name)(void *device) = NULL;
    if (verbs == NULL) {
        return;
    }
    *(void **)&list_devices = dlsym(verbs, "ibv_get_device_list");
    *(void **)&open_device = dlsym(verbs, "ibv_open_device");
    *(void **)&device_name = dlsym(verbs, "ibv_get_device_name");
    void **devices = list_devices(NULL);
    if (devices == NULL || devices[0] == NULL) {
        rank_fail(FAULT_NO_RDMA, "libibverbs lists no device");
    }
    if (open_device(devices[0]) == NULL) {
        rank_fail(FAULT_NO_RDMA, "%s does not open: %s", device_name(devices[0]), strerror(errno));
    }
}

void no_rdma_check_context(const struct link *link)
{
    char *choice = report->no_rdma_by_choice;
    note_unloaded_module(VERBS_MODULE);
    note_unloaded_module(MLX5_MODULE);
    if (link->rails.count > 0) {
        return;
    }
    if (transports_exclude_rdma(link->transports)) {
        text_format(choice, sizeof report->no_rdma_by_choice, "UCX_TLS=%s", link->transports);
    } else if (devices_exclude_rdma(link)) {
        text_format(choice, sizeof report->no_rdma_by_choice, "UCX_NET_DEVICES=%s", link->devices);
    } else {
        check_modules();
        check_verbs();
        rank_fail(FAULT_NO_RDMA,
                  "it lists no RDMA transport with UCX_TLS=%s and UCX_NET_DEVICES=%s",
                  link->transports, link->devices);
    }
}

void no_rdma_check_lanes(const struct link *link)
{
    for (unsigned i = 0; i < link->pass->lane_count; i++) {
        if (transport_is_rdma(link->pass->lanes[i].transport)) {
            return;
        }
    }
    if (report->no_rdma_by_choice[0] == '\0') {
        rank_fail(FAULT_NO_RDMA, "UCX has RDMA transports here, and chose none of them");
    }
}
