/* The run of the kind `job`: the worker turns into belfry-try, which opens the devices through UCX
 * and answers the supervisor itself. */
#pragma once

#include "base/fields.h"
#include "base/outcome.h"
#include "runs/job_steps.h"

enum {
    MAX_CONF_BYTES = 1 << 20,
    MAX_JOB_ADDRESS_CHARS = 65600,
};

/* The json_t members are NULL where the request leaves them out. */
struct job_request {
    json_t *ucx;
    json_t *conf;
    json_t *environment;
    json_t *rails;
    uint32_t threads;
    enum job_step until;
    uint32_t patience_ms;
    bool with_peer;
};

void job_request_read(struct fields fields, struct job_request *job);
void job_request_release(struct job_request *job);

/* A result with a job's members at their defaults, for a job that fails before it can fill them. */
json_t *job_result_begin(void);

/* Whether this is what a job offers to another node. */
bool job_is_address(const json_t *address);

/* Returns only if belfry-try cannot be started, with the reason in the outcome. */
void job_become(const struct job_request *job, uint32_t timeout_ms, int supervisor,
                struct outcome *outcome);
