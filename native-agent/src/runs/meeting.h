/* Keeps the two ends of a peer run in step. They are connected seconds apart, and an RC or DC queue
 * that sends to one that is not ready fails for good. So each end has a UD queue pair as well, on
 * which it repeats how far it has got until it hears the same from the other. */
#pragma once

#include "device/endpoint.h"
#include "runs/peer_address.h"

enum stage {
    STAGE_ABSENT,
    STAGE_READY,   /* connected, with its receives posted */
    STAGE_SENT,    /* all its messages have completed */
    STAGE_CHECKED, /* all that it received is right */
    STAGE_LEAVING, /* it has heard that the other end has checked too */
    STAGE_FAILED,
};

enum {
    MEETING_SLOT_BYTES = 64,
    MEETING_INBOX_BYTES = ENDPOINT_RECEIVE_DEPTH * MEETING_SLOT_BYTES,
};

struct meeting {
    struct endpoint endpoint;
    const struct region *region;
    uint8_t *inbox; /* MEETING_INBOX_BYTES of `region` */
    uint64_t our_seed;
    uint64_t their_seed;
    enum stage theirs;
    bool heard_sent; /* stays true when `theirs` moves on to STAGE_FAILED */
    bool connected;
};

/* Whether or not this succeeds, `meeting` then needs meeting_close. */
bool meeting_open(struct meeting *meeting, struct device *device, const struct region *region,
                  uint8_t *inbox, struct outcome *outcome);
bool meeting_connect(struct meeting *meeting, const struct peer_address *ours,
                     const struct peer_address *theirs, struct outcome *outcome);

/* Says that this end is at `stage`, until the other is there too, or has failed, or `limit_ms` has
 * passed: `theirs` then tells which. False only for a fault at this end. */
bool meeting_await(struct meeting *meeting, enum stage stage, uint32_t limit_ms,
                   struct outcome *outcome);

/* Tells the other end, so that it need not wait out its time. */
void meeting_give_up(struct meeting *meeting);

void meeting_close(struct meeting *meeting);
