/* What a client asked for, checked and with its defaults filled in. */
#pragma once

#include "base/fields.h"
#include "datapath/wqe.h"
#include "device/device.h"
#include "device/transport.h"
#include "runs/job.h"

enum {
    MAX_RANKS = 32,
    MAX_MEASURED_MODES = 1024,
    MAX_LATENCY_SAMPLES = 8192,
    ATOMIC_BUFFER_BYTES = 4096,
};

enum request_kind {
    REQUEST_DOORBELL,
    REQUEST_WRITE_COMBINING,
    REQUEST_ATOMICS,
    REQUEST_ALL_TO_ALL,
    REQUEST_MEASURE,
    REQUEST_PEER,
    REQUEST_JOB,
    REQUEST_INFO,
};

enum coverage {
    COVERAGE_QUICK,
    COVERAGE_FULL,
};

enum objective {
    OBJECTIVE_LATENCY,
    OBJECTIVE_RATE,
};

/* One atomic with the caller's own operands. */
struct given_atomic {
    bool present;
    struct atomic atomic;
    uint64_t initial;
    uint32_t offset;
};

/* The fm_ce_se byte of each step of an all-to-all. */
struct step_flags {
    uint8_t umr;
    uint8_t transpose;
    uint8_t write;
    uint8_t fetch_add;
    uint8_t wait_on_data;
};

struct request {
    enum request_kind kind;
    struct selection selection;
    uint32_t timeout_ms;
    uint32_t wait_ms;
    enum transport_id transport;
    enum path_id path;
    struct modes modes;
    uint32_t messages; /* for write_combining, the posts of each row */

    enum coverage coverage;

    struct given_atomic operation;

    uint32_t ranks;
    uint32_t block_bytes;
    uint32_t iterations;
    struct step_flags flags;

    enum objective objective;
    size_t measured_count;
    struct modes measured[MAX_MEASURED_MODES];

    struct job_request job;
};

extern const char *const RUN_KIND_NAMES[];
extern const char *const COVERAGE_NAMES[];
extern const char *const OBJECTIVE_NAMES[];
extern const char *const ATOMIC_OPERATION_NAMES[];

/* Parses and checks a request. If it returns true, the caller must release `request`. */
bool request_parse(struct request *request, const json_t *message, struct request_error *error);
void request_release(struct request *request);

/* Whether it offers an address, and then waits for another node's. */
bool request_makes_offer(const struct request *request);
