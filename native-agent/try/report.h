/* What a trial is asked to do, and what each of its ranks reports. A rank is a process that loads
 * UCX. Its report is in memory that it shares with the watching process, so a crash loses none. */
#pragma once

#include "base/text.h"
#include "runs/job_steps.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    /* Ranks on two nodes can run together only if this is the same in both. */
    TRIAL_FORMAT = 2,
    MAX_RAILS = 128,
    MAX_LANES = 16,
    MAX_PATHS = 32,
    MAX_ADDRESS_BYTES = 32768,
    NAME_BYTES = 72,
    PATH_BYTES = 1024,
    LARGE_JOB_RANKS = 8192,
};

struct rails {
    unsigned count;
    char names[MAX_RAILS][NAME_BYTES]; /* such as mlx5_0:1 */
};

struct paths {
    unsigned count;
    char names[MAX_PATHS][PATH_BYTES];
};

struct address {
    uint32_t length;
    uint8_t bytes[MAX_ADDRESS_BYTES];
};

struct trial {
    const char *ucx; /* as --ucx takes it; NULL for the loader's choice */
    unsigned threads;
    struct rails rails; /* the only ones that the job may use; if empty, all that UCX lists */
    enum job_step last_step;
    uint32_t patience_ms;
    uint32_t timeout_ms;
    /*
     * Set for the agent's trial, which stands in for other users' jobs. It reads no ucx.conf in a
     * home or working directory, and its own limits say nothing of theirs.
     */
    bool for_others;
    const char *staged; /* a ucx.conf that outranks the other files, or NULL */
    size_t staged_bytes;
};

struct lane {
    char transport[24];
    char device[NAME_BYTES];
};

/* One worker's life, from ucp_init to ucp_cleanup. */
struct pass {
    char rail[NAME_BYTES]; /* the only rail that it may use, or empty */
    bool unused;           /* UCX has no RDMA transport on that rail */
    bool complete;
    unsigned lane_count;
    struct lane lanes[MAX_LANES]; /* the lane of active messages is first */
    atomic_uint messages;
};

/* Why a rank gave up, as far as the rank itself can tell. */
enum fault {
    FAULT_NONE,
    FAULT_UCX, /* a call failed, or data was wrong */
    FAULT_NO_UCX,
    FAULT_BROKEN_INSTALL,
    FAULT_NO_RDMA,
    FAULT_NO_RESOURCES, /* the trial job itself ran out of memory or threads */
};

struct report {
    atomic_uint progress; /* grows with each operation that completes */
    _Atomic enum job_step step;
    _Atomic enum job_step operation; /* differs from `step` in the steps that repeat earlier ones */
    uint32_t passed_steps;           /* a bit for each */
    atomic_uint rendezvous;          /* how many of the two ranks' meeting points it has reached */
    atomic_bool finished;
    bool has_second_worker; /* and so locks more memory than a job's rank does */

    enum fault fault;
    char failure[512];

    atomic_bool has_address;
    struct address address;

    char version[32];
    struct paths libraries;
    char unloaded_module[512]; /* why an installed UCX module does not load */
    struct paths conf_files;
    long long revision; /* 0 if no file names one */
    bool read_staged;
    bool overrode_error_handling;
    char diverted_log[PATH_BYTES];

    struct rails rails;          /* those on which UCX lists an RDMA transport */
    struct rails interfaces;     /* the network interfaces on which it lists tcp */
    bool has_ud_or_dc;           /* if only to connect RC */
    char no_rdma_by_choice[256]; /* the setting that keeps jobs off the cards */
    unsigned pass_count;
    struct pass passes[MAX_RAILS + 2];
};

/* Each adds the name to the list, unless it is there already or the list is full. */
void rails_add(struct rails *rails, const char *name);
void paths_add(struct paths *paths, const char *name);

bool transport_is_rdma(const char *transport);
