/* The part of a full probe in which several threads use one doorbell register. */
#pragma once

#include "runs/traffic.h"

/* How many messages threads_exchange sends in this mode. None in bf_post, which is for one thread.
 */
uint32_t threads_message_count(enum mmio_mode mode);

/* In db_lock, threads contend for the register, each with a queue of its own, which is added to
 * `others`. In db and bf_post_mt they take turns on `traffic`. Returns how many threads posted. */
unsigned threads_exchange(struct traffic *traffic, struct tally *others);
