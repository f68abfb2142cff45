#include "base/wait.h"
#include "rank/payload.h"
#include "rank/rank.h"
#include "rank/traffic.h"

#include <inttypes.h>
#include <string.h>

/* The start of a window: the targets of the atomics and the fence's flag. A payload follows. */
struct window_head {
    uint64_t wide;
    uint32_t narrow;
    uint64_t flag;
};

enum {
    HEAD_BYTES = 64,
    PUT_SALT = 4,
    FENCE_SALT = 5,
};

static struct window_head *head_of(const struct link *link)
{
    return (struct window_head *)(void *)link->window;
}

/* UCX allocates the window, as for OpenSHMEM's heap. The other buffers are the program's own, and
 * go through the registration cache. */
static void open_windows(struct link *link)
{
    static struct address ours;
    static struct address theirs;
    struct ucp_mem_params memory = {
        .field_mask = UCP_MEM_LENGTH | UCP_MEM_FLAGS,
        .length = HEAD_BYTES + (link->shape.thorough ? PAYLOAD_BYTES : BRIEF_PAYLOAD_BYTES),
        .flags = UCP_MEM_MAP_ALLOCATE,
    };
    link_require(ucp.mem_map(link->context, &memory, &link->window_handle), "ucp_mem_map");
    memory.field_mask = UCP_MEM_ADDRESS;
    link_require(ucp.mem_query(link->window_handle, &memory), "ucp_mem_query");
    link->window = memset(memory.address, 0, memory.length);

    void *key = NULL;
    size_t key_length = 0;
    uint64_t start = (uintptr_t)link->window;
    link_require(ucp.rkey_pack(link->context, link->window_handle, &key, &key_length),
                 "ucp_rkey_pack");
    if (key_length > sizeof ours.bytes - sizeof start) {
        rank_fail(FAULT_NO_RESOURCES, "it has no room for a key of %zu bytes", key_length);
    }
    ours.length = (uint32_t)(sizeof start + key_length);
    memcpy(ours.bytes, &start, sizeof start);
    memcpy(ours.bytes + sizeof start, key, key_length);
    ucp.rkey_buffer_release(key);

    link_trade(link, &ours, &theirs);
    memcpy(&link->remote_window, theirs.bytes, sizeof start);
    link_require(ucp.ep_rkey_unpack(link->ep, theirs.bytes + sizeof start, &link->remote_key),
                 "ucp_ep_rkey_unpack");
}

static void post_puts(struct link *link, const struct payload *payload, void **requests)
{
    for (unsigned i = 0; i < payload->count; i++) {
        const struct message *message = &payload->messages[i];
        requests[i] = ucp.put_nbx(link->ep, payload->source + message->offset, message->length,
                                  link->remote_window + HEAD_BYTES + message->offset,
                                  link->remote_key, &NO_PARAMETERS);
    }
    link->pass->messages += payload->count;
}

static void wait_for_all(struct link *link, void **requests, unsigned count, const char *call)
{
    for (unsigned i = 0; i < count; i++) {
        link_wait(link, requests[i], call);
    }
}

static void flush_worker(struct link *link)
{
    link_wait(link, ucp.worker_flush_nbx(link->worker, &NO_PARAMETERS), "ucp_worker_flush_nbx");
}

/* With no fence, a card's writes can pass one another on the way to memory, so the data gets a
 * moment to land. */
static void check_puts(struct link *link, const struct payload *payload)
{
    for (unsigned i = 0; i < payload->count; i++) {
        const struct message *message = &payload->messages[i];
        const uint8_t *found = link->window + HEAD_BYTES + message->offset;
        wait_for_data(found, payload->source + message->offset, message->length);
        if (memcmp(found, payload->source + message->offset, message->length) != 0) {
            break;
        }
    }
    payload_check(payload, link->window + HEAD_BYTES, "a put");
}

void traffic_puts(struct link *link)
{
    struct payload payload = payload_make(link->shape.thorough, PUT_SALT);
    void *requests[MAX_MESSAGES] = {0};
    open_windows(link);
    post_puts(link, &payload, requests);
    wait_for_all(link, requests, payload.count, "ucp_put_nbx");
    link_wait(link, ucp.ep_flush_nbx(link->ep, &NO_PARAMETERS), "ucp_ep_flush_nbx");
    link_barrier(link);
    check_puts(link, &payload);
}

