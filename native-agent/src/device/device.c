#include "device/device.h"

#include "device/listing.h"
#include "device/memlock.h"
#include "device/optional.h"
#include "device/sysfs.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A libibverbs before rdma-core 28 cannot ask for relaxed ordering, for UCX or for the agent. */
static bool can_relax(void)
{
    return OPTIONAL(ibv_reg_mr_iova2) != NULL;
}

bool device_open(struct device *device, struct ibv_device *handle, struct outcome *outcome)
{
    char board[64];
    *device = (struct device){
        .simulated = sysfs_read(handle, "board_id", board, sizeof board) &&
                     strcmp(board, "SOFTWARE_MODEL") == 0,
        .wait_ms = DEFAULT_WAIT_MS,
    };
    text_format(device->name, sizeof device->name, "%s", handle->name);

    /* An older libmlx5 opens DEVX only when it is asked to, as UCX does. */
    device->context = mlx5dv_open_device(
        handle, &(struct mlx5dv_context_attr){.flags = MLX5DV_CONTEXT_FLAGS_DEVX});
    if (device->context == NULL) {
        device->context = ibv_open_device(handle);
    }
    if (device->context == NULL && errno == ENOMEM) {
        return FAIL(outcome, FINDING_UAR_EXHAUSTED,
                    "%s cannot be opened: it has no doorbell page (UAR) left.", device->name);
    }
    if (device->context == NULL) {
        return FAIL(outcome, FINDING_SETUP_FAILED, "%s cannot be opened at /dev/infiniband/%s: %s.",
                    device->name, handle->dev_name, strerror(errno));
    }
    int error = ibv_query_device_ex(device->context, NULL, &device->attributes);
    if (error != 0) {
        return FAIL_CALL(device, outcome, "query the device", error);
    }
    device->capabilities = capabilities_query(device->context, &device->attributes);
    device->relaxed_ordering = can_relax() && device->capabilities.relaxed_keys_only;
    return true;
}

static bool select_port(struct device *device, const struct selection *selection,
                        struct outcome *outcome)
{
    uint8_t wanted = selection->port;
    uint8_t count = device->attributes.orig_attr.phys_port_cnt;
    if (wanted > count || count == 0) {
        return FAIL(outcome, FINDING_NO_DEVICE, "%s has no port %u: it has %u.", device->name,
                    wanted, count);
    }
    unsigned last = wanted != 0 ? wanted : count;
    for (unsigned number = wanted != 0 ? wanted : 1; number <= last; number++) {
        struct port port;
        int error = port_query(&port, device->context, (uint8_t)number);
        if (error != 0) {
            return FAIL_CALL(device, outcome, "query the port", error);
        }
        if (port_is_representor(&port)) {
            continue;
        }
        device->port = port;
        if (port_is_active(&port)) {
            return port_choose(&device->port, device->context, &selection->choices, outcome);
        }
    }
    if (device->port.number == 0) {
        return SKIP(outcome,
                    "%s port %u carries no RDMA: it has no GID table, as a representor has none.",
                    device->name, last);
    }
    return SKIP(outcome, "%s port %u is not active: its state is %s.", device->name,
                device->port.number, port_state_name(&device->port));
}

static bool open_selected(struct device *device, struct ibv_device *handle,
                          const struct selection *selection, struct outcome *outcome)
{
    if (!device_open(device, handle, outcome)) {
        return false;
    }
    device->relaxed_ordering |= can_relax() && selection->relaxed_ordering;
    return select_port(device, selection, outcome);
}

