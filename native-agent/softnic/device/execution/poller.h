/*
 * The device's own thread. It polls the doorbell pages while posts keep coming, and retries work
 * that is waiting. With neither to do, it sleeps until a store traps.
 */
#ifndef SOFTNIC_POLLER_H
#define SOFTNIC_POLLER_H

#include <stdbool.h>

struct uar;

/* Call it for each new queue pair, whose first posts will be trapped. */
bool poller_start(void);

/* Tells the poller of a page that has just been mapped. */
void poller_adopt(struct uar *uar);

/* Tells the poller of a trapped store. */
void poller_note_store(void);

/* From now on no store traps. */
void poller_stop_trapping(void);

void poller_forget(void);

#endif
