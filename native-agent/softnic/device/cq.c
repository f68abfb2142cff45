#include "cq.h"

#include "uar.h"
#include "uverbs.h"

#include <errno.h>
#include <string.h>

enum {
    INDEX_MASK = 0xffffff,
    CQE_SOLICITED = 1 << 1
};

static void release_cq(struct object *object)
{
    object_drop(((struct cq *)object)->channel);
}

static struct channel *find_channel(const struct context *context, int fd)
{
    struct object *object = descriptor_object(fd);
    return object != NULL ? object_find(context, KIND_CHANNEL, object->handle) : NULL;
}

int uverbs_create_cq(const struct command *command)
{
    const struct ib_uverbs_ex_create_cq *request = command->in;
    const struct mlx5_ib_create_cq *driver = command->driver_in;
    struct ib_uverbs_ex_create_cq_resp *response = command->out;
    struct mlx5_ib_create_cq_resp *driver_response = command->driver_out;
    struct context *context = command->context;
    struct channel *channel = find_channel(context, request->comp_channel);
    struct uar *uar = (driver->flags & MLX5_IB_CREATE_CQ_FLAGS_UAR_PAGE_INDEX) != 0
                          ? object_find(context, KIND_UAR, driver->uar_page_index)
                          : context->static_pages[0];

    if (request->cqe > MAX_CQ_ENTRIES || (request->cqe & (request->cqe + 1)) != 0 ||
        request->comp_vector != 0 || (driver->cqe_size != 64 && driver->cqe_size != 128) ||
        (request->comp_channel >= 0 && channel == NULL) || uar == NULL) {
        return EINVAL;
    }
    if (driver->cqe_comp_en != 0 || (request->flags & ~IB_UVERBS_CQ_FLAGS_IGNORE_OVERRUN) != 0) {
        return EOPNOTSUPP;
    }
    struct cq *cq = object_new(context, KIND_CQ, sizeof *cq, release_cq);
    if (cq == NULL) {
        return ENOMEM;
    }
    cq->entries = request->cqe + 1;
    cq->stride = driver->cqe_size;
    int error = object_pin(&cq->object, driver->buf_addr, (uint64_t)cq->entries * cq->stride, true);
    if (error != 0) {
        object_destroy(cq);
        return error;
    }
    cq->events.user_handle = request->user_handle;
    cq->ring = user_pointer(driver->buf_addr);
    cq->consumer_record = user_pointer(driver->db_addr);
    cq->ignores_overrun = (request->flags & IB_UVERBS_CQ_FLAGS_IGNORE_OVERRUN) != 0;
    cq->channel = channel;
    object_hold(channel);
    /* All CQs are armed through one word, where polling would miss one arming behind another. */
    uar->never_polled |= channel != NULL;

    response->base.cq_handle = cq->object.handle;
    response->base.cqe = request->cqe;
    response->response_length = (uint32_t)command->out_size;
    driver_response->cqn = cq->object.handle;
    return 0;
}

/* Moderation only delays events, and the model has no time in which to delay them. */
int uverbs_modify_cq(const struct command *command)
{
    const struct ib_uverbs_ex_modify_cq *request = command->in;
    return object_find(command->context, KIND_CQ, request->cq_handle) != NULL ? 0 : EINVAL;
}

int uverbs_destroy_cq(const struct command *command)
{
    const struct ib_uverbs_destroy_cq *request = command->in;
    struct ib_uverbs_destroy_cq_resp *response = command->out;
    struct cq *cq = object_find(command->context, KIND_CQ, request->cq_handle);
    if (cq != NULL && cq->object.users == 0) {
        response->async_events_reported = async_events_settle(command->context, &cq->events);
        if (cq->events_sent > 0) {
            response->comp_events_reported =
                cq->events_sent - channel_withdraw(cq->channel, cq->events.user_handle);
        }
    }
    return object_destroy(cq);
}

