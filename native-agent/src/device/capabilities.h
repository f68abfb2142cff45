/* What a device can do beyond plain verbs. Most of it needs DEVX to read. */
#pragma once

#include <infiniband/verbs.h>
#include <stdbool.h>

enum answer {
    UNKNOWN,
    NO,
    YES,
};

enum {
    UCX_LOG_MAX_MESSAGE = 30
};

struct capabilities {
    bool devx;
    /*
     * Why UCX would not use DEVX here, or would list no DC or no GGA. NULL where it would. In a
     * message, each follows the device's name.
     */
    const char *no_devx_path;
    const char *no_dc;
    const char *no_gga;
    bool compact_address_vector;
    bool port_affinity;
    unsigned movable_legs; /* of a bond whose queues can be moved between its legs; otherwise 0 */
    bool relaxed_keys_only;
    bool unordered_placement_rc;
    bool unordered_placement_dc;
    const char *atomic_scope; /* none, device or system */
    enum answer pcie_atomics;
    /* The operand sizes of masked atomics, ORed together: 4, 8 or both. 0 without DEVX. */
    unsigned masked_atomic_bytes_rc;
    unsigned masked_atomic_bytes_dc;
    unsigned dc_reads_in_flight; /* verbs reports only RC's limit. 0 without DEVX. */
    enum answer dma_copy;
    uint64_t dma_copy_bytes; /* the longest DMA copy */
    enum answer transpose;
    enum answer wait_on_data;
    enum answer dpa;
};

struct capabilities capabilities_query(struct ibv_context *context,
                                       const struct ibv_device_attr_ex *attributes);

static inline enum answer answer_of(bool fact)
{
    return fact ? YES : NO;
}
