/* A firmware command on its way: reading its fields, checking them, and writing its answer. */
#ifndef SOFTNIC_MAILBOX_H
#define SOFTNIC_MAILBOX_H

#include "kernel/firmware/layout.h"
#include "objects/objects.h"

/* Bytes of a command or an answer. What lies past their end reads as 0, and is not written. */
struct section {
    uint8_t *bytes;
    size_t size;
};

struct mailbox {
    struct context *context;
    struct section in;
    struct section out;
    void *object; /* the one to modify or query, or the one that has been created */
    int error;    /* an errno; the first failure stands */
};

struct section section_of(struct section whole, enum field part);
uint64_t get64(struct section section, enum field field);
void put(struct section section, enum field field, uint64_t value);

static inline uint32_t get(struct section section, enum field field)
{
    return (uint32_t)get64(section, field);
}

static inline bool is_set(struct section section, enum field field)
{
    return get64(section, field) != 0;
}

/* What the firmware checks. A refusal has this number as its syndrome. */
enum check {
    CHECK_OPCODE = 1,
    CHECK_LENGTH,
    CHECK_OBJECT,
    CHECK_STATE,
    CHECK_SIZE,
    CHECK_UMEM_BOUNDS,
    CHECK_UMEM_ACCESS,
    CHECK_ALIGNMENT,
    CHECK_DOORBELL_PAGE,
    CHECK_KEY,
    CHECK_PATH,
    CHECK_FEATURE,
};

/* Refuses the command unless the condition holds. Returns whether it has passed every check. */
bool require(struct mailbox *mailbox, bool condition, enum check check, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Each refuses the command, and returns NULL, if the thing is not there. */
void *require_object(struct mailbox *mailbox, enum object_kind kind, uint32_t number);

/* A place in registered memory. */
struct place {
    const char *what;
    uint32_t umem;
    uint64_t offset;
    uint64_t bytes;
    uint64_t alignment;
    bool written; /* by the card */
};

void *require_place(struct mailbox *mailbox, struct place place);
const _Atomic uint32_t *require_record(struct mailbox *mailbox, uint32_t umem, uint64_t offset);

/*
 * Makes `object` the command's result, and keeps its umems in use. NULL means that memory ran out.
 */
bool created(struct mailbox *mailbox, void *object, uint32_t ring_umem, uint32_t record_umem);

/* The commands. */
void query_hca_cap(struct mailbox *mailbox);
void query_lag(struct mailbox *mailbox);
void query_vport_context(struct mailbox *mailbox);
void create_mkey(struct mailbox *mailbox);
void allow_other_vhca_access(struct mailbox *mailbox);
void create_alias(struct mailbox *mailbox);
void create_cq(struct mailbox *mailbox);
void query_cq(struct mailbox *mailbox);
void create_rmp(struct mailbox *mailbox);
void create_qp(struct mailbox *mailbox);
void modify_qp(struct mailbox *mailbox);
void query_qp(struct mailbox *mailbox);
void create_dct(struct mailbox *mailbox);
void drain_dct(struct mailbox *mailbox);
void query_dct(struct mailbox *mailbox);

/* The checks that a DC target shares with a queue pair. */
void require_port(struct mailbox *mailbox, uint32_t port, uint32_t pkey_index);
void require_mtu(struct mailbox *mailbox, uint32_t mtu);
void require_atomic_mode(struct mailbox *mailbox, uint32_t mode);
void require_address(struct mailbox *mailbox, const struct address *address);

#endif
