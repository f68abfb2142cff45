/* Times from post to completion. All are kept, so the percentiles are exact. */
#pragma once

#include "runs/request.h"

struct latency {
    size_t count;
    uint64_t samples_ns[MAX_LATENCY_SAMPLES];
};

void latency_record(struct latency *latency, uint64_t sample_ns);

/* By nearest rank. There must be a sample. */
uint64_t latency_percentile(struct latency *latency, unsigned percent);

/* The protocol's `latency` object, or null when there is no sample. */
json_t *latency_describe(struct latency *latency);
