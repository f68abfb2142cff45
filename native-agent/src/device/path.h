/* A way to set an endpoint's queues up. Whichever made a queue, the same routine posts to it. */
#pragma once

#include "base/outcome.h"
#include "datapath/completion_queue.h"
#include "datapath/wqe.h"

#define DC_ACCESS_KEY UINT64_C(0x62656c667279)

/* What both paths ask of a queue pair. */
enum {
    UD_QKEY = 0x1be1f00d,
    RNR_TIMER_10_US = 1,
    /* Three tries of 67 ms, which firmware stretches to about 1.6 s in all, so that an error CQE
     * comes before the wait for it ends. */
    ACK_TIMEOUT_67_MS = 14,
    RETRIES = 2,
    RNR_RETRIES = 6, /* 7 would mean for ever */
};

/* Where an endpoint sends. */
struct destination {
    struct ibv_ah_attr route;
    uint32_t number; /* of a queue pair or a DC target */
};

/* A message that has arrived. */
struct arrival {
    uint64_t id;
    uint32_t bytes;
    const char *error; /* NULL unless the receive failed */
};

struct endpoint;

/*
 * The steps of one path. Call `create`, `bind` and `connect` in that order, and then `destroy`,
 * even after a failure.
 */
struct path {
    /* Makes the queues, and fills the endpoint's `layout`, `number` and `completions`. Skips where
     * the device lacks the transport. Needs no port. */
    bool (*create)(struct endpoint *endpoint, struct outcome *outcome);
    /* Puts the queues on the port, and fills `target_number`. */
    bool (*bind)(struct endpoint *endpoint, struct outcome *outcome);
    /* Takes the send queue to ready-to-send. */
    bool (*connect)(struct endpoint *endpoint, const struct destination *to,
                    struct outcome *outcome);
    /* Returns 0 or an errno. */
    int (*post_receive)(struct endpoint *endpoint, struct span buffer, uint64_t id);
    /* False when nothing has arrived yet. */
    bool (*poll_receive)(struct endpoint *endpoint, struct arrival *arrival);
    void (*destroy)(struct endpoint *endpoint);
};

struct verbs_queues {
    struct ibv_cq *send_cq;
    struct ibv_cq *receive_cq;
    struct ibv_qp *qp;
    struct ibv_qp *dc_target;        /* DC */
    struct ibv_srq *shared_receives; /* DC */
    bool atomic_mode_refused; /* DC: DEVX could not set the initiator up for masked atomics */
};

/* A firmware object, with its ring if it has one. */
struct devx_queue {
    struct mlx5dv_devx_obj *object;
    uint32_t number;
    struct mlx5dv_devx_umem *memory;
    uint8_t *ring;
    size_t ring_bytes;
};

enum {
    DEVX_RECEIVE_SLOTS = 64
};

struct devx_queues {
    struct devx_queue send_cq;
    struct devx_queue receive_cq;
    struct devx_queue receives; /* RC and DC */
    struct devx_queue sends;
    struct devx_queue dc_target; /* DC */
    struct completion_queue arrivals;
    uint16_t receives_posted;
    uint64_t receive_ids[DEVX_RECEIVE_SLOTS];
};

extern const struct path VERBS_PATH;
extern const struct path DEVX_PATH;
