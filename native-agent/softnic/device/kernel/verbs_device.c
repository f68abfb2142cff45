/* Opening the device, and what it says of itself. */
#include "kernel/uverbs.h"

#include <errno.h>

/* With an older kernel or libmlx5, a context gets all its pages at the start, and a thread domain
 * gets none. */
static int give_static_pages(struct context *context, struct mlx5_ib_alloc_ucontext_resp *driver)
{
    driver->tot_bfregs = STATIC_UAR_PAGES * REGISTERS_PER_UAR;
    for (size_t i = 0; i < STATIC_UAR_PAGES; i++) {
        context->static_pages[i] = uar_new(context, has(FEATURE_BLUEFLAME));
        if (context->static_pages[i] == NULL) {
            return ENOMEM;
        }
    }
    return 0;
}

int uverbs_get_context(const struct command *command)
{
    const struct mlx5_ib_alloc_ucontext_req_v2 *request = command->driver_in;
    struct ib_uverbs_get_context_resp *response = command->out;
    struct mlx5_ib_alloc_ucontext_resp *driver = command->driver_out;
    struct context *context = command->context;

    context->devx = (request->flags & MLX5_IB_ALLOC_UCTX_DEVX) != 0;
    if (context->devx && !has(FEATURE_DEVX)) {
        return EOPNOTSUPP;
    }
    *driver = (struct mlx5_ib_alloc_ucontext_resp){
        .qp_tab_size = 1 << 18,
        .bf_reg_size = has(FEATURE_BLUEFLAME) ? 2 * HALF_BYTES : 0,
        .cache_line_size = 64,
        .max_sq_desc_sz = 1024,
        .max_rq_desc_sz = 512,
        .max_send_wqebb = MAX_WORK_REQUESTS,
        .max_recv_wr = MAX_WORK_REQUESTS,
        .max_srq_recv_wr = MAX_WORK_REQUESTS,
        .num_ports = (uint16_t)(1 + config_representors(&simulation.config, context->device)),
        .response_length = (uint32_t)command->driver_out_size,
        .cqe_version = 1,
        .cmds_supp_uhw = MLX5_USER_CMDS_SUPP_UHW_QUERY_DEVICE | MLX5_USER_CMDS_SUPP_UHW_CREATE_AH,
        .log_uar_size = (uint32_t)__builtin_ctzl(uar_bytes()),
        .num_uars_per_page = 1,
    };
    bool old_kernel = has(FEATURE_BLUEFLAME) && !has(FEATURE_THREAD_DOMAIN);
    bool old_library = (request->lib_caps & MLX5_LIB_CAP_DYN_UAR) == 0;
    if ((old_kernel || old_library) && give_static_pages(context, driver) != 0) {
        return ENOMEM;
    }
    context->async = channel_new(context);
    if (context->async == NULL) {
        return EMFILE;
    }
    response->async_fd = (uint32_t)context->async->program_fd;
    response->num_comp_vectors = 1;
    return 0;
}

