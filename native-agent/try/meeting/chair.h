/* Rank 0's extra work in a meeting: it pairs the ranks, and judges what they report. */
#pragma once

#include "meeting/roster.h"
#include "result/diagnosis.h"

enum {
    NONCE_BYTES = 17,
    HOST_BYTES = 72,
};

struct attendee {
    char nonce[NONCE_BYTES];
    char host[HOST_BYTES];
    long long revision;
    char *reason; /* its own account of its first failure, or NULL */
    bool reported;
};

struct chair {
    int directory;
    unsigned count;
    struct member *members;
    struct attendee *attendees;
};

/* Waits for the ranks to arrive, and then gives each its plan. */
struct chair chair_convene(int directory, unsigned count, uint32_t limit_ms);

/* Waits for the ranks' reports, and then decides each rank's standing. */
void chair_judge(struct chair *chair, uint64_t limit_ms);

/* Adds a finding for each kind of trouble. Returns false if any of them would stop a job. */
bool chair_diagnose(const struct chair *chair, struct diagnosis *diagnosis);

void chair_print_members(const struct chair *chair);
void chair_print_summary(const struct chair *chair);

/* Tells each rank whether it passed, after which the ranks exit. */
void chair_dismiss(struct chair *chair);
