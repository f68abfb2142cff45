/*
 * The ioctl methods that have no equivalent in write(). libibverbs falls back to write() for all
 * the others.
 */
#include "kernel/uverbs.h"

#include "kernel/firmware/firmware.h"

#include <errno.h>
#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/mlx5_user_ioctl_cmds.h>
#include <rdma/mlx5_user_ioctl_verbs.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <string.h>

/* A method's attributes are numbered from here, in the order of its declaration. */
enum {
    FIRST_ATTRIBUTE = 1U << UVERBS_ID_NS_SHIFT,
    MAX_ATTRIBUTES = 7
};

struct call {
    struct context *context;
    struct ib_uverbs_attr *attributes[MAX_ATTRIBUTES];
};

static struct ib_uverbs_attr *attribute(const struct call *call, unsigned id)
{
    return call->attributes[id - FIRST_ATTRIBUTE];
}

/* A number or a handle that the program passed. */
static uint64_t value_of(const struct call *call, unsigned id)
{
    return attribute(call, id)->data;
}

/* Up to 8 bytes travel in the attribute itself. */
static struct section bytes_of(const struct call *call, unsigned id)
{
    struct ib_uverbs_attr *in = attribute(call, id);
    return (struct section){in->len <= sizeof in->data ? (void *)&in->data : user_pointer(in->data),
                            in->len};
}

static void give(const struct call *call, unsigned id, const void *bytes, size_t size)
{
    struct ib_uverbs_attr *output = attribute(call, id);
    memset(user_pointer(output->data), 0, output->len);
    memcpy(user_pointer(output->data), bytes, output->len < size ? output->len : size);
    output->flags |= UVERBS_ATTR_F_VALID_OUTPUT;
}

static void give_number(const struct call *call, unsigned id, uint64_t value)
{
    give(call, id, &value, sizeof value);
}

static int allocate_uar(const struct call *call)
{
    bool write_combining =
        value_of(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_TYPE) == MLX5_IB_UAPI_UAR_ALLOC_TYPE_BF;
    if ((write_combining && !has(FEATURE_BLUEFLAME)) || call->context->static_pages[0] != NULL) {
        return EOPNOTSUPP;
    }
    const struct uar *uar = !write_combining || uar_available(call->context)
                                ? uar_new(call->context, write_combining)
                                : NULL;
    if (uar == NULL) {
        return ENOMEM;
    }
    attribute(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_HANDLE)->data = uar->object.handle;
    give_number(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_MMAP_OFFSET, uar->object.handle * uar_bytes());
    give_number(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_MMAP_LENGTH, uar_bytes());
    give_number(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_PAGE_ID, uar->object.handle);
    return 0;
}

static int destroy_uar(const struct call *call)
{
    uint64_t handle = value_of(call, MLX5_IB_ATTR_UAR_OBJ_DESTROY_HANDLE);
    return object_destroy(object_find(call->context, KIND_UAR, (uint32_t)handle));
}

static int register_umem(const struct call *call)
{
    enum {
        DMABUF_FD = FIRST_ATTRIBUTE + 6 /* not in the kernel headers of Enterprise Linux 8 */
    };
    uint64_t access = value_of(call, MLX5_IB_ATTR_DEVX_UMEM_REG_ACCESS);
    if (attribute(call, DMABUF_FD) != NULL) {
        return EOPNOTSUPP;
    }
    if ((access & ACCESS_WRITING) != 0 && (access & IBV_ACCESS_LOCAL_WRITE) == 0) {
        return EINVAL;
    }
    struct umem *umem = object_new(call->context, KIND_UMEM, sizeof *umem, NULL);
    if (umem == NULL) {
        return ENOMEM;
    }
    umem->start = value_of(call, MLX5_IB_ATTR_DEVX_UMEM_REG_ADDR);
    umem->length = value_of(call, MLX5_IB_ATTR_DEVX_UMEM_REG_LEN);
    umem->writable = (access & ACCESS_WRITING) != 0;
    int error = object_pin(&umem->object, umem->start, umem->length, umem->writable);
    if (error != 0) {
        object_destroy(umem);
        return error;
    }
    attribute(call, MLX5_IB_ATTR_DEVX_UMEM_REG_HANDLE)->data = umem->object.handle;
    give_number(call, MLX5_IB_ATTR_DEVX_UMEM_REG_OUT_ID, umem->object.handle);
    return 0;
}

static int deregister_umem(const struct call *call)
{
    uint64_t handle = value_of(call, MLX5_IB_ATTR_DEVX_UMEM_DEREG_HANDLE);
    return object_destroy(object_find(call->context, KIND_UMEM, (uint32_t)handle));
}

/* The program may use one buffer for a command and its answer, so the answer is made apart. */
static int run_command(const struct call *call, enum purpose purpose, unsigned in_id,
                       unsigned out_id, void **object)
{
    static uint8_t answer[UINT16_MAX];
    struct mailbox mailbox = {
        .context = call->context,
        .in = bytes_of(call, in_id),
        .out = {answer, attribute(call, out_id)->len},
        .object = *object,
    };
    memset(answer, 0, mailbox.out.size);
    int error = firmware_run(&mailbox, purpose);
    give(call, out_id, answer, mailbox.out.size);
    *object = mailbox.object;
    return error;
}