/* Reads back what the puts left in the other end's window. */
void traffic_gets(struct link *link)
{
    struct payload payload = payload_make(link->shape.thorough, PUT_SALT);
    uint8_t *inbox = payload_inbox(&payload, 0);
    void *requests[MAX_MESSAGES] = {0};
    for (unsigned i = 0; i < payload.count; i++) {
        const struct message *message = &payload.messages[i];
        requests[i] = ucp.get_nbx(link->ep, inbox + message->offset, message->length,
                                  link->remote_window + HEAD_BYTES + message->offset,
                                  link->remote_key, &NO_PARAMETERS);
    }
    link->pass->messages += payload.count;
    wait_for_all(link, requests, payload.count, "ucp_get_nbx");
    payload_check(&payload, inbox, "a get");
    link_barrier(link);
}

/* Atomics that run in order on one word, which starts at 0. `finds` is its value before each. */
static const struct atomic_case {
    const char *name;
    enum ucp_atomic_op op;
    bool fetches;
    uint32_t operand; /* for a compare-and-swap, what it compares with */
    uint32_t swap;
    uint32_t finds;
} ATOMICS[] = {
    {"fetch-add", UCP_ATOMIC_ADD, true, 0x01020304, 0, 0},
    {"add", UCP_ATOMIC_ADD, false, 0xff, 0, 0x01020304},
    {"swap", UCP_ATOMIC_SWAP, true, 0x0f0f00ff, 0, 0x01020403},
    {"compare-and-swap that must not match", UCP_ATOMIC_CSWAP, true, 1, 2, 0x0f0f00ff},
    {"compare-and-swap", UCP_ATOMIC_CSWAP, true, 0x0f0f00ff, 0x00ff0f0f, 0x0f0f00ff},
    {"xor", UCP_ATOMIC_XOR, false, 0x0f0f0f00, 0, 0x00ff0f0f},
    {"fetch-add", UCP_ATOMIC_ADD, true, 0, 0, 0x0ff0000f},
};

/* Both CPUs that Belfry runs on are little-endian, so a uint64_t also serves as a uint32_t. */
static void run_atomic(struct link *link, const struct atomic_case *atomic, size_t offset,
                       size_t width)
{
    uint64_t operand = atomic->operand;
    uint64_t reply = atomic->swap;
    struct ucp_request_param param = {
        .op_attr_mask = UCP_OP_DATATYPE | (atomic->fetches ? UCP_OP_REPLY_BUFFER : 0),
        .datatype = width << UCP_DATATYPE_SHIFT,
        .reply_buffer = &reply,
    };
    link->pass->messages++;
    link_wait(link,
              ucp.atomic_op_nbx(link->ep, atomic->op, &operand, 1, link->remote_window + offset,
                                link->remote_key, &param),
              "ucp_atomic_op_nbx");
    if (!atomic->fetches) {
        flush_worker(link);
    } else if (reply != atomic->finds) {
        rank_fail(FAULT_UCX, "a %zu-bit %s fetched 0x%" PRIx64 " for 0x%" PRIx32, width * CHAR_BIT,
                  atomic->name, reply, atomic->finds);
    }
}

void traffic_atomics(struct link *link)
{
    for (size_t i = 0; i < COUNT_OF(ATOMICS); i++) {
        run_atomic(link, &ATOMICS[i], offsetof(struct window_head, wide), sizeof(uint64_t));
        run_atomic(link, &ATOMICS[i], offsetof(struct window_head, narrow), sizeof(uint32_t));
    }
    link_barrier(link);
}

/* As OpenSHMEM signals: data, a fence, and then a flag that the other end polls. */
void traffic_fences(struct link *link)
{
    uint64_t raised = 1;
    struct payload payload = payload_make(false, FENCE_SALT);
    void *requests[MAX_MESSAGES + 1] = {0};
    memset(link->window + HEAD_BYTES, 0, payload.span);
    link_barrier(link);

    post_puts(link, &payload, requests);
    link_require(ucp.worker_fence(link->worker), "ucp_worker_fence");
    requests[payload.count] = ucp.put_nbx(link->ep, &raised, sizeof raised,
                                          link->remote_window + offsetof(struct window_head, flag),
                                          link->remote_key, &NO_PARAMETERS);
    wait_for_all(link, requests, payload.count + 1, "ucp_put_nbx");
    for (unsigned idle = 0; __atomic_load_n(&head_of(link)->flag, __ATOMIC_ACQUIRE) == 0;) {
        link_progress(link, &idle);
    }
    payload_check(&payload, link->window + HEAD_BYTES, "a fenced put");
    flush_worker(link);
    link_barrier(link);
}
