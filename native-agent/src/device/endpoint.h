/* A queue pair that the agent's own code posts to, and whose send completions it reads. */
#pragma once

#include "datapath/completion_queue.h"
#include "device/path.h"
#include "device/region.h"
#include "device/transport.h"

enum {
    ENDPOINT_RECEIVE_DEPTH = 32,
    ENDPOINT_COMPLETION_DEPTH = 127, /* never have more signalled WQEs in flight */
};

struct endpoint {
    struct send_queue queue;
    struct completion_queue completions;
    uint64_t completion_count;
    uint64_t last_completed; /* the index of that WQE's first block */
    uint64_t error_count;
    uint8_t last_syndrome;

    struct device *device;
    enum transport_id transport;
    enum path_id path;
    struct mlx5dv_qp layout;
    uint32_t number;        /* of the queue pair that sends */
    uint32_t target_number; /* what others send to: on DC, that of the target */
    bool loopback;          /* it is connected to itself */
    struct verbs_queues verbs;
    struct devx_queues devx;
    struct region dma_scratch; /* GGA */
};

/*
 * Three ways to make an endpoint, each of which includes the one before. The first only makes the
 * queues, and so works while the port is down. The second also chooses the modes and puts the
 * queues on the port. The third also connects the endpoint to itself. Call endpoint_destroy
 * afterwards, even after a failure.
 */
bool endpoint_create(struct endpoint *endpoint, struct device *device, enum transport_id transport,
                     enum path_id path, struct outcome *outcome);
bool endpoint_bind(struct endpoint *endpoint, struct device *device, enum transport_id transport,
                   enum path_id path, struct modes wanted, struct outcome *outcome);
bool endpoint_open(struct endpoint *endpoint, struct device *device, enum transport_id transport,
                   enum path_id path, struct modes wanted, struct outcome *outcome);

/* Makes a bound endpoint ready to send. */
bool endpoint_connect(struct endpoint *endpoint, const struct destination *to,
                      struct outcome *outcome);
void endpoint_destroy(struct endpoint *endpoint);

/* Whether UCX would let the data of reads and writes land out of order, as adaptive routing needs.
 */
bool endpoint_places_out_of_order(const struct endpoint *endpoint);

/* How many reads and atomics may be outstanding. */
uint8_t endpoint_reads_in_flight(const struct endpoint *endpoint);

/* The operand sizes of its masked atomics, ORed together. */
unsigned endpoint_masked_atomic_bytes(const struct endpoint *endpoint);

/* Waits for the next send completion, which is then `last_completed`. */
bool endpoint_await_next(struct endpoint *endpoint, struct outcome *outcome);

/*
 * Waits for the next send completion, and fails unless it is for the WQE that starts at block
 * `index`.
 */
bool endpoint_await(struct endpoint *endpoint, uint64_t index, struct outcome *outcome);

bool endpoint_post_receive(struct endpoint *endpoint, struct span buffer, uint64_t id,
                           struct outcome *outcome);

/*
 * Polls for a received message, and returns false if there is none yet. Pass one that has arrived
 * to endpoint_check_arrival.
 */
bool endpoint_poll_receive(struct endpoint *endpoint, struct arrival *arrival);
bool endpoint_check_arrival(struct endpoint *endpoint, const struct arrival *arrival,
                            struct outcome *outcome);

/* Waits for and checks the arrival of a message that this endpoint has sent to itself. */
bool endpoint_await_receive(struct endpoint *endpoint, struct arrival *arrival,
                            struct outcome *outcome);

/* Records a finding, with the device, transport and modes in front. If the port has gone down, or
 * cannot reach itself, it records that instead, since the modes are then not to blame. */
void endpoint_blame(const struct endpoint *endpoint, struct outcome *outcome, enum finding finding,
                    const char *format, ...) PRINTF_LIKE(4);
#define FAIL_ON(endpoint, outcome, ...) (endpoint_blame(endpoint, outcome, __VA_ARGS__), false)