static void notify(struct cq *cq)
{
    cq->arming = UNARMED;
    if (cq->channel != NULL) {
        cq->events_sent += channel_send(cq->channel, &cq->events.user_handle, sizeof(uint64_t));
    }
}

void cq_arm(struct context *context, const uint8_t *doorbell)
{
    uint32_t words[2];
    memcpy(words, doorbell, sizeof words);
    uint32_t request = be32toh(words[0]);
    struct cq *cq = object_find(context, KIND_CQ, be32toh(words[1]));
    if (cq == NULL) {
        violate(RULE_STRAY_STORE, "CQ 0x%x was armed, and this context has no such CQ",
                be32toh(words[1]));
        return;
    }
    bool solicited_only = (request & MLX5_CQ_DB_REQ_NOT_SOL) != 0;
    uint32_t unseen = (cq->produced - request) & INDEX_MASK;
    uint32_t unwanted = solicited_only ? cq->produced - cq->produced_at_last_solicited : 0;
    cq->arming = solicited_only ? ARMED_SOLICITED : ARMED;
    if (unseen > unwanted) {
        notify(cq);
    }
}

static bool has_room(struct cq *cq)
{
    uint32_t unread = (cq->produced - be32toh(*cq->consumer_record)) & INDEX_MASK;
    if (!cq->overrun && !cq->ignores_overrun && unread >= cq->entries) {
        cq->overrun = true;
        violate(RULE_CQ_OVERRUN,
                "CQ 0x%x has %u entries and none is free. Poll it, and update its doorbell record",
                cq->object.handle, cq->entries);
        async_event_raise(cq->object.context, &cq->events, IBV_EVENT_CQ_ERR);
    }
    return !cq->overrun;
}

/* Writes all but op_own. Returns the bits of op_own that say where the payload is. */
static uint8_t fill(struct mlx5_cqe64 *cqe, const struct completion *completion)
{
    memset(cqe, 0, offsetof(struct mlx5_cqe64, op_own));
    cqe->srqn_uidx = htobe32(completion->user_index);
    cqe->sop_drop_qpn = htobe32((uint32_t)completion->wqe_opcode << 24 | completion->qpn);
    cqe->wqe_counter = htobe16(completion->wqe_index);
    if (completion->syndrome != 0) {
        ((struct mlx5_err_cqe *)cqe)->syndrome = completion->syndrome;
        return 0;
    }
    cqe->byte_cnt = htobe32(completion->byte_count);
    cqe->imm_inval_pkey = completion->immediate;
    cqe->slid = htobe16(completion->source_lid);
    cqe->flags_rqpn = htobe32(completion->flags_and_source_qpn);
    if (completion->payload == NULL) {
        return 0;
    }
    bool large = completion->byte_count > sizeof *cqe / 2;
    memcpy(large ? cqe - 1 : cqe, completion->payload, completion->byte_count);
    return large ? MLX5_INLINE_SCATTER_64 : MLX5_INLINE_SCATTER_32;
}

void cq_push(struct cq *cq, const struct completion *completion)
{
    if (!has_room(cq)) {
        return;
    }
    uint8_t *slot = cq->ring + (size_t)(cq->produced & (cq->entries - 1)) * cq->stride;
    struct mlx5_cqe64 *cqe = (struct mlx5_cqe64 *)(slot + cq->stride) - 1;
    uint8_t op_own = fill(cqe, completion);
    op_own |= (uint8_t)(completion->opcode << 4);
    op_own |= completion->solicited ? CQE_SOLICITED : 0;
    op_own |= (cq->produced & cq->entries) != 0 ? MLX5_CQE_OWNER_MASK : 0;
    __atomic_store_n(&cqe->op_own, op_own, __ATOMIC_RELEASE);
    cq->produced++;

    bool urgent = completion->solicited || completion->syndrome != 0;
    if (urgent) {
        cq->produced_at_last_solicited = cq->produced;
    }
    if (cq->arming == ARMED || (cq->arming == ARMED_SOLICITED && urgent)) {
        notify(cq);
    }
}
