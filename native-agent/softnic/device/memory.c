#include "memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_INDIRECTION = 4,
    WRITING = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC,
};

int uverbs_alloc_pd(const struct command *command)
{
    struct ib_uverbs_alloc_pd_resp *response = command->out;
    struct mlx5_ib_alloc_pd_resp *driver = command->driver_out;
    struct pd *pd = object_new(command->context, KIND_PD, sizeof *pd, NULL);
    if (pd == NULL) {
        return ENOMEM;
    }
    pd->ordinal = simulation.ledger->queues_created;
    response->pd_handle = pd->object.handle;
    driver->pdn = pd->object.handle;
    return 0;
}

int uverbs_dealloc_pd(const struct command *command)
{
    const struct ib_uverbs_dealloc_pd *request = command->in;
    return object_destroy(object_find(command->context, KIND_PD, request->pd_handle));
}

static void release_key(struct object *object)
{
    object_drop(((struct key *)object)->pd);
}

static struct key *key_new(struct pd *pd, uint32_t max_entries, uint8_t variant)
{
    struct key *key = object_new(pd->object.context, KIND_KEY,
                                 sizeof *key + max_entries * sizeof *key->entries, release_key);
    if (key != NULL) {
        key->pd = pd;
        key->value = key->object.handle << 8 | variant;
        key->max_entries = max_entries;
        object_hold(pd);
    }
    return key;
}

struct key *key_new_indirect(struct pd *pd, uint32_t max_entries, uint8_t variant)
{
    struct key *key = key_new(pd, max_entries, variant);
    if (key != NULL) {
        key->free = true;
    }
    return key;
}

struct key *key_find(const struct pd *pd, uint32_t value)
{
    struct key *key = object_find(pd->object.context, KIND_KEY, value >> 8);
    return key != NULL && key->value == value && key->pd == pd ? key : NULL;
}

int uverbs_reg_mr(const struct command *command)
{
    static uint8_t variant;
    const struct ib_uverbs_reg_mr *request = command->in;
    struct ib_uverbs_reg_mr_resp *response = command->out;
    struct pd *pd = object_find(command->context, KIND_PD, request->pd_handle);
    bool writable = (request->access_flags & WRITING) != 0;

    if (pd == NULL || ((request->start ^ request->hca_va) & 0xfff) != 0 ||
        (writable && (request->access_flags & IBV_ACCESS_LOCAL_WRITE) == 0)) {
        return EINVAL;
    }
    if ((request->access_flags & IBV_ACCESS_ON_DEMAND) != 0) {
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

/* Narrows a span of an indirect key to its first piece, in terms of the key underneath. */
static bool step_through(const struct key *key, struct span *span)
{
    if (key->round_bytes == 0) {
        return false;
    }
    uint64_t round = (span->address - key->start) / key->round_bytes;
    uint64_t offset = (span->address - key->start) % key->round_bytes;
    const struct key_entry *entry = key->entries;
    while (offset >= entry->bytes) {
        offset -= entry->bytes;
        entry++;
    }
    uint32_t left = entry->bytes - (uint32_t)offset;
    *span = (struct span){
        .address = entry->address + round * entry->stride + offset,
        .key = entry->key,
        .length = span->length < left ? span->length : left,
    };
    return true;
}

/* Finds the first contiguous piece of a span. Returns its length, or 0 if access is refused. */
static uint32_t first_piece(const struct pd *pd, struct span span, unsigned access, uint8_t **bytes)
{
    for (int depth = 0; depth < MAX_INDIRECTION; depth++) {
        const struct key *key = key_find(pd, span.key);
        if (key == NULL || key->free || (key->access & access) != access ||
            span.address < key->start || span.length > key->length ||
            span.address - key->start > key->length - span.length) {
            return 0;
        }
        if (key->memory != NULL) {
            *bytes = key->memory + (span.address - key->start);
            return span.length;
        }
        if (!step_through(key, &span)) {
            return 0;
        }
        access = (access & WRITING) != 0 ? IBV_ACCESS_LOCAL_WRITE : ACCESS_LOCAL_READ;
    }
    return 0;
}

bool memory_read(const struct pd *pd, struct span from, unsigned access, void *to)
{
    uint8_t *cursor = to;
    while (from.length > 0) {
        uint8_t *bytes = NULL;
        uint32_t length = first_piece(pd, from, access, &bytes);
        if (length == 0) {
            return false;
        }
        memcpy(cursor, bytes, length);
        cursor += length;
        from.address += length;
        from.length -= length;
    }
    return true;
}

/* Programs watch the end of a buffer to learn that a write has arrived, so that lands last. */
static void place(uint8_t *to, const uint8_t *from, size_t length)
{
    size_t head = length > sizeof(uint64_t) ? length - sizeof(uint64_t) : 0;
    memcpy(to, from, head);
    atomic_thread_fence(memory_order_release);
    memcpy(to + head, from + head, length - head);
}

bool memory_write(const struct pd *pd, struct span to, unsigned access, const void *from)
{
    const uint8_t *cursor = from;
    while (to.length > 0) {
        uint8_t *bytes = NULL;
        uint32_t length = first_piece(pd, to, access, &bytes);
        if (length == 0) {
            return false;
        }
        place(bytes, cursor, length);
        cursor += length;
        to.address += length;
        to.length -= length;
    }
    return true;
}

void *memory_locate(const struct pd *pd, struct span span, unsigned access)
{
    uint8_t *bytes = NULL;
    return first_piece(pd, span, access, &bytes) == span.length ? bytes : NULL;
}

bool buffer_reserve(struct buffer *buffer, size_t size)
{
    enum {
        SMALLEST = 4096
    };
    if (buffer->bytes != NULL && size <= buffer->capacity) {
        return true;
    }
    size = size > SMALLEST ? size : SMALLEST;
    uint8_t *bytes = realloc(buffer->bytes, size);
    if (bytes != NULL) {
        *buffer = (struct buffer){bytes, size};
    }
    return bytes != NULL;
}
