#include "meeting/roster.h"

#include <stddef.h>

static bool takes_part(const struct member *member)
{
    return member->arrived && member->alone == PASSED;
}

static const struct pairing *pairing_with(const struct member *member, unsigned peer)
{
    for (unsigned i = 0; i < member->pairing_count; i++) {
        if (member->pairings[i].peer == peer) {
            return &member->pairings[i];
        }
    }
    return NULL;
}

static unsigned rounds_taken(const struct member *member)
{
    unsigned rounds = 0;
    for (unsigned i = 0; i < member->pairing_count; i++) {
        rounds |= 1U << member->pairings[i].round;
    }
    return rounds;
}

static void add_pairing(struct member *member, unsigned peer, unsigned round)
{
    unsigned at = member->pairing_count++;
    for (; at > 0 && member->pairings[at - 1].round > round; at--) {
        member->pairings[at] = member->pairings[at - 1];
    }
    member->pairings[at] = (struct pairing){peer, round, INCONCLUSIVE};
}

/*
 * Each rank runs with one peer at a time. Pairings are grouped in rounds, so that one slow rank
 * does not hold up each rank after it in the ring.
 */
static void pair(struct member *members, unsigned one, unsigned other)
{
    if (one != other && pairing_with(&members[one], other) == NULL) {
        unsigned taken = rounds_taken(&members[one]) | rounds_taken(&members[other]);
        unsigned round = (unsigned)__builtin_ctz(~taken);
        add_pairing(&members[one], other, round);
        add_pairing(&members[other], one, round);
    }
}

static unsigned next_taking_part(const struct member *members, unsigned count, unsigned rank)
{
    do {
        rank = (rank + 1) % count;
    } while (!takes_part(&members[rank]));
    return rank;
}

static void pair_at_distance(struct member *members, unsigned count, unsigned ring,
                             unsigned distance)
{
    unsigned one = next_taking_part(members, count, count - 1);
    unsigned other = one;
    for (unsigned i = 0; i < distance; i++) {
        other = next_taking_part(members, count, other);
    }
    for (unsigned i = 0; i < ring; i++) {
        pair(members, one, other);
        one = next_taking_part(members, count, one);
        other = next_taking_part(members, count, other);
    }
}

void roster_pair(struct member *members, unsigned count)
{
    unsigned ring = 0;
    for (unsigned rank = 0; rank < count; rank++) {
        ring += takes_part(&members[rank]);
    }
    if (ring > 1) {
        pair_at_distance(members, count, ring, 1);
        pair_at_distance(members, count, ring, ring / 3 > 2 ? ring / 3 : 2);
    }
}

enum grade roster_grade(const struct member *members, unsigned rank, const struct pairing *pairing)
{
    enum grade theirs = pairing_with(&members[pairing->peer], rank)->grade;
    if (pairing->grade == SKIPPED || theirs == SKIPPED) {
        return INCONCLUSIVE;
    }
    if (pairing->grade == FAILED || theirs == FAILED) {
        return FAILED;
    }
    return pairing->grade == PASSED && theirs == PASSED ? PASSED : INCONCLUSIVE;
}

/* The member that stands for the rank's group, as in union-find. */
static struct member *leader_of(struct member *members, unsigned rank)
{
    while (members[rank].group != rank) {
        members[rank].group = members[members[rank].group].group;
        rank = members[rank].group;
    }
    return &members[rank];
}

static void form_groups(struct member *members, unsigned count)
{
    for (unsigned rank = 0; rank < count; rank++) {
        members[rank].group = rank;
        members[rank].group_size = 1;
    }
    for (unsigned rank = 0; rank < count; rank++) {
        for (unsigned i = 0; i < members[rank].pairing_count; i++) {
            const struct pairing *pairing = &members[rank].pairings[i];
            struct member *ours = leader_of(members, rank);
            struct member *theirs = leader_of(members, pairing->peer);
            if (ours != theirs && roster_grade(members, rank, pairing) == PASSED) {
                theirs->group = ours->group;
                ours->group_size += theirs->group_size;
            }
        }
    }
}

/* The leader of the largest group. NULL if two groups tie, as when every pair has failed. */
static const struct member *largest_group(const struct member *members, unsigned count)
{
    const struct member *largest = NULL;
    unsigned size = count > 1; /* a rank by itself is no group, unless it is the only one */
    for (unsigned rank = 0; rank < count; rank++) {
        if (members[rank].group == rank && members[rank].group_size >= size) {
            largest = members[rank].group_size > size ? &members[rank] : NULL;
            size = members[rank].group_size;
        }
    }
    return largest;
}

/* Whether the rank failed with a member of `group`, or with any rank if `group` is NULL. */
static bool has_failed_with(struct member *members, unsigned rank, const struct member *group)
{
    for (unsigned i = 0; i < members[rank].pairing_count; i++) {
        const struct pairing *pairing = &members[rank].pairings[i];
        if (roster_grade(members, rank, pairing) == FAILED &&
            (group == NULL || leader_of(members, pairing->peer) == group)) {
            return true;
        }
    }
    return false;
}

static enum standing standing_of(struct member *members, unsigned rank,
                                 const struct member *largest)
{
    const struct member *leader = leader_of(members, rank);
    if (!members[rank].arrived) {
        return ABSENT;
    }
    if (members[rank].alone != PASSED) {
        return members[rank].alone == FAILED ? FAILED_ALONE : UNTRIED;
    }
    if (leader == largest) {
        return CONNECTED;
    }
    if (leader->group_is_cut_off) {
        return CUT_OFF;
    }
    return has_failed_with(members, rank, NULL) ? UNDECIDED : UNTRIED;
}

void roster_judge(struct member *members, unsigned count)
{
    form_groups(members, count);
    const struct member *largest = largest_group(members, count);
    for (unsigned rank = 0; rank < count && largest != NULL; rank++) {
        leader_of(members, rank)->group_is_cut_off |= has_failed_with(members, rank, largest);
    }
    for (unsigned rank = 0; rank < count; rank++) {
        members[rank].standing = standing_of(members, rank, largest);
    }
}
