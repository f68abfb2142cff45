/* A UCP context with one worker and one endpoint. Both ends of a link make the same calls in the
 * same order. A call that UCX refuses ends the rank, and a wait lasts until the watching process
 * calls it a hang. */
#pragma once

#include "rank/ucp.h"
#include "report.h"

struct link_shape {
    bool large_job;              /* UCX is told to expect thousands of endpoints */
    bool threaded;               /* UCX is asked for a worker that threads can share */
    bool thorough;               /* the payload includes a message of 2 MiB */
    const char *rail;            /* the only one that UCX may use, or NULL */
    const struct rails *allowed; /* with no `rail`, those that UCX may use; all if there are none */
};

struct link {
    struct link_shape shape;
    struct pass *pass;
    char transports[256]; /* UCX_TLS */
    char devices[256];    /* UCX_NET_DEVICES */
    struct rails rails;
    bool has_tcp;
    bool threaded; /* false if UCX was built without threads, whatever the shape asks */

    struct ucp_context *context;
    struct ucp_worker *worker;
    struct ucp_ep *ep;

    /* The memory that each end opens to the other's puts, gets and atomics. */
    struct ucp_mem *window_handle;
    uint8_t *window;
    uint64_t remote_window;
    struct ucp_rkey *remote_key;
};

enum reach {
    ACROSS_NODES, /* the address leaves shared memory out, unless UCX has nothing else */
    WITHIN_NODE,
};

/* The high bits of a tag. The low 32 number the messages. */
enum tag_kind {
    TAG_CONTROL = 1,
    TAG_DATA,
    TAG_SECOND_THREAD,
};

extern const struct ucp_request_param NO_PARAMETERS;

/*
 * Notes in the report which transports and interfaces UCX has, by making a context and no queue. A
 * link that is kept to some rails needs this, unless an earlier link was free to use all.
 */
void link_survey(void);

/* Makes the context. Returns false if the shape names a rail on which UCX has no RDMA transport. */
bool link_init(struct link *link, struct link_shape shape);
void link_create_worker(struct link *link);
void link_address(struct link *link, enum reach reach, struct address *address);

/* The number that UCX drew at random for the worker that has this address. */
uint64_t link_worker_id(const struct address *address);

void link_connect(struct link *link, const struct address *address);

/* Trades the first messages, which complete the connection. */
void link_greet(struct link *link);

void link_disconnect(struct link *link);
void link_destroy(struct link *link);

/* Keeps the worker going for a moment, so that the other end's last messages are acknowledged. */
void link_linger(struct link *link);

/* Returns once the other end has called it too. */
void link_barrier(struct link *link);

/* Gives the other end these bytes, and takes its own. */
void link_trade(struct link *link, const struct address *ours, struct address *theirs);

/* One turn of a wait, which sleeps when `idle` turns in a row have found nothing to do. `link` may
 * be NULL. */
void link_progress(struct link *link, unsigned *idle);

/* Each checks the result of the UCP call named `call`, and ends the rank if it failed. */
void link_require(ucs_status status, const char *call);
void link_wait(struct link *link, void *request, const char *call);

void *link_send(struct link *link, enum tag_kind kind, unsigned number, const void *data,
                size_t length);
void *link_receive(struct link *link, enum tag_kind kind, unsigned number, void *data, size_t room);

/* Returns the length of the message. */
size_t link_wait_received(struct link *link, void *request);

uint64_t link_tag(enum tag_kind kind, unsigned number);