static void *object_of(const struct call *call, unsigned id)
{
    struct object *object = object_at((uint32_t)value_of(call, id));
    return object != NULL && object->context == call->context ? object : NULL;
}

static int general_command(const struct call *call)
{
    return run_command(call, PURPOSE_GENERAL, MLX5_IB_ATTR_DEVX_OTHER_CMD_IN,
                       MLX5_IB_ATTR_DEVX_OTHER_CMD_OUT, &(void *){NULL});
}

static int create_object(const struct call *call)
{
    void *object = NULL;
    int error = run_command(call, PURPOSE_CREATE, MLX5_IB_ATTR_DEVX_OBJ_CREATE_CMD_IN,
                            MLX5_IB_ATTR_DEVX_OBJ_CREATE_CMD_OUT, &object);
    if (error == 0) {
        attribute(call, MLX5_IB_ATTR_DEVX_OBJ_CREATE_HANDLE)->data =
            ((struct object *)object)->handle;
    }
    return error;
}

static int modify_object(const struct call *call)
{
    void *object = object_of(call, MLX5_IB_ATTR_DEVX_OBJ_MODIFY_HANDLE);
    return run_command(call, PURPOSE_MODIFY, MLX5_IB_ATTR_DEVX_OBJ_MODIFY_CMD_IN,
                       MLX5_IB_ATTR_DEVX_OBJ_MODIFY_CMD_OUT, &object);
}

static int query_object(const struct call *call)
{
    void *object = object_of(call, MLX5_IB_ATTR_DEVX_OBJ_QUERY_HANDLE);
    return run_command(call, PURPOSE_QUERY, MLX5_IB_ATTR_DEVX_OBJ_QUERY_CMD_IN,
                       MLX5_IB_ATTR_DEVX_OBJ_QUERY_CMD_OUT, &object);
}

static int destroy_object(const struct call *call)
{
    struct object *object = object_of(call, MLX5_IB_ATTR_DEVX_OBJ_DESTROY_HANDLE);
    return object != NULL && object->by_devx ? object_destroy(object) : EINVAL;
}

static int query_event_queue(const struct call *call)
{
    if (value_of(call, MLX5_IB_ATTR_DEVX_QUERY_EQN_USER_VEC) != 0) {
        return EINVAL;
    }
    give_number(call, MLX5_IB_ATTR_DEVX_QUERY_EQN_DEV_EQN, COMPLETION_EQ);
    return 0;
}

/* A kernel that cannot allocate doorbell pages on demand is also too old for event channels. */
static int create_event_channel(const struct call *call)
{
    if (!has(FEATURE_DEVX_EVENTS) || call->context->static_pages[0] != NULL) {
        return EPROTONOSUPPORT;
    }
    struct channel *channel = channel_new(call->context);
    if (channel == NULL) {
        return EMFILE;
    }
    channel->object.by_devx = true;
    channel->omits_data = (value_of(call, MLX5_IB_ATTR_DEVX_ASYNC_EVENT_FD_ALLOC_FLAGS) &
                           MLX5_IB_UAPI_DEVX_CR_EV_CH_FLAGS_OMIT_DATA) != 0;
    attribute(call, MLX5_IB_ATTR_DEVX_ASYNC_EVENT_FD_ALLOC_HANDLE)->data =
        (uint64_t)channel->program_fd;
    return 0;
}

static int subscribe(const struct call *call)
{
    if (attribute(call, MLX5_IB_ATTR_DEVX_SUBSCRIBE_EVENT_OBJ_HANDLE) == NULL ||
        attribute(call, MLX5_IB_ATTR_DEVX_SUBSCRIBE_EVENT_COOKIE) == NULL) {
        return EOPNOTSUPP; /* events of the whole card, and events by eventfd */
    }
    const struct channel *channel = channel_find(
        call->context, (int)value_of(call, MLX5_IB_ATTR_DEVX_SUBSCRIBE_EVENT_FD_HANDLE));
    struct object *object = object_of(call, MLX5_IB_ATTR_DEVX_SUBSCRIBE_EVENT_OBJ_HANDLE);
    struct section types = bytes_of(call, MLX5_IB_ATTR_DEVX_SUBSCRIBE_EVENT_TYPE_NUM_LIST);
    int error = channel != NULL && channel->object.by_devx && object != NULL ? 0 : EINVAL;
    for (size_t at = 0; error == 0 && at + sizeof(uint16_t) <= types.size; at += sizeof(uint16_t)) {
        struct subscription subscription = {
            .channel = channel->object.handle,
            .cookie = value_of(call, MLX5_IB_ATTR_DEVX_SUBSCRIBE_EVENT_COOKIE),
        };
        memcpy(&subscription.type, types.bytes + at, sizeof subscription.type);
        error = queue_subscribe(object, subscription);
    }
    return error;
}

