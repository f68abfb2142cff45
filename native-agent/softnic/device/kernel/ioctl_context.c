/* Opening the device by ioctl. Only this way tells libibverbs that the kernel takes optional access
 * flags. A library that opens it by write() drops IBV_ACCESS_RELAXED_ORDERING from every key.
 */
#include "kernel/uverbs.h"

#include <errno.h>
#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/ib_user_ioctl_verbs.h>
#include <string.h>
#include <sys/param.h>

static struct ib_uverbs_attr *find(struct ib_uverbs_ioctl_hdr *header, unsigned id)
{
    for (size_t i = 0; i < header->num_attrs; i++) {
        if (header->attrs[i].attr_id == id) {
            return &header->attrs[i];
        }
    }
    return NULL;
}

static void give(struct ib_uverbs_attr *output, const void *bytes, size_t size)
{
    if (output != NULL) {
        memset(user_pointer(output->data), 0, output->len);
        memcpy(user_pointer(output->data), bytes, MIN(output->len, size));
        output->flags |= UVERBS_ATTR_F_VALID_OUTPUT;
    }
}

int uverbs_ioctl_get_context(struct context *context, struct ib_uverbs_ioctl_hdr *header)
{
    const struct ib_uverbs_attr *in = find(header, UVERBS_ATTR_UHW_IN);
    struct ib_uverbs_attr *out = find(header, UVERBS_ATTR_UHW_OUT);
    if (context->async != NULL || in == NULL || out == NULL || in->len <= sizeof in->data) {
        return EINVAL;
    }
    if (device_is_absent(context->device)) {
        return EIO;
    }
    struct mlx5_ib_alloc_ucontext_req_v2 request = {0};
    struct ib_uverbs_get_context_resp response = {0};
    struct mlx5_ib_alloc_ucontext_resp driver = {0};
    memcpy(&request, user_pointer(in->data), MIN(in->len, sizeof request));
    int error = uverbs_get_context(&(struct command){.context = context,
                                                     .driver_in = &request,
                                                     .out = &response,
                                                     .driver_out = &driver,
                                                     .driver_out_size = out->len});
    if (error == 0) {
        const uint64_t support = IB_UVERBS_CORE_SUPPORT_OPTIONAL_MR_ACCESS;
        give(out, &driver, sizeof driver);
        give(find(header, UVERBS_ATTR_GET_CONTEXT_NUM_COMP_VECTORS), &response.num_comp_vectors,
             sizeof response.num_comp_vectors);
        give(find(header, UVERBS_ATTR_GET_CONTEXT_CORE_SUPPORT), &support, sizeof support);
    }
    return error;
}

/*
 * Returns the context's channel for asynchronous events, which was made when the context was
 * opened.
 */
int uverbs_ioctl_async_events(const struct context *context, struct ib_uverbs_ioctl_hdr *header)
{
    struct ib_uverbs_attr *descriptor = find(header, UVERBS_ATTR_ASYNC_EVENT_ALLOC_FD_HANDLE);
    if (context->async == NULL || descriptor == NULL) {
        return EINVAL;
    }
    descriptor->data = (uint64_t)context->async->program_fd;
    return 0;
}
