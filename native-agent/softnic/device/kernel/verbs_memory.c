/* The verbs for protection domains, and for the regions and address handles in them. */
#include "kernel/uverbs.h"

#include <errno.h>
#include <string.h>

int uverbs_alloc_pd(const struct command *command)
{
    struct ib_uverbs_alloc_pd_resp *response = command->out;
    struct mlx5_ib_alloc_pd_resp *driver = command->driver_out;
    struct pd *pd = pd_new(command->context);
    if (pd == NULL) {
        return ENOMEM;
    }
    response->pd_handle = pd->object.handle;
    driver->pdn = pd->object.handle;
    return 0;
}

int uverbs_dealloc_pd(const struct command *command)
{
    const struct ib_uverbs_dealloc_pd *request = command->in;
    return object_destroy(object_find(command->context, KIND_PD, request->pd_handle));
}

int uverbs_reg_mr(const struct command *command)
{
    static uint8_t variant;
    const struct ib_uverbs_reg_mr *request = command->in;
    struct ib_uverbs_reg_mr_resp *response = command->out;
    struct pd *pd = object_find(command->context, KIND_PD, request->pd_handle);
    bool writable = (request->access_flags & ACCESS_WRITING) != 0;

    if (pd == NULL || ((request->start ^ request->hca_va) & 0xfff) != 0 ||
        (writable && (request->access_flags & IBV_ACCESS_LOCAL_WRITE) == 0)) {
        return EINVAL;
    }
    bool relaxed = (request->access_flags & IBV_ACCESS_RELAXED_ORDERING) != 0;
    if ((request->access_flags & IBV_ACCESS_ON_DEMAND) != 0 ||
        (simulation.config.relaxed_keys_only && !relaxed)) {
        return EOPNOTSUPP;
    }
    struct key *key = key_new(pd, 0, variant++);
    if (key == NULL) {
        return ENOMEM;
    }
    int error = object_pin(&key->object, request->start, request->length, writable);
    if (error != 0) {
        object_destroy(key);
        return error;
    }
    tally_add(relaxed ? &simulation.ledger->relaxed_keys : &simulation.ledger->strict_keys, 1);
    key->access = request->access_flags;
    key->start = request->hca_va;
    key->length = request->length;
    key->memory = user_pointer(request->start);
    response->mr_handle = key->object.handle;
    response->lkey = key->value;
    response->rkey = key->value;
    return 0;
}

int uverbs_dereg_mr(const struct command *command)
{
    const struct ib_uverbs_dereg_mr *request = command->in;
    return object_destroy(object_find(command->context, KIND_KEY, request->mr_handle));
}

int uverbs_create_ah(const struct command *command)
{
    const struct ib_uverbs_create_ah *request = command->in;
    struct ib_uverbs_create_ah_resp *response = command->out;
    struct mlx5_ib_create_ah_resp *driver = command->driver_out;
    struct pd *pd = object_find(command->context, KIND_PD, request->pd_handle);
    struct address address = {
        .lid = request->attr.dlid,
        .global = request->attr.is_global != 0,
        .source_gid_index = request->attr.grh.sgid_index,
    };
    memcpy(&address.gid, request->attr.grh.dgid, GID_BYTES);

    if (pd == NULL || request->attr.port_num != PORT_NUMBER) {
        return EINVAL;
    }
    int error = address_check(command->context->device, &address);
    error = error != 0 ? error : address_resolve(command->context->device, &address);
    if (error != 0) {
        return error;
    }
    struct object *ah = object_new(command->context, KIND_AH, sizeof *ah, NULL);
    if (ah == NULL) {
        return ENOMEM;
    }
    object_use(ah, pd);
    response->ah_handle = ah->handle;
    driver->response_length = sizeof *driver;
    memcpy(driver->dmac, &address.mac, MAC_BYTES);
    return 0;
}

int uverbs_destroy_ah(const struct command *command)
{
    const struct ib_uverbs_destroy_ah *request = command->in;
    return object_destroy(object_find(command->context, KIND_AH, request->ah_handle));
}
