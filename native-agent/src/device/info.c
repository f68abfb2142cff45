#include "device/info.h"

#include "device/cpu.h"
#include "device/endpoint.h"
#include "device/listing.h"
#include "device/memlock.h"
#include "device/optional.h"
#include "device/port_info.h"
#include "device/sysfs.h"

#include <errno.h>
#include <inttypes.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

static json_t *describe_answer(enum answer answer)
{
    return answer == UNKNOWN ? json_null() : json_boolean(answer == YES);
}

static json_t *describe_cpu(void)
{
    struct cpu cpu = cpu_detect();
    return json_pack("{ss s{sb so ss}}", "arch", cpu.arch, "ls64", "supported", cpu.ls64, "hwcap3",
                     json_sprintf("0x%" PRIx64, cpu.hwcap3), "reason", cpu.ls64_reason);
}

/* libmlx5 gives its version only in its file's name, libmlx5.so.1.24.RELEASE.0. */
static int describe_if_libmlx5(struct dl_phdr_info *library, size_t size, void *out)
{
    (void)size;
    static const char PREFIX[] = "/libmlx5.so.";
    char *path = strstr(library->dlpi_name, PREFIX) ? realpath(library->dlpi_name, NULL) : NULL;
    const char *name = path != NULL ? strstr(path, PREFIX) : NULL;
    if (name != NULL) {
        const char *version = name + strlen(PREFIX);
        const char *dot = strchr(version, '.');
        dot = dot != NULL ? strchr(dot + 1, '.') : NULL;
        *(json_t **)out = json_pack("{ss so?}", "version", version, "release",
                                    dot != NULL ? json_integer(strtol(dot + 1, NULL, 10)) : NULL);
    }
    free(path);
    return name != NULL;
}

static json_t *describe_sysfs(const struct ibv_device *handle)
{
    char board[64];
    char address[64];
    char speed[64];
    char width[16];
    char node[16];
    bool linked = sysfs_read(handle, "device/current_link_speed", speed, sizeof speed) &&
                  sysfs_read(handle, "device/current_link_width", width, sizeof width) &&
                  strncmp(speed, "Unknown", strlen("Unknown")) != 0;
    bool placed = sysfs_read(handle, "device/numa_node", node, sizeof node) && node[0] != '-';
    return json_pack(
        "{sb sb ss? ss? so? so?}", "virtualFunction", sysfs_is_virtual_function(handle),
        "managesSwitches", sysfs_manages_switches(handle), "boardId",
        sysfs_read(handle, "board_id", board, sizeof board) ? board : NULL, "pciAddress",
        sysfs_pci_address(handle, address, sizeof address) ? address : NULL, "pcieLink",
        linked ? json_sprintf("%s x%s", speed, width) : NULL, "numaNode",
        placed ? json_integer(strtol(node, NULL, 10)) : NULL);
}

static const char *describe_uar(const struct device *device, bool combining)
{
    int error = device_try_uar(device, combining);
    if (error == 0) {
        return "ok";
    }
    return error == ENOMEM ? "exhausted" : "unsupported";
}

static enum answer takes_umr(const struct device *device)
{
    if (!device->capabilities.devx || device->protection_domain == NULL ||
        OPTIONAL(mlx5dv_create_mkey) == NULL) {
        return UNKNOWN;
    }
    struct mlx5dv_mkey_init_attr attributes = {
        .pd = device->protection_domain,
        .create_flags = MLX5DV_MKEY_INIT_ATTR_FLAGS_INDIRECT,
        .max_entries = 4,
    };
    struct mlx5dv_mkey *key = OPTIONAL(mlx5dv_create_mkey)(&attributes);
    if (key == NULL) {
        return errno == ENOMEM ? UNKNOWN : NO;
    }
    OPTIONAL(mlx5dv_destroy_mkey)(key);
    return YES;
}

/*
 * The set-up paths that the transport has, in UCX's order of preference. DEVX is listed even if it
 * is short of resources now, since UCX would still try it.
 */
static json_t *describe_paths(struct device *device, enum transport_id id, enum answer available)
{
    if (available != YES) {
        return available == NO ? json_array() : json_null();
    }
    json_t *paths = json_array();
    struct outcome outcome = {0};
    if (id != TRANSPORT_UD &&
        (device_take_devx_page(device, &outcome) || outcome.finding != FINDING_SKIPPED)) {
        json_array_append_new(paths, json_string(PATH_NAMES[PATH_DEVX]));
    }
    if (id != TRANSPORT_GGA) {
        json_array_append_new(paths, json_string(PATH_NAMES[PATH_VERBS]));
    }
    return paths;
}

/* Makes a queue pair of each transport, since no query tells both that it works and its BlueFlame
 * size. */
