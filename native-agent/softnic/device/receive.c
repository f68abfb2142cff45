#include "receive.h"

#include <errno.h>

enum {
    SEGMENT = sizeof(struct mlx5_wqe_data_seg)
};

static void release_srq(struct object *object)
{
    object_drop(((struct srq *)object)->queue.pd);
}

int uverbs_create_srq(const struct command *command)
{
    const struct ib_uverbs_create_srq *request = command->in;
    const struct mlx5_ib_create_srq *driver = command->driver_in;
    struct ib_uverbs_create_srq_resp *response = command->out;
    struct mlx5_ib_create_srq_resp *driver_response = command->driver_out;
    struct pd *pd = object_find(command->context, KIND_PD, request->pd_handle);

    if (pd == NULL || request->max_wr >= MAX_WORK_REQUESTS ||
        request->max_sge > MAX_SCATTER_ENTRIES + 1) {
        return EINVAL;
    }
    struct srq *srq = object_new(command->context, KIND_SRQ, sizeof *srq, release_srq);
    if (srq == NULL) {
        return ENOMEM;
    }
    struct receive_queue *queue = &srq->queue;
    *queue = (struct receive_queue){
        .pd = pd,
        .ring = user_pointer(driver->buf_addr),
        .record = user_pointer(driver->db_addr),
        .entries = 1,
        .stride = 2 * SEGMENT,
        .linked = true,
        .has_header = true,
    };
    object_hold(pd);
    while (queue->entries <= request->max_wr) {
        queue->entries *= 2;
    }
    while (queue->stride < (request->max_sge + 1) * SEGMENT) {
        queue->stride *= 2;
    }
    int error =
        object_pin(&srq->object, driver->buf_addr, (uint64_t)queue->entries * queue->stride, false);
    if (error != 0) {
        object_destroy(srq);
        return error;
    }
    response->srq_handle = srq->object.handle;
    response->max_wr = queue->entries - 1;
    response->max_sge = request->max_sge;
    driver_response->srqn = srq->object.handle;
    return 0;
}

int uverbs_query_srq(const struct command *command)
{
    const struct ib_uverbs_query_srq *request = command->in;
    struct ib_uverbs_query_srq_resp *response = command->out;
    const struct srq *srq = object_find(command->context, KIND_SRQ, request->srq_handle);
    if (srq == NULL) {
        return EINVAL;
    }
    response->max_wr = srq->queue.entries - 1;
    response->max_sge = srq->queue.stride / SEGMENT - 1;
    return 0;
}

int uverbs_destroy_srq(const struct command *command)
{
    const struct ib_uverbs_destroy_srq *request = command->in;
    return object_destroy(object_find(command->context, KIND_SRQ, request->srq_handle));
}

bool receive_take(struct receive_queue *queue, struct receive_wqe *wqe)
{
    if (queue->entries == 0 || (uint16_t)be32toh(*queue->record) == queue->consumed) {
        return false;
    }
    const void *slot = queue->ring + (size_t)(queue->next & (queue->entries - 1)) * queue->stride;
    const struct mlx5_wqe_srq_next_seg *link = slot;
    size_t room = queue->stride / SEGMENT - queue->has_header;

    *wqe = (struct receive_wqe){
        .index = queue->next,
        .segments = (const struct mlx5_wqe_data_seg *)slot + queue->has_header,
    };
    while (wqe->segment_count < room &&
           be32toh(wqe->segments[wqe->segment_count].lkey) != MLX5_INVALID_LKEY) {
        wqe->segment_count++;
    }
    queue->consumed++;
    queue->next = queue->linked ? (uint16_t)(be16toh(link->next_wqe_index) & (queue->entries - 1))
                                : queue->consumed;
    return true;
}

struct span segment_span(const struct mlx5_wqe_data_seg *segment)
{
    uint32_t length = be32toh(segment->byte_count);
    return (struct span){be64toh(segment->addr), be32toh(segment->lkey),
                         length != 0 ? length : 1U << 31};
}

uint64_t segments_length(const struct mlx5_wqe_data_seg *segments, size_t count)
{
    uint64_t length = 0;
    for (size_t i = 0; i < count; i++) {
        length += segment_span(&segments[i]).length;
    }
    return length;
}

uint8_t segments_scatter(const struct pd *pd, const struct mlx5_wqe_data_seg *segments,
                         size_t count, uint32_t skip, const uint8_t *bytes, uint32_t length)
{
    for (size_t i = 0; i < count && length > 0; i++) {
        struct span span = segment_span(&segments[i]);
        uint32_t skipped = skip < span.length ? skip : span.length;
        skip -= skipped;
        span.address += skipped;
        span.length = span.length - skipped < length ? span.length - skipped : length;
        if (!memory_write(pd, span, IBV_ACCESS_LOCAL_WRITE, bytes)) {
            return MLX5_CQE_SYNDROME_LOCAL_PROT_ERR;
        }
        bytes += span.length;
        length -= span.length;
    }
    return length == 0 ? 0 : MLX5_CQE_SYNDROME_LOCAL_LENGTH_ERR;
}