int uverbs_query_device(const struct command *command)
{
    const struct profile *profile = simulation.config.profile;
    struct ib_uverbs_ex_query_device_resp *response = command->out;
    struct mlx5_ib_query_device_resp *driver = command->driver_out;
    uint64_t guid = htobe64(identity_guid(&simulation.config, command->context->device));

    response->base = (struct ib_uverbs_query_device_resp){
        .fw_ver = (uint64_t)profile->firmware_major << 32 | FIRMWARE_MINOR << 16,
        .node_guid = guid,
        .sys_image_guid = guid,
        .max_mr_size = UINT64_MAX,
        .page_size_cap = ~0xfffULL,
        .vendor_id = 0x2c9,
        .vendor_part_id = identity_pci_id(&simulation.config, command->context->device),
        .max_qp = QPS_PER_STATION,
        .max_qp_wr = MAX_WORK_REQUESTS,
        .device_cap_flags = IBV_DEVICE_SYS_IMAGE_GUID | IBV_DEVICE_RC_RNR_NAK_GEN,
        .max_sge = MAX_SCATTER_ENTRIES,
        .max_sge_rd = MAX_SCATTER_ENTRIES,
        .max_cq = MAX_OBJECTS,
        .max_cqe = MAX_CQ_ENTRIES,
        .max_mr = MAX_OBJECTS,
        .max_pd = MAX_OBJECTS,
        .max_qp_rd_atom = MAX_READS_IN_FLIGHT,
        .max_res_rd_atom = MAX_READS_IN_FLIGHT * QPS_PER_STATION,
        .max_qp_init_rd_atom = MAX_READS_IN_FLIGHT,
        .atomic_cap = has(FEATURE_ATOMICS) ? IBV_ATOMIC_HCA : IBV_ATOMIC_NONE,
        .max_ah = MAX_OBJECTS,
        .max_srq = MAX_OBJECTS,
        .max_srq_wr = MAX_WORK_REQUESTS - 1,
        .max_srq_sge = MAX_SCATTER_ENTRIES + 1,
        .max_pkeys = (uint16_t)link_of(command->context->device)->pkey_count,
        .local_ca_ack_delay = 16,
        .phys_port_cnt =
            (uint8_t)(1 + config_representors(&simulation.config, command->context->device)),
    };
    response->device_cap_flags_ex = response->base.device_cap_flags;
    response->response_length = (uint32_t)command->out_size;
    driver->response_length = (uint32_t)command->driver_out_size;
    driver->flags = MLX5_IB_QUERY_DEV_RESP_FLAGS_SCAT2CQE_DCT;
    return 0;
}

int uverbs_query_port(const struct command *command)
{
    enum {
        PHYS_POLLING = 2,
        PHYS_LINK_UP = 5,
        SPEED_HDR = 64,
        SPEED_NDR = 128
    };
    static const uint8_t width_codes[] = {[1] = 1, [2] = 16, [4] = 2};
    const struct ib_uverbs_query_port *request = command->in;
    struct ib_uverbs_query_port_resp *response = command->out;
    const struct config *config = &simulation.config;
    unsigned device = command->context->device;
    bool representor = request->port_num > PORT_NUMBER;
    bool roce = link_of(device)->roce;
    struct link_state link = ledger_link_state(simulation.ledger, config, device);
    link.state = representor ? PORT_STATE_ACTIVE : link.state;

    if (request->port_num < PORT_NUMBER ||
        request->port_num > PORT_NUMBER + config_representors(config, device)) {
        return EINVAL;
    }
    *response = (struct ib_uverbs_query_port_resp){
        .max_msg_sz = MAX_MESSAGE_BYTES,
        .gid_tbl_len = representor ? 0 : GID_TABLE_LENGTH,
        .pkey_tbl_len = representor ? 0 : (uint16_t)link_of(device)->pkey_count,
        .lid = identity_lid(config, device),
        .sm_lid = roce ? 0 : 1,
        .state = (uint8_t)link.state,
        .max_mtu = IBV_MTU_4096,
        .active_mtu = (uint8_t)__builtin_ctz(port_mtu_bytes(device) / mtu_bytes(0)),
        .max_vl_num = 1,
        .active_width = width_codes[link.lanes],
        .active_speed = link.lane_gigabits == 100 ? SPEED_NDR : SPEED_HDR,
        .phys_state = link.state == PORT_STATE_DOWN ? PHYS_POLLING : PHYS_LINK_UP,
        .link_layer = roce ? IBV_LINK_LAYER_ETHERNET : IBV_LINK_LAYER_INFINIBAND,
        .flags = roce ? IBV_QPF_GRH_REQUIRED : 0,
    };
    return 0;
}

int uverbs_create_channel(const struct command *command)
{
    struct ib_uverbs_create_comp_channel_resp *response = command->out;
    struct channel *channel = channel_new(command->context);
    if (channel == NULL) {
        return EMFILE;
    }
    response->fd = (uint32_t)channel->program_fd;
    return 0;
}