bool device_select(struct device *device, const struct selection *selection,
                   struct outcome *outcome)
{
    const char *name = selection->device;
    *device = (struct device){0};
    struct ibv_device *known = device_list_recall(name);
    if (known != NULL) {
        return open_selected(device, known, selection, outcome);
    }
    struct device_list list = device_list_get();
    struct outcome last = {0};
    bool selected = false;
    for (size_t i = 0; list.mlx5 != NULL && list.mlx5[i] != NULL && !selected; i++) {
        if (name[0] == '\0' || strcmp(name, list.mlx5[i]->name) == 0) {
            device_close(device);
            last = (struct outcome){0};
            selected = open_selected(device, list.mlx5[i], selection, &last);
        }
    }
    device_list_free(&list);
    outcome_merge(outcome, &last);
    return selected || FAIL(outcome, FINDING_NO_DEVICE, "This node has no mlx5 device%s%s.",
                            name[0] != '\0' ? " named " : "", name);
}

bool device_create_domains(struct device *device, struct outcome *outcome)
{
    if (getenv("MLX5_QP_SIGNATURE") != NULL) {
        return FAIL(outcome, FINDING_SETUP_FAILED,
                    "MLX5_QP_SIGNATURE is set, and the agent does not sign its WQEs. Unset it.");
    }
    device->protection_domain = ibv_alloc_pd(device->context);
    if (device->protection_domain == NULL) {
        return FAIL_CALL(device, outcome, "allocate a protection domain", errno);
    }
    /*
     * Without a thread domain, the queues take libmlx5's shared registers. That is safe here,
     * because nothing else in this process posts.
     */
    device->thread_domain = ibv_alloc_td(device->context, &(struct ibv_td_init_attr){0});
    if (device->thread_domain == NULL) {
        device->queue_domain = device->protection_domain;
        return errno != ENOMEM || FAIL_CALL(device, outcome, "allocate a thread domain", errno);
    }
    struct ibv_parent_domain_init_attr parent = {
        .pd = device->protection_domain,
        .td = device->thread_domain,
    };
    device->queue_domain = ibv_alloc_parent_domain(device->context, &parent);
    return device->queue_domain != NULL ||
           FAIL_CALL(device, outcome, "allocate a parent domain", errno);
}

void device_close(struct device *device)
{
    if (device->devx_page != NULL) {
        mlx5dv_devx_free_uar(device->devx_page);
    }
    if (device->queue_domain != NULL && device->queue_domain != device->protection_domain) {
        ibv_dealloc_pd(device->queue_domain);
    }
    if (device->thread_domain != NULL) {
        ibv_dealloc_td(device->thread_domain);
    }
    if (device->protection_domain != NULL) {
        ibv_dealloc_pd(device->protection_domain);
    }
    if (device->context != NULL) {
        ibv_close_device(device->context);
    }
    *device = (struct device){0};
}

struct doorbell_register *device_register(struct device *device, void *base, uint32_t half_bytes)
{
    for (size_t i = 0; i < device->register_count; i++) {
        struct doorbell_register *known = &device->registers[i];
        if (known->half == (uintptr_t)base || (known->half ^ BLUEFLAME_BYTES) == (uintptr_t)base) {
            return known;
        }
    }
    assert(device->register_count < DEVICE_MAX_REGISTERS);
    struct doorbell_register *added = &device->registers[device->register_count++];
    doorbell_register_init(added, base, half_bytes);
    return added;
}

bool device_resolve(const struct device *device, struct ibv_ah_attr route,
                    struct mlx5_wqe_av *vector, struct outcome *outcome)
{
    struct ibv_ah *handle = ibv_create_ah(device->protection_domain, &route);
    if (handle == NULL) {
        return FAIL_CALL(device, outcome, "create an address handle", errno);
    }
    struct mlx5dv_ah layout = {0};
    int error = mlx5dv_init_obj(&(struct mlx5dv_obj){.ah = {handle, &layout}}, MLX5DV_OBJ_AH);
    if (error == 0) {
        *vector = *layout.av;
    }
    /*
     * On mlx5 an address handle is only the bytes that were just copied, so it can be destroyed at
     * once.
     */
    ibv_destroy_ah(handle);
    return error == 0 || FAIL_CALL(device, outcome, "read an address vector", error);
}

