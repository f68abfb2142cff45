/* Queue pairs: RC, UD, and the two ends of DC. */
#ifndef SOFTNIC_QP_H
#define SOFTNIC_QP_H

#include "execution/receive.h"
#include "execution/send_queue.h"

#include <rdma/ib_user_verbs.h>

struct qp {
    struct object object;
    struct event_source events;
    enum transport transport;
    enum ibv_qp_state state;
    uint32_t qpn;
    uint32_t user_index;
    /* Its place among the simulation's queues, which, unlike qpn, is the same in each run. */
    uint64_t ordinal;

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
    enum atomic_mode atomic_mode;
    uint32_t scatter_receives; /* the most bytes that go into a CQE, not their buffer */
    uint32_t scatter_results;
    bool dma_enabled;
    uint8_t leg; /* of a bond, from 1; 0 until the program chooses */

    uint64_t posts;
    struct queue_record *record;
    struct wqe_record *last_recorded;
};

static inline unsigned qp_device(const struct qp *qp)
{
    return qp->object.context->device;
}

static inline uint32_t qp_path_mtu_bytes(const struct qp *qp)
{
    return qp->transport == TRANSPORT_UD ? port_mtu_bytes(qp_device(qp))
                                         : mtu_bytes(qp->attributes.path_mtu);
}

/* Any queue pair of this process, or NULL. */
struct qp *qp_by_number(uint32_t qpn);

/* Returns false if every number of the station is taken. */
bool qp_take_number(struct qp *qp, uint32_t station);
void qp_give_up_number(const struct qp *qp);

/* Adds to the queue's record in the ledger. */
void qp_count(struct qp *qp, unsigned count, int64_t amount);

/* Keeps a WQE that has just been counted, if --record-wqes asks for it. */
void qp_record_wqe(struct qp *qp, const struct wqe *wqe);

/* Enters the error state and flushes the receive queue. The send queue flushes when it next runs.
 */
void qp_fail(struct qp *qp);

#endif
