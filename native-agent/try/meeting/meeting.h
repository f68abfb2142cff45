/* belfry try --meet. Each rank runs the trial job alone, and then with up to four others, one at a
 * time and each in a new process. Rank 0 makes a directory with a random name for the meeting, and
 * says in DIR/current which it is. In it, each rank R has these notes:
 *
 *     R.arrival     a random nonce, how it fared alone, its host and its revision
 *     R.plan        from rank 0: that nonce, and its peers in order
 *     R-P.address   its worker's address for peer P, or "none"
 *     R.report      how it fared with each peer, and why
 *     R.standing    from rank 0: whether it is at fault
 *
 * `current` may be left over from an earlier meeting. No plan there has this rank's nonce, so the
 * rank goes on waiting until `current` changes. */
#pragma once

#include "options.h"

/* Returns the exit status. */
int meet(const struct options *options);
