/* Runs the trial job and watches it. This process never loads UCX, so it outlives any crash or hang
 * of a rank, and no rank outlives it. */
#pragma once

#include "job/words.h"
#include "report.h"

#include <sys/types.h>

enum ending {
    ENDED_WELL,
    GAVE_UP, /* the rank's report says why */
    CRASHED,
    EXITED, /* something in UCX or the loader called exit */
    HUNG,
    KILLED,
    TIMED_OUT,
    NOT_STARTED,
    ABANDONED, /* no address came from the other node */
};

struct rank_process {
    pid_t pid; /* 0 once it has ended */
    int output;
    struct report *report;
    struct words words;
    uint64_t cpu_ns;
};

/* The rank on another node. `trade` gives it our address and waits for its own. */
struct remote {
    bool (*trade)(struct remote *remote, const struct address *ours, struct address *theirs);
};

struct job {
    const struct trial *trial;
    struct remote *remote; /* NULL when both ranks are on this node */
    char library[PATH_MAX];
    unsigned rank_count; /* on this node */
    struct rank_process ranks[2];

    enum ending ending;
    int detail;                       /* the signal, exit status or errno */
    const struct rank_process *ended; /* the rank that the ending is about */
    uint64_t patience_spent_ms;
    uint64_t duration_ns;
};

/* The ranks' reports stay mapped until this process ends. */
void job_run(struct job *job, const struct trial *trial, struct remote *remote);
