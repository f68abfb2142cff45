/* Everything that a simulation counts.
 *
 * The ledger is a file that all the simulation's processes map, so the counts of a process outlast
 * it even when it is killed. Its layout is the same on x86-64 and AArch64.
 */
#ifndef SOFTNIC_LEDGER_H
#define SOFTNIC_LEDGER_H

#include "config.h"

#include <stdatomic.h>

#define LEDGER_FILE ".belfry-softnic"

enum {
    MAX_REPORTED_QUEUES = 65536,
    MAX_WQE_BYTES = 1024,
    VIOLATION_TEXT = 248
};

typedef _Atomic uint64_t tally;

enum transport {
    TRANSPORT_RC,
    TRANSPORT_UD,
    TRANSPORT_DCI,
    TRANSPORT_DCT,
    TRANSPORTS
};

enum store_width {
    STORE_NARROW,
    STORE_8,
    STORE_16,
    STORE_32,
    STORE_64,
    STORE_ST64B,
    STORE_WIDTHS
};

enum operation {
    OP_NOP,
    OP_SEND,
    OP_WRITE,
    OP_READ,
    OP_COMPARE_SWAP,
    OP_FETCH_ADD,
    OP_MASKED_COMPARE_SWAP,
    OP_MASKED_FETCH_ADD,
    OP_UMR,
    OP_DMA_COPY,
    OP_TRANSPOSE,
    OP_WAIT_ON_DATA,
    OP_INVALID,
    OPERATIONS
};

enum rule {
    RULE_LATE_RECORD,
    RULE_SAME_HALF,
    RULE_SHORT_COPY,
    RULE_LONG_COPY,
    RULE_REVERSED_COPY,
    RULE_TORN_STORE,
    RULE_COPY_DIFFERS,
    RULE_UNCACHED_COPY,
    RULE_STRAY_STORE,
    RULE_UNKNOWN_ACCESS,
    RULE_QUEUE_NOT_READY,
    RULE_RING_OVERRUN,
    RULE_CQ_OVERRUN,
    RULES
};

enum port_counter {
    PORT_XMIT_BYTES,
    PORT_RCV_BYTES,
    PORT_XMIT_PACKETS,
    PORT_RCV_PACKETS,
    PORT_LINK_DOWNED,
    PORT_RX_WRITES,
    PORT_RX_READS,
    PORT_RX_ATOMICS,
    PORT_OUT_OF_BUFFER,
    PORT_RNR_RETRY_ERRORS,
    PORT_ACK_TIMEOUTS,
    PORT_REQ_ERRORS,
    PORT_REQ_FLUSHES,
    PORT_REQ_ACCESS_ERRORS,
    PORT_REQ_INVALID,
    PORT_RESP_ERRORS,
    PORT_RESP_FLUSHES,
    PORT_RESP_ACCESS_ERRORS,
    PORT_COUNTERS
};

enum queue_count {
    QUEUE_WQES,
    QUEUE_BLOCKS,
    QUEUE_MULTI_BLOCK,
    QUEUE_WRAPPED,
    QUEUE_ERRORS,
    QUEUE_LOST,
    QUEUE_OVERTAKES,
    QUEUE_COMBINED,
    QUEUE_POSTS,
    QUEUE_HALVES = QUEUE_POSTS + POST_KINDS,
    QUEUE_STORES = QUEUE_HALVES + 2,
    QUEUE_OPERATIONS = QUEUE_STORES + STORE_WIDTHS,
    QUEUE_COUNTS = QUEUE_OPERATIONS + OPERATIONS
};

/* The parts of a queue pair's context that bear on posting. */
enum context_field {
    CONTEXT_SQ_BLOCKS,
    CONTEXT_MTU,
    CONTEXT_REMOTE_READ,
    CONTEXT_REMOTE_WRITE,
    CONTEXT_REMOTE_ATOMIC,
    CONTEXT_ATOMIC_MODE,
    CONTEXT_SCATTER_RESULTS,
    CONTEXT_SCATTER_RECEIVES,
    CONTEXT_CQE_BYTES,
    CONTEXT_READS_IN_FLIGHT,
    CONTEXT_ACK_TIMEOUT,
    CONTEXT_RETRIES,
    CONTEXT_RNR_RETRIES,
    CONTEXT_MMO,
    CONTEXT_PKEY_INDEX,
    CONTEXT_SERVICE_LEVEL,
    CONTEXT_GID_INDEX,
    CONTEXT_GLOBAL,
    CONTEXT_FIELDS
};

enum receives {
    RECEIVES_NONE,
    RECEIVES_OWN,
    RECEIVES_SHARED,
    RECEIVES_KINDS
};

/* Recorded WQEs are numbered from 1, so that 0 ends a queue's list of them. */
struct wqe_record {
    uint32_t next;
    uint32_t size;
    uint8_t bytes[MAX_WQE_BYTES];
};

struct queue_record {
    uint32_t pid;
    uint32_t device;
    uint32_t qpn;
    uint32_t transport;
    uint32_t receives;
    uint32_t page;
    bool page_combines;
    bool by_devx;
    uint32_t first_wqe;
    uint32_t context[CONTEXT_FIELDS];
    tally counts[QUEUE_COUNTS];
};

struct port_record {
    atomic_bool switches[SWITCHES];
    tally wqes;
    tally counters[PORT_COUNTERS];
    tally published[PORT_COUNTERS];
};

struct violation {
    tally count;
    char first[VIOLATION_TEXT];
};

struct ledger {
    uint64_t layout;
    uint64_t capacity;
    uint64_t wqe_capacity;
    tally wqes_recorded;
    tally queues_created;
    tally queues_used;
    tally strict_keys; /* memory regions registered without, and with, relaxed ordering */
    tally relaxed_keys;
    struct violation violations[RULES];
    struct port_record ports[MAX_DEVICES];
    struct queue_record unlisted; /* shared by the queues that got no record of their own */
    struct queue_record queues[]; /* and after them, the WQEs */
};

/* Both return NULL, with errno set, on failure. */
struct ledger *ledger_create(const char *root, uint64_t capacity, uint64_t wqe_capacity);
struct ledger *ledger_open(const char *root);

/* NULL if there is no room for a WQE of that number. */
struct wqe_record *ledger_wqe(const struct ledger *ledger, uint64_t number);

/* As verbs and sysfs number them. */
enum port_state {
    PORT_STATE_DOWN = 1,
    PORT_STATE_INIT = 2,
    PORT_STATE_ACTIVE = 4
};

/* How a port's link has trained. */
struct link_state {
    enum port_state state;
    unsigned lanes;
    unsigned lane_gigabits;
};

struct link_state ledger_link_state(const struct ledger *ledger, const struct config *config,
                                    unsigned device);
const char *rule_name(enum rule rule);

static inline uint64_t tally_add(tally *counter, uint64_t amount)
{
    return atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
}

#endif
