/* What every kind of run is given, and the kinds themselves. */
#pragma once

#include "device/endpoint.h"
#include "runs/peer_address.h"
#include "runs/request.h"

struct run {
    const struct request *request;
    struct device *device; /* open on an active port, with its domains */
    struct outcome outcome;
    json_t *result; /* the kind adds its own members */
    /*
     * Reports progress. It is cheap enough to call after each batch, but only from the run's first
     * thread.
     */
    void (*progress)(struct run *run, uint64_t done, uint64_t total);
    /* Offers `ours` to the client, and waits for the other end's. False if the run is over. */
    bool (*trade_addresses)(struct run *run, const struct peer_address *ours,
                            struct peer_address *theirs);
};

void run_doorbell(struct run *run);
void run_write_combining(struct run *run);
void run_atomics(struct run *run);
void run_all_to_all(struct run *run);
void run_measure(struct run *run);
void run_peer(struct run *run);

/* Dispatches on the request's kind. */
void run_execute(struct run *run);

/* A result that only repeats the request, so that a run that fails early still has one. */
json_t *run_result_begin(const struct request *request);

/* The members of a result that say which port was taken, and how it is used. */
json_t *run_describe_selection(const struct device *device);

/* Sets `mmioMode` and `bfCopyMode`, and returns `object`. */
json_t *describe_modes(json_t *object, struct modes modes);

void describe_count(json_t *object, const char *name, uint64_t count);

/* Zeroed memory, or NULL with the reason in the outcome. */
void *run_allocate(struct outcome *outcome, size_t count, size_t size);
