/*
 * How the queues tell the device's thread (poller.h) whether to poll, and whether to keep its timer
 * going.
 */
#ifndef SOFTNIC_PACE_H
#define SOFTNIC_PACE_H

#include <stdbool.h>

enum {
    /*
     * The timer keeps ticking for a while after its work is done, so that each post need not
     * restart it.
     */
    SPARE_TICKS = 20
};

struct pace {
    unsigned pollable_posts; /* in a row */
    unsigned ticks_left;
};

extern struct pace pace;

/* Records a post, and whether polling could have served it. */
void pace_note_post(bool pollable);

/* Keeps the timer ticking, for work that is waiting for time to pass. */
void pace_keep_ticking(void);

#endif