bool device_loopback_is_routed(const struct device *device, char router[MAC_TEXT_BYTES])
{
    const struct ibv_device *handle = device->context->device;
    char interface[IF_NAMESIZE];
    char own[MAC_TEXT_BYTES];
    struct mlx5_wqe_av vector;
    if (!sysfs_gid_interface(handle, &device->port.gid, interface) ||
        !sysfs_interface_mac(handle, interface, own, sizeof own) ||
        strcmp(own, "00:00:00:00:00:00") == 0 ||
        !device_resolve(device, device->port.own_address, &vector, &(struct outcome){0})) {
        return false;
    }
    const uint8_t *mac = vector.rmac;
    text_format(router, MAC_TEXT_BYTES, "%02x:%02x:%02x:%02x:%02x:%02x", mac[0], mac[1], mac[2],
                mac[3], mac[4], mac[5]);
    return strcmp(router, own) != 0;
}

/* UCX asks for a non-cached page of its own, a type that libmlx5 has from release 45. Under an
 * older one, the context's shared page stands in: a job may bring its own libmlx5, and the two are
 * mapped alike. */
static struct mlx5dv_devx_uar *allocate_uar(const struct device *device, bool combining)
{
    const uint32_t non_cached_dedicated = UINT32_C(1) << 31;
    struct mlx5dv_devx_uar *uar = mlx5dv_devx_alloc_uar(
        device->context, combining ? MLX5DV_UAR_ALLOC_TYPE_BF : non_cached_dedicated);
    if (uar == NULL && !combining && errno == EOPNOTSUPP) {
        uar = mlx5dv_devx_alloc_uar(device->context, MLX5DV_UAR_ALLOC_TYPE_NC);
    }
    return uar;
}

bool device_take_devx_page(struct device *device, struct outcome *outcome)
{
    if (device->capabilities.no_devx_path != NULL) {
        return SKIP(outcome, "%s %s.", device->name, device->capabilities.no_devx_path);
    }
    if (device->devx_page != NULL) {
        return true;
    }
    device->devx_page = allocate_uar(device, true);
    device->devx_blueflame_bytes = device->devx_page != NULL ? BLUEFLAME_BYTES : 0;
    if (device->devx_page == NULL && errno == EOPNOTSUPP) {
        device->devx_page = allocate_uar(device, false);
    }
    if (device->devx_page != NULL) {
        return true;
    }
    if (errno == ENOMEM) {
        return FAIL(outcome, FINDING_UAR_EXHAUSTED, "%s has no doorbell page (UAR) left for DEVX.",
                    device->name);
    }
    return errno == EOPNOTSUPP
               ? SKIP(outcome, "%s gives DEVX no doorbell page of either type.", device->name)
               : FAIL_CALL(device, outcome, "allocate a doorbell page", errno);
}

int device_try_uar(const struct device *device, bool combining)
{
    struct mlx5dv_devx_uar *uar = allocate_uar(device, combining);
    if (uar == NULL) {
        return errno != 0 ? errno : EOPNOTSUPP;
    }
    mlx5dv_devx_free_uar(uar);
    return 0;
}

void device_blame(const struct device *device, struct outcome *outcome, const char *action,
                  int error)
{
    long long limit = memlock_limit_bytes();
    /*
     * Without a thread domain, ENOMEM can mean that the doorbell pages have run out. With one it
     * cannot, since the domain already has its register.
     */
    if (error == ENOMEM && device->thread_domain == NULL &&
        device_try_uar(device, true) == ENOMEM) {
        outcome_record(outcome, FINDING_UAR_EXHAUSTED,
                       "%s: cannot %s, since the device has no doorbell page (UAR) left.",
                       device->name, action);
    } else if ((error == ENOMEM && limit >= 0) || (error == EPERM && limit == 0)) {
        outcome_record(outcome, FINDING_MEMLOCK_LIMIT,
                       "%s: cannot %s within the locked-memory limit of %lld bytes.", device->name,
                       action, limit);
    } else {
        outcome_record(outcome, FINDING_SETUP_FAILED, "%s: cannot %s: %s.", device->name, action,
                       strerror(error));
    }
}
