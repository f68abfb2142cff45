/* The kernel's uverbs interface: commands by write(), and the few that exist only as ioctls. */
#ifndef SOFTNIC_UVERBS_H
#define SOFTNIC_UVERBS_H

#include "objects/objects.h"

#include <infiniband/verbs.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/mlx5-abi.h>
#include <rdma/rdma_user_ioctl_cmds.h>

/* The four parts of a command. Each is zero-padded, so a handler may use its newest layout. */
struct command {
    struct context *context;
    const void *in;
    const void *driver_in;
    void *out;
    void *driver_out;
    size_t out_size;
    size_t driver_out_size;
};

/* These and the handlers return 0 or an errno. */
int uverbs_write(struct context *context, const void *bytes, size_t size);
int uverbs_ioctl(struct context *context, unsigned long request, void *argument);
int uverbs_ioctl_get_context(struct context *context, struct ib_uverbs_ioctl_hdr *header);
int uverbs_ioctl_async_events(const struct context *context, struct ib_uverbs_ioctl_hdr *header);

int uverbs_get_context(const struct command *command);
int uverbs_query_device(const struct command *command);
int uverbs_query_port(const struct command *command);
int uverbs_create_channel(const struct command *command);
int uverbs_alloc_pd(const struct command *command);
int uverbs_dealloc_pd(const struct command *command);
int uverbs_reg_mr(const struct command *command);
int uverbs_dereg_mr(const struct command *command);
int uverbs_create_ah(const struct command *command);
int uverbs_destroy_ah(const struct command *command);
int uverbs_create_cq(const struct command *command);
int uverbs_modify_cq(const struct command *command);
int uverbs_destroy_cq(const struct command *command);
int uverbs_create_srq(const struct command *command);
int uverbs_modify_srq(const struct command *command);
int uverbs_query_srq(const struct command *command);
int uverbs_destroy_srq(const struct command *command);
int uverbs_create_qp(const struct command *command);
int uverbs_modify_qp(const struct command *command);
int uverbs_query_qp(const struct command *command);
int uverbs_destroy_qp(const struct command *command);

#endif
