/* The operations of MPI, OpenSHMEM and NIXL. Each end sends to the other at the same time, and
 * checks every byte that it gets. */
#pragma once

#include "rank/link.h"

/* In messages.c. */
void traffic_tags(struct link *link);
void traffic_active_messages(struct link *link);
void traffic_bursts(struct link *link);

/* Sends more messages than a receive queue holds. */
void traffic_long_burst(struct link *link);

/* On a worker that threads cannot share, one thread does the work of both. */
void traffic_threads(struct link *link);

/* In remote_memory.c. The puts come first, since they open the windows. */
void traffic_puts(struct link *link);
void traffic_gets(struct link *link);
void traffic_atomics(struct link *link);
void traffic_fences(struct link *link);
