/* Queue pairs: RC, UD, and the two ends of DC. */
#ifndef SOFTNIC_QP_H
#define SOFTNIC_QP_H

#include "receive.h"
#include "send_queue.h"

struct qp {
    struct object object;
    struct event_source events;
    enum transport transport;
    enum ibv_qp_state state;
    uint32_t qpn;
    uint32_t user_index;
    uint64_t
        ordinal; /* its place among the simulation's queues; unlike qpn, the same in each run */

    struct pd *pd;
    struct cq *send_cq;
    struct cq *receive_cq;
    struct srq *srq;
    struct uar *uar;
    LIST_ENTRY(qp) on_uar;

    struct send_queue sq;
    struct receive_queue rq;

    struct ib_uverbs_ex_create_qp created;
    struct ib_uverbs_modify_qp attributes; /* every attribute that has been set */
    struct address peer;
    uint64_t dc_key;
    bool scatters_receives;
    bool scatters_results;
    bool dma_enabled;

    uint64_t posts;
    struct queue_record *record;
};

static inline unsigned qp_device(const struct qp *qp)
{
    return qp->object.context->device;
}

/* Any queue pair of this process, or NULL. */
struct qp *qp_by_number(uint32_t qpn);

/* Adds to the queue's record in the ledger. */
void qp_count(struct qp *qp, unsigned count, int64_t amount);

/* Enters the error state and flushes the receive queue. The send queue flushes when it next runs.
 */
void qp_fail(struct qp *qp);

#endif
