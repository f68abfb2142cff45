#include "runs/latency.h"

#include <assert.h>
#include <stdlib.h>

void latency_record(struct latency *latency, uint64_t sample_ns)
{
    assert(latency->count < MAX_LATENCY_SAMPLES);
    latency->samples_ns[latency->count++] = sample_ns;
}

static int ascending(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static void sort(struct latency *latency)
{
    qsort(latency->samples_ns, latency->count, sizeof latency->samples_ns[0], ascending);
}

static json_int_t at_percent(const struct latency *sorted, unsigned percent)
{
    return (json_int_t)sorted->samples_ns[(sorted->count * percent + 99) / 100 - 1];
}

uint64_t latency_percentile(struct latency *latency, unsigned percent)
{
    assert(latency->count > 0 && percent > 0);
    sort(latency);
    return (uint64_t)at_percent(latency, percent);
}

json_t *latency_describe(struct latency *latency)
{
    if (latency->count == 0) {
        return json_null();
    }
    sort(latency);
    json_t *buckets = json_array();
    uint64_t sum_ns = 0;
    size_t next = 0;
    for (uint64_t bound_ns = 1; next < latency->count; bound_ns *= 2) {
        size_t first = next;
        while (next < latency->count && latency->samples_ns[next] <= bound_ns) {
            sum_ns += latency->samples_ns[next++];
        }
        if (next > first) {
            json_array_append_new(buckets, json_pack("{sI sI}", "leNs", (json_int_t)bound_ns,
                                                     "count", (json_int_t)(next - first)));
        }
    }
    return json_pack("{sI sI sI sI sI sI sI so}", "count", (json_int_t)latency->count, "sumNs",
                     (json_int_t)sum_ns, "minNs", (json_int_t)latency->samples_ns[0], "p50Ns",
                     at_percent(latency, 50), "p90Ns", at_percent(latency, 90), "p99Ns",
                     at_percent(latency, 99), "maxNs", at_percent(latency, 100), "buckets",
                     buckets);
}
