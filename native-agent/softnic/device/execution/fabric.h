/* The network between queue pairs.
 *
 * A process that has queue pairs is a station, and a QP number is its station and a slot there.
 * Within a station, a packet is a function call. Between the stations of one user, whichever
 * launchers started them, it crosses a Unix socket with an abstract name. The kernel frees such a
 * name when its owner dies, so stations share no state that could be left behind.
 */
#ifndef SOFTNIC_FABRIC_H
#define SOFTNIC_FABRIC_H

#include "execution/packet.h"

/*
 * Call these as a queue pair is made and destroyed. Joining returns this process's station, or 0 on
 * failure.
 */
uint32_t fabric_join(void);
void fabric_leave(void);

/* Waits for the reply. While it does, the state lock is free. */
struct reply fabric_send(const struct packet *packet, uint8_t *payload);

/*
 * Reads or writes the memory behind an alias key, in the process that owns it: see struct key. An
 * empty span only checks that the key exists.
 */
bool fabric_reach(const struct key *alias, struct span span, unsigned access, void *bytes);

/* How many packets have gone to other processes. */
uint64_t fabric_packets_exported(void);

void fabric_forget(void);

#endif