static void describe_transports(struct device *device, const struct outcome *domains, json_t *out)
{
    json_t *transports = json_object();
    for (enum transport_id id = 0; id < TRANSPORT_COUNT; id++) {
        struct outcome outcome = *domains;
        struct endpoint endpoint = {0};
        enum path_id path = id == TRANSPORT_GGA ? PATH_DEVX : PATH_VERBS;
        enum answer available = UNKNOWN;
        if (outcome_passed(&outcome) && endpoint_create(&endpoint, device, id, path, &outcome)) {
            available = YES;
        } else if (outcome.finding == FINDING_SKIPPED) {
            available = NO;
        }
        if (available == YES && path == PATH_VERBS) {
            json_object_set_new(out, "blueflameSize", json_integer(endpoint.layout.bf.size));
        }
        endpoint_destroy(&endpoint);
        json_object_set_new(transports, TRANSPORT_NAMES[id],
                            json_pack("{so ss? so}", "available", describe_answer(available),
                                      "reason", available == YES ? NULL : outcome.reason, "paths",
                                      describe_paths(device, id, available)));
    }
    json_object_set_new(out, "transports", transports);
}

static void describe_capabilities(const struct device *device, json_t *out)
{
    const struct capabilities *can = &device->capabilities;
    enum answer masked = can->devx ? answer_of(can->masked_atomic_bytes_rc != 0) : UNKNOWN;
    json_object_set_new(out, "devx", json_boolean(can->devx));
    json_object_set_new(out, "atomics",
                        json_pack("{ss so so}", "scope", can->atomic_scope, "masked",
                                  describe_answer(masked), "pcie",
                                  describe_answer(can->pcie_atomics)));
    json_object_set_new(out, "offloads",
                        json_pack("{so so so so}", "umr", describe_answer(takes_umr(device)),
                                  "dmaCopy", describe_answer(can->dma_copy), "transpose",
                                  describe_answer(can->transpose), "waitOnData",
                                  describe_answer(can->wait_on_data)));
    json_object_set_new(out, "relaxedKeysOnly", json_boolean(can->relaxed_keys_only));
    json_object_set_new(out, "dpa", describe_answer(can->dpa));
}

static void describe_open_device(struct device *device, json_t *out)
{
    const struct ibv_device_attr *attributes = &device->attributes.orig_attr;
    json_object_set_new(out, "firmware", json_string(attributes->fw_ver));
    json_object_set_new(out, "partId", json_integer(attributes->vendor_part_id));
    json_object_set_new(out, "ports", port_info_collect(device));
    json_object_set_new(out, "uar",
                        json_pack("{ss ss}", "blueflame", describe_uar(device, true), "nonCached",
                                  describe_uar(device, false)));
    struct outcome domains = {0};
    if (device_create_domains(device, &domains)) {
        json_object_set_new(out, "threadDomain", json_boolean(device->thread_domain != NULL));
    }
    describe_transports(device, &domains, out);
    describe_capabilities(device, out);
}

static json_t *describe_device(struct ibv_device *handle)
{
    static const char *const NEED_OPENING[] = {
        "firmware", "partId",  "blueflameSize", "threadDomain", "devx",
        "uar",      "atomics", "offloads",      "dpa",          "relaxedKeysOnly"};
    struct outcome outcome = {0};
    struct device device;
    bool opened = device_open(&device, handle, &outcome);
    json_t *out =
        json_pack("{ss sb ss? s[] s{}}", "name", device.name, "simulated", device.simulated,
                  "error", opened ? NULL : outcome.reason, "ports", "transports");
    describe_members(out, describe_sysfs(handle));
    for (size_t i = 0; i < COUNT_OF(NEED_OPENING); i++) {
        json_object_set_new(out, NEED_OPENING[i], json_null());
    }
    if (opened) {
        describe_open_device(&device, out);
    }
    device_close(&device);
    return out;
}

/* MLX5_SHUT_UP_BF stops libmlx5's own BlueFlame posts. The agent's do not go through libmlx5. */
static bool blueflame_is_shut_up(void)
{
    const char *value = getenv("MLX5_SHUT_UP_BF");
    return value != NULL && strcmp(value, "0") != 0;
}

json_t *info_collect(void)
{
    json_t *devices = json_array();
    bool simulated = false;
    struct device_list list = device_list_get();
    for (size_t i = 0; list.mlx5 != NULL && list.mlx5[i] != NULL; i++) {
        json_t *device = describe_device(list.mlx5[i]);
        simulated |= json_is_true(json_object_get(device, "simulated"));
        json_array_append_new(devices, device);
    }
    device_list_free(&list);

    json_t *libmlx5 = NULL;
    dl_iterate_phdr(describe_if_libmlx5, &libmlx5);
    struct utsname system;
    return json_pack("{ss sb ss? sI sb so so? so}", "version", BELFRY_VERSION, "simulated",
                     simulated, "kernel", uname(&system) == 0 ? system.release : NULL,
                     "memlockBytes", (json_int_t)memlock_limit_bytes(), "shutUpBf",
                     blueflame_is_shut_up(), "cpu", describe_cpu(), "libmlx5", libmlx5, "devices",
                     devices);
}
