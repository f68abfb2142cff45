/* Who talks to whom in a meeting, and who is then to blame. Nothing here does I/O. */
#pragma once

#include "result/grade.h"

#include <stdbool.h>

enum {
    MAX_PEERS = 4
};

struct pairing {
    unsigned peer;
    unsigned round;   /* no rank has two pairings in one round */
    enum grade grade; /* as this side saw it */
};

enum standing {
    ABSENT,
    FAILED_ALONE, /* before it met anyone */
    UNTRIED,      /* nothing shows whether it can reach the others */
    CONNECTED,    /* it is in the largest group of ranks that have passed with one another */
    CUT_OFF,      /* it, or a rank that it passed with, failed with one of that group */
    UNDECIDED,    /* it failed with another, and no group is the largest */
};

struct member {
    enum grade alone;
    unsigned pairing_count;
    struct pairing pairings[MAX_PEERS]; /* in the order of their rounds */
    enum standing standing;
    bool arrived;

    /* For roster_judge's own use. */
    bool group_is_cut_off;
    unsigned group;
    unsigned group_size;
};

/* Pairs each rank that has passed alone with its two neighbours in a ring, and with two that are a
 * third of the way round, so that a whole bad rack leaves the others connected. Their grades start
 * as inconclusive. */
void roster_pair(struct member *members, unsigned count);

/*
 * A pair has passed if both sides say so. It has failed if either says so, unless the other says
 * SKIPPED, which means that it dropped out for a reason that is no fault of its node.
 */
enum grade roster_grade(const struct member *members, unsigned rank, const struct pairing *pairing);

/* Sets each member's standing from the grades of its pairings. */
void roster_judge(struct member *members, unsigned count);
