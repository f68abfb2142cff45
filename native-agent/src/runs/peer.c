/* One end of a run between two nodes. It offers a queue and one buffer, is given the other end's
 * address, and then both send. An end passes only on hearing that the other has checked all that it
 * received. */
#include "runs/meeting.h"
#include "runs/peer_traffic.h"
#include "runs/run.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>

enum {
    /*
     * The limit on each stage after the first. It is longer than the other end's wait for a
     * completion, so that an end with a fault has time to say that it gives up.
     */
    STAGE_MS = 2 * DEFAULT_WAIT_MS
};

struct peer {
    struct run *run;
    struct region buffer;
    struct peer_traffic traffic;
    struct meeting meeting;
};

static bool make_offer(struct peer *peer)
{
    const struct request *request = peer->run->request;
    struct device *device = peer->run->device;
    struct outcome *outcome = &peer->run->outcome;
    struct peer_traffic *traffic = &peer->traffic;
    traffic->region = &peer->buffer;
    if (!endpoint_bind(&traffic->endpoint, device, request->transport, request->path,
                       request->modes, outcome) ||
        !region_create(&peer->buffer, device, peer_traffic_bytes() + MEETING_INBOX_BYTES,
                       outcome) ||
        !meeting_open(&peer->meeting, device, &peer->buffer,
                      peer->buffer.bytes + peer_traffic_bytes(), outcome)) {
        return false;
    }
    const struct port *port = &device->port;
    traffic->ours = (struct peer_address){
        .transport = request->transport,
        .ethernet = port_is_ethernet(port),
        .lid = port->attributes.lid,
        .gid = port->gid.gid,
        .gid_type = port->gid.gid_type,
        .pkey = port->pkey,
        .mtu = port->path_mtu,
        .queue = traffic->endpoint.target_number,
        .meeting_queue = peer->meeting.endpoint.target_number,
        .buffer = region_remote(&peer->buffer, peer->buffer.bytes),
    };
    if (getentropy(&traffic->ours.nonce, sizeof traffic->ours.nonce) != 0) {
        return FAIL(outcome, FINDING_SETUP_FAILED, "The kernel gives no random bytes: error %d.",
                    errno);
    }
    return peer_traffic_prepare(traffic, outcome);
}

/*
 * The path MTU that UCX would use. A UCX address carries its port's MTU unless that is 4096, and RC
 * takes the other end's if it is given, even if it is larger. So a port at 4096 follows the other
 * end, while two ports with different smaller MTUs each take the other's, and disagree.
 */
static enum ibv_mtu path_mtu_as_ucx(const struct peer_address *ours,
                                    const struct peer_address *theirs)
{
    return ours->transport == TRANSPORT_RC && theirs->mtu != IBV_MTU_4096 ? theirs->mtu : ours->mtu;
}

static bool connect_queues(struct peer *peer)
{
    struct peer_traffic *traffic = &peer->traffic;
    const struct peer_address *theirs = &traffic->theirs;
    struct outcome *outcome = &peer->run->outcome;
    struct port *port = &peer->run->device->port;
    port->path_mtu = path_mtu_as_ucx(&traffic->ours, theirs);
    describe_count(peer->run->result, "pathMtu", mtu_bytes(port->path_mtu));
    struct destination to = {port_route(port, theirs->lid, theirs->gid), theirs->queue};
    if (meeting_connect(&peer->meeting, &traffic->ours, theirs, outcome) &&
        endpoint_connect(&traffic->endpoint, &to, outcome)) {
        return true;
    }
    /* The queues were made, so it is the address that the kernel cannot resolve or use. */
    if (outcome->finding == FINDING_SETUP_FAILED) {
        outcome->finding = FINDING_PEER_UNREACHABLE;
    }
    return false;
}

static bool meet(struct peer *peer, enum stage stage, uint32_t limit_ms)
{
    const struct endpoint *endpoint = &peer->traffic.endpoint;
    struct outcome *outcome = &peer->run->outcome;
    if (!meeting_await(&peer->meeting, stage, limit_ms, outcome)) {
        return false;
    }
    enum stage theirs = peer->meeting.theirs;
    /* This end checks what the other has sent, even if the other has given up since. */
    bool can_check = stage == STAGE_SENT && peer->meeting.heard_sent;
    if (theirs == STAGE_FAILED && !can_check) {
        return FAIL_ON(endpoint, outcome, FINDING_PEER_UNREACHABLE,
                       "the other end gave up. Its own result says why.");
    }
    return theirs >= stage ||
           FAIL_ON(endpoint, outcome, FINDING_PEER_UNREACHABLE, "%s for %u ms.",
                   theirs == STAGE_ABSENT ? "nothing came from the other end"
                                          : "the other end answered, and was then silent",
                   limit_ms);
}

static void exchange(struct peer *peer)
{
    struct peer_traffic *traffic = &peer->traffic;
    struct outcome *outcome = &peer->run->outcome;
    json_object_set_new(peer->run->result, "differences",
                        peer_address_differences(&traffic->ours, &traffic->theirs));
    if (peer_address_is_reachable(&traffic->ours, &traffic->theirs, outcome) &&
        connect_queues(peer) && meet(peer, STAGE_READY, peer->run->request->wait_ms) &&
        peer_traffic_send(traffic, outcome) && meet(peer, STAGE_SENT, STAGE_MS) &&
        peer_traffic_check(traffic, outcome) && meet(peer, STAGE_CHECKED, STAGE_MS)) {
        /* This end has passed. It stays until the other has heard enough to pass as well. */
        meeting_await(&peer->meeting, STAGE_LEAVING, STAGE_MS, &(struct outcome){0});
    } else {
        meeting_give_up(&peer->meeting);
    }
    describe_count(peer->run->result, "sent", traffic->sent);
    describe_count(peer->run->result, "received", traffic->received);
    describe_count(peer->run->result, "bytesChecked", traffic->bytes_checked);
}

void run_peer(struct run *run)
{
    struct peer *peer = run_allocate(&run->outcome, 1, sizeof *peer);
    if (peer == NULL) {
        return;
    }
    peer->run = run;
    /*
     * In a peer run, waitMs is how long to wait for the other end. Completions keep the default
     * wait, since a short one would make retries look like a lost doorbell.
     */
    run->device->wait_ms = DEFAULT_WAIT_MS;
    /* No atomics are sent, so a verbs DC initiator needs none of the DEVX that they would need. */
    if (run->request->path == PATH_VERBS) {
        run->device->capabilities.masked_atomic_bytes_dc = 0;
    }
    if (make_offer(peer)) {
        describe_modes(run->result, peer->traffic.endpoint.queue.routine.modes);
        if (run->trade_addresses(run, &peer->traffic.ours, &peer->traffic.theirs)) {
            exchange(peer);
        }
    }
    meeting_close(&peer->meeting);
    endpoint_destroy(&peer->traffic.endpoint);
    region_destroy(&peer->buffer);
    free(peer);
}
