#include "runs/atomic_rig.h"

#include <endian.h>
#include <inttypes.h>

static struct send_queue *next_post_on(struct atomic_rig *rig, size_t queue)
{
    rig->in_flight[queue] = rig->endpoints[queue].queue.producer;
    return &rig->endpoints[queue].queue;
}

void rig_post_atomic(struct atomic_rig *rig, size_t queue, const struct atomic *atomic,
                     const uint64_t *word, uint32_t bytes)
{
    expect_room(wqe_post_atomic(next_post_on(rig, queue), atomic, region_remote(&rig->region, word),
                                region_span(&rig->region, &rig->memory->results[queue], bytes),
                                WQE_SIGNALLED));
}

void rig_post_read(struct atomic_rig *rig, size_t queue, const uint64_t *word)
{
    expect_room(wqe_post_read(next_post_on(rig, queue), region_remote(&rig->region, word),
                              region_span(&rig->region, &rig->memory->results[queue], sizeof *word),
                              WQE_SIGNALLED));
}

void rig_post_write(struct atomic_rig *rig, size_t queue, const uint64_t *word, uint64_t value)
{
    expect_room(wqe_post_write_inline(next_post_on(rig, queue), &value, sizeof value,
                                      region_remote(&rig->region, word), WQE_SIGNALLED));
}

bool rig_await(struct atomic_rig *rig, size_t queue)
{
    return endpoint_await(&rig->endpoints[queue], rig->in_flight[queue], &rig->run->outcome);
}

uint64_t rig_old_value(const struct atomic_rig *rig, size_t queue, uint32_t bytes)
{
    uint64_t raw = rig->memory->results[queue];
    if (bytes == sizeof(uint32_t)) {
        return be32toh((uint32_t)raw);
    }
    return rig->big_endian_results ? be64toh(raw) : raw;
}

/*
 * Finds the byte order of results by a fetch-add on a known value. The capability bit would be less
 * certain, and reading it needs DEVX.
 */
static bool settle_byte_order(struct atomic_rig *rig)
{
    const uint64_t known = UINT64_C(0x0102030405060708);
    rig->memory->words[0] = known;
    rig_post_atomic(rig, 0, &(struct atomic){.kind = ATOMIC_FETCH_ADD}, &rig->memory->words[0],
                    sizeof known);
    if (!rig_await(rig, 0)) {
        return false;
    }
    uint64_t raw = rig->memory->results[0];
    rig->big_endian_results = raw != known;
    return rig_old_value(rig, 0, sizeof known) == known ||
           FAIL_ON(&rig->endpoints[0], &rig->run->outcome, FINDING_PAYLOAD_MISMATCH,
                   "a fetch-add on 0x%016" PRIx64 " returned 0x%016" PRIx64
                   ", which is wrong in either byte order.",
                   known, raw);
}

bool rig_open(struct atomic_rig *rig, struct run *run)
{
    *rig = (struct atomic_rig){.run = run};
    if (run->device->attributes.orig_attr.atomic_cap == IBV_ATOMIC_NONE) {
        return SKIP(&run->outcome, "%s has no atomics.", run->device->name);
    }
    for (size_t i = 0; i < RIG_QUEUE_PAIRS; i++) {
        if (!endpoint_open(&rig->endpoints[i], run->device, run->request->transport,
                           run->request->path, run->request->modes, &run->outcome)) {
            return false;
        }
    }
    if (!region_create(&rig->region, run->device, sizeof *rig->memory, &run->outcome)) {
        return false;
    }
    rig->memory = (struct rig_memory *)rig->region.bytes;
    return settle_byte_order(rig);
}

void rig_close(struct atomic_rig *rig)
{
    for (size_t i = 0; i < RIG_QUEUE_PAIRS; i++) {
        endpoint_destroy(&rig->endpoints[i]);
    }
    region_destroy(&rig->region);
}
