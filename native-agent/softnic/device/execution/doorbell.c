#include "execution/doorbell.h"

#include "base/threads.h"
#include "execution/fabric.h"
#include "execution/pace.h"
#include "execution/qp.h"
#include "execution/uar.h"

#include <errno.h>
#include <time.h>

static void stall(uint64_t delay_us)
{
    struct timespec left = {(time_t)(delay_us / 1000000), (long)(delay_us % 1000000 * 1000)};
    while (nanosleep(&left, &left) != 0 && errno == EINTR) {
    }
}

/* Applies the faults, and returns whether the post gets through. */
static bool arrives(struct qp *qp, enum post_kind kind, unsigned blocks)
{
    const struct faults *faults = faults_of(qp->object.context);
    qp->posts++;
    if (faults->crash_signal != 0 && qp->posts == 1) {
        thread_raise_unhandled(faults->crash_signal);
    }
    if (faults->delay_us[kind] != 0) {
        stall(faults->delay_us[kind]);
    }
    bool lost = faults->lose_kind[kind] || (faults->lose_multi_block && blocks > 1) ||
                (faults->lose_every != 0 && qp->posts % faults->lose_every == 0);
    if (lost) {
        qp_count(qp, QUEUE_LOST, 1);
    }
    return !lost;
}

bool doorbell_covers(uint16_t producer_index, const struct wqe_header *header)
{
    return (uint16_t)(producer_index - header->index - header->blocks) < MAX_WORK_REQUESTS;
}

void doorbell_ring(struct qp *qp, enum post_kind kind, const struct wqe_header *header,
                   const uint8_t *copy)
{
    if (!arrives(qp, kind, header->blocks)) {
        return;
    }
    uint16_t recorded = send_queue_recorded(&qp->sq);
    uint64_t exported = fabric_packets_exported();
    send_queue_ring(qp,
                    doorbell_covers(recorded, header) ? recorded
                                                      : (uint16_t)(header->index + header->blocks),
                    copy);
    /*
     * Three kinds of post gain nothing from polling: a NOP, since polling cannot tell how it
     * arrived; an ST64B, which traps anyway; and one to another process, whose reply the posting
     * thread should wait for.
     */
    pace_note_post(header->opcode != MLX5_OPCODE_NOP && kind != POST_ST64B &&
                   exported == fabric_packets_exported());
}

void doorbell_ring_page(const struct uar *uar)
{
    struct qp *qp = NULL;
    LIST_FOREACH (qp, &uar->qps, on_uar) {
        uint16_t recorded = send_queue_recorded(&qp->sq);
        if (recorded != qp->sq.rung && arrives(qp, POST_DOORBELL, 1)) {
            send_queue_ring(qp, recorded, NULL);
        }
    }
}