/* This query has an answer only on a card in switchdev mode. */
static int query_port(const struct call *call)
{
    enum {
        UPLINK_VPORT = 0xffff
    };
    uint64_t port = value_of(call, MLX5_IB_ATTR_QUERY_PORT_PORT_NUM);
    struct mlx5_ib_uapi_query_port info = {0};
    unsigned representors = config_representors(&simulation.config, call->context->device);
    if (port < PORT_NUMBER || port > PORT_NUMBER + representors) {
        return EINVAL;
    }
    if (representors > 0) {
        info.flags = MLX5_IB_UAPI_QUERY_PORT_VPORT;
        info.vport = port == PORT_NUMBER ? UPLINK_VPORT : (uint16_t)(port - PORT_NUMBER);
    }
    give(call, MLX5_IB_ATTR_QUERY_PORT, &info, sizeof info);
    return 0;
}

static const struct method {
    uint16_t object;
    uint16_t method;
    unsigned required; /* a bit for each attribute */
    int (*run)(const struct call *);
} methods[] = {
    {MLX5_IB_OBJECT_UAR, MLX5_IB_METHOD_UAR_OBJ_ALLOC, 0x1f, allocate_uar},
    {MLX5_IB_OBJECT_UAR, MLX5_IB_METHOD_UAR_OBJ_DESTROY, 0x1, destroy_uar},
    {UVERBS_OBJECT_DEVICE, MLX5_IB_METHOD_QUERY_PORT, 0x3, query_port},
    {MLX5_IB_OBJECT_DEVX, MLX5_IB_METHOD_DEVX_OTHER, 0x3, general_command},
    {MLX5_IB_OBJECT_DEVX, MLX5_IB_METHOD_DEVX_QUERY_EQN, 0x3, query_event_queue},
    {MLX5_IB_OBJECT_DEVX, MLX5_IB_METHOD_DEVX_SUBSCRIBE_EVENT, 0x5, subscribe},
    {MLX5_IB_OBJECT_DEVX_OBJ, MLX5_IB_METHOD_DEVX_OBJ_CREATE, 0x7, create_object},
    {MLX5_IB_OBJECT_DEVX_OBJ, MLX5_IB_METHOD_DEVX_OBJ_MODIFY, 0x7, modify_object},
    {MLX5_IB_OBJECT_DEVX_OBJ, MLX5_IB_METHOD_DEVX_OBJ_QUERY, 0x7, query_object},
    {MLX5_IB_OBJECT_DEVX_OBJ, MLX5_IB_METHOD_DEVX_OBJ_DESTROY, 0x1, destroy_object},
    {MLX5_IB_OBJECT_DEVX_UMEM, MLX5_IB_METHOD_DEVX_UMEM_REG, 0x1f, register_umem},
    {MLX5_IB_OBJECT_DEVX_UMEM, MLX5_IB_METHOD_DEVX_UMEM_DEREG, 0x1, deregister_umem},
    {MLX5_IB_OBJECT_DEVX_ASYNC_EVENT_FD, MLX5_IB_METHOD_DEVX_ASYNC_EVENT_FD_ALLOC, 0x3,
     create_event_channel},
};

static int invoke(struct context *context, const struct method *method,
                  struct ib_uverbs_ioctl_hdr *header)
{
    struct call call = {.context = context};
    bool needs_devx =
        method->object != MLX5_IB_OBJECT_UAR && method->object != UVERBS_OBJECT_DEVICE;
    unsigned missing = method->required;
    for (size_t i = 0; i < header->num_attrs; i++) {
        unsigned position = header->attrs[i].attr_id - (unsigned)FIRST_ATTRIBUTE;
        if (position < MAX_ATTRIBUTES) {
            call.attributes[position] = &header->attrs[i];
            missing &= ~(1U << position);
        }
    }
    if (context->async == NULL || (needs_devx && !context->devx) || missing != 0) {
        return EINVAL;
    }
    return device_is_absent(context->device) ? EIO : method->run(&call);
}

int uverbs_ioctl(struct context *context, unsigned long request, void *argument)
{
    struct ib_uverbs_ioctl_hdr *header = argument;
    if (request != RDMA_VERBS_IOCTL) {
        return ENOTTY;
    }
    if (header->object_id == UVERBS_OBJECT_DEVICE &&
        header->method_id == UVERBS_METHOD_GET_CONTEXT) {
        return uverbs_ioctl_get_context(context, header);
    }
    if (header->object_id == UVERBS_OBJECT_ASYNC_EVENT &&
        header->method_id == UVERBS_METHOD_ASYNC_EVENT_ALLOC) {
        return uverbs_ioctl_async_events(context, header);
    }
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        if (methods[i].object == header->object_id && methods[i].method == header->method_id) {
            return invoke(context, &methods[i], header);
        }
    }
    return EPROTONOSUPPORT;
}
