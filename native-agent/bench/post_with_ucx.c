/* Posts with UCX's uct_ep_put_short on rc_mlx5, in the modes that its environment gives. */
#include "posts.h"

#include <sched.h>
#include <string.h>
#include <uct/api/uct.h>

struct loopback {
    uct_component_h component;
    uct_md_h domain;
    uct_worker_h worker;
    uct_iface_h interface;
    uct_ep_h endpoint;
    uct_rkey_bundle_t key;
};

MEASURED ucs_status_t measured_put_short(uct_ep_h endpoint, const void *data, unsigned length,
                                         uint64_t address, uct_rkey_t key);

ucs_status_t measured_put_short(uct_ep_h endpoint, const void *data, unsigned length,
                                uint64_t address, uct_rkey_t key)
{
    return uct_ep_put_short(endpoint, data, length, address, key);
}

static void check(ucs_status_t status)
{
    require(status == UCS_OK, ucs_status_string(status));
}

static uct_component_h find_ib_component(void)
{
    uct_component_h *components = NULL;
    unsigned count = 0;
    check(uct_query_components(&components, &count));
    uct_component_h found = NULL;
    for (unsigned i = 0; i < count; i++) {
        uct_component_attr_t attributes = {.field_mask = UCT_COMPONENT_ATTR_FIELD_NAME};
        check(uct_component_query(components[i], &attributes));
        found = strcmp(attributes.name, "ib") == 0 ? components[i] : found;
    }
    uct_release_component_list(components);
    require(found != NULL, "UCX has no ib component");
    return found;
}

static void open_interface(struct loopback *loop)
{
    uct_md_config_t *domain_config = NULL;
    loop->component = find_ib_component();
    check(uct_md_config_read(loop->component, NULL, NULL, &domain_config));
    check(uct_md_open(loop->component, "mlx5_0", domain_config, &loop->domain));
    ucs_async_context_t *async = NULL;
    check(ucs_async_context_create(UCS_ASYNC_MODE_THREAD_SPINLOCK, &async));
    check(uct_worker_create(async, UCS_THREAD_MODE_SINGLE, &loop->worker));
    uct_iface_config_t *config = NULL;
    check(uct_md_iface_config_read(loop->domain, "rc_mlx5", NULL, NULL, &config));
    uct_iface_params_t parameters = {
        .field_mask = UCT_IFACE_PARAM_FIELD_OPEN_MODE | UCT_IFACE_PARAM_FIELD_DEVICE,
        .open_mode = UCT_IFACE_OPEN_MODE_DEVICE,
        .mode.device = {.tl_name = "rc_mlx5", .dev_name = "mlx5_0:1"},
    };
    check(uct_iface_open(loop->domain, loop->worker, &parameters, config, &loop->interface));
    uct_iface_progress_enable(loop->interface, UCT_PROGRESS_SEND | UCT_PROGRESS_RECV);
}

static void connect_to_self(struct loopback *loop, void *target, size_t length)
{
    static uint64_t device_address[64];
    static uint64_t endpoint_address[64];
    static uint64_t packed_key[64];
    uct_ep_params_t parameters = {.field_mask = UCT_EP_PARAM_FIELD_IFACE, .iface = loop->interface};
    check(uct_ep_create(&parameters, &loop->endpoint));
    check(uct_iface_get_device_address(loop->interface, (uct_device_addr_t *)device_address));
    check(uct_ep_get_address(loop->endpoint, (uct_ep_addr_t *)endpoint_address));
    check(uct_ep_connect_to_ep(loop->endpoint, (uct_device_addr_t *)device_address,
                               (uct_ep_addr_t *)endpoint_address));
    uct_mem_h memory = NULL;
    check(uct_md_mem_reg(loop->domain, target, length, UCT_MD_MEM_ACCESS_RMA, &memory));
    check(uct_md_mkey_pack(loop->domain, memory, packed_key));
    check(uct_rkey_unpack(loop->component, packed_key, &loop->key));
}

int main(void)
{
    static uint64_t target;
    struct loopback loop;
    open_interface(&loop);
    connect_to_self(&loop, &target, sizeof target);
    for (uint64_t value = 1; value <= POSTS; value++) {
        check(measured_put_short(loop.endpoint, &value, sizeof value, (uintptr_t)&target,
                                 loop.key.rkey));
        while (value % BURST == 0 && uct_ep_flush(loop.endpoint, 0, NULL) == UCS_INPROGRESS) {
            uct_worker_progress(loop.worker);
            sched_yield();
        }
    }
    require(target == POSTS, "the last write did not land");
    uct_ep_destroy(loop.endpoint);
    uct_iface_close(loop.interface);
    return EXIT_SUCCESS;
}
