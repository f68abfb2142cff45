/* The device's own thread. It polls the doorbell pages while posts come thick and fast, and retries
 * work that is waiting. With neither to do, it sleeps until a store traps.
 */
#ifndef SOFTNIC_POLLER_H
#define SOFTNIC_POLLER_H

#include <pthread.h>
#include <stdbool.h>

struct uar;

/* For each new queue pair, whose first posts will be trapped. */
bool poller_start(void);

/* Tells it of a page that has just been mapped. */
void poller_adopt(struct uar *uar);

/* Tells it of a trapped store, and of a post, which polling could or could not have served. */
void poller_note_store(void);
void poller_note_post(bool pollable);

/* Tells it that something is waiting for time to pass. */
void poller_keep_ticking(void);

/* From now on no store traps. */
void poller_stop_trapping(void);

void poller_forget(void);

/* Starts a thread that takes none of the program's signals. */
bool thread_start(pthread_t *thread, void *(*run)(void *), const char *name);

#endif
