#include "device/capabilities.h"

#include "device/firmware.h"
#include "device/optional.h"

#include <sys/param.h>

enum {
    OPERATIONS_MASKED = 0x4 | 0x8,
    SIZES_4_AND_8 = 4 | 8, /* bit n stands for 2^n bytes */
    PART_CONNECTX_7 = 0x1021,
    PART_BLUEFIELD_3 = 0xa2dc,
    PART_BLUEFIELD_2 = 0xa2d6,
    PART_BLUEFIELD = 0xa2d2,
    PART_VIRTUAL_FUNCTION = 0x101e,
};

/* No capability bit for transposing is known, so this goes by the chip, as UCC's tests do. */
static enum answer transposes(uint32_t part)
{
    if (part == PART_CONNECTX_7 || part == PART_BLUEFIELD_3) {
        return YES;
    }
    bool older = (part < PART_CONNECTX_7 && part != PART_VIRTUAL_FUNCTION) ||
                 part == PART_BLUEFIELD || part == PART_BLUEFIELD_2;
    return older ? NO : UNKNOWN;
}

static void query_dma_copy(struct ibv_context *context, struct capabilities *found)
{
    struct mlx5dv_context attributes = {.comp_mask = MLX5DV_CONTEXT_MASK_WR_MEMCPY_LENGTH};
    if (mlx5dv_query_device(context, &attributes) == 0 &&
        (attributes.comp_mask & MLX5DV_CONTEXT_MASK_WR_MEMCPY_LENGTH) != 0) {
        found->dma_copy_bytes = attributes.max_wr_memcpy_length;
        found->dma_copy = answer_of(found->dma_copy_bytes > 0);
    }
}

/*
 * How many reads a DC initiator may have outstanding: the lower of the requester's and the
 * responder's limits, since the kernel holds a requester to both.
 */
static unsigned dc_reads_in_flight(const uint8_t *general)
{
    uint64_t log_reads = MIN(field_get(general, GENERAL_LOG_MAX_RA_REQ_DC),
                             field_get(general, GENERAL_LOG_MAX_RA_RES_DC));
    return 1U << MIN(log_reads, 7U);
}

/* libmlx5 reports IBV_ATOMIC_GLOB only from release 46, by this same rule. */
static const char *atomic_scope(const struct ibv_device_attr_ex *attributes)
{
    const struct ibv_pci_atomic_caps *pcie = &attributes->pci_atomic_caps;
    if (attributes->orig_attr.atomic_cap == IBV_ATOMIC_NONE) {
        return "none";
    }
    bool over_pcie =
        (pcie->fetch_add & pcie->compare_swap & IBV_PCI_ATOMIC_OPERATION_8_BYTE_SIZE_SUP);
    return attributes->orig_attr.atomic_cap == IBV_ATOMIC_GLOB || over_pcie ? "system" : "device";
}

/*
 * Repeats the checks that UCX makes before it uses DEVX, except for allocating a doorbell page.
 * Returns the first that fails, or NULL.
 */
static const char *why_no_devx_path(struct ibv_context *context, const uint8_t *general)
{
    if (field_get(general, GENERAL_LOG_MAX_MESSAGE) != UCX_LOG_MAX_MESSAGE) {
        return "has a longest message other than the 1 GiB that UCX expects under DEVX";
    }
    if (OPTIONAL(mlx5dv_devx_create_event_channel) == NULL) {
        return "has no DEVX event channel under a libmlx5 older than rdma-core 25";
    }
    struct mlx5dv_devx_event_channel *channel = OPTIONAL(mlx5dv_devx_create_event_channel)(
        context, MLX5DV_DEVX_CREATE_EVENT_CHANNEL_FLAGS_OMIT_EV_DATA);
    if (channel == NULL) {
        return "grants no DEVX event channel, without which UCX uses verbs";
    }
    OPTIONAL(mlx5dv_devx_destroy_event_channel)(channel);
    return NULL;
}

static const char *why_no_dc(struct ibv_context *context, const uint8_t *general)
{
    if (!field_get(general, GENERAL_DCT)) {
        return "has no DC transport";
    }
    bool allowed = field_get(general, GENERAL_LAG_DCT) || !firmware_is_bonded(context);
    return allowed ? NULL : "has no DC transport while its ports are bonded";
}

static unsigned movable_legs(struct ibv_context *context, const uint8_t *general)
{
    bool movable = field_get(general, GENERAL_MOVES_BETWEEN_LEGS) && firmware_is_bonded(context);
    return movable ? (unsigned)field_get(general, GENERAL_BOND_LEGS) : 0;
}

/* UCX copies through an alias of the other side's key, and first tries that on a key of fixed-size
 * entries. */
static const char *why_no_gga(struct ibv_context *context, const struct capabilities *found,
                              const uint8_t *general)
{
    if (found->dma_copy != YES) {
        return "has no DMA copy engine, which GGA needs";
    }
    uint8_t second[CAPABILITY_PAGE_BYTES];
    bool exports = field_get(general, GENERAL_FIXED_BUFFER_SIZE) &&
                   firmware_read_capabilities(context, PAGE_GENERAL_2, second) &&
                   field_get(second, GENERAL_2_KEY_ALIASES) &&
                   field_get(second, GENERAL_2_KEYS_FOR_OTHER_FUNCTIONS);
    return exports ? found->no_devx_path : "cannot export keys, which GGA needs";
}

struct capabilities capabilities_query(struct ibv_context *context,
                                       const struct ibv_device_attr_ex *attributes)
{
    struct capabilities found = {
        .atomic_scope = atomic_scope(attributes),
        .transpose = transposes(attributes->orig_attr.vendor_part_id),
        .no_devx_path = "grants no DEVX",
        .no_gga = "grants no DEVX, and GGA needs DEVX",
    };
    uint8_t page[CAPABILITY_PAGE_BYTES];
    found.devx = firmware_read_capabilities(context, PAGE_GENERAL, page);
    if (found.devx) {
        const struct ibv_pci_atomic_caps *pcie = &attributes->pci_atomic_caps;
        found.dc_reads_in_flight = dc_reads_in_flight(page);
        found.dpa = answer_of(field_get(page, GENERAL_DPA));
        found.wait_on_data = answer_of(field_get(page, GENERAL_WAIT_ON_DATA));
        found.pcie_atomics = answer_of(pcie->fetch_add | pcie->swap | pcie->compare_swap);
        query_dma_copy(context, &found);
        found.no_devx_path = why_no_devx_path(context, page);
        found.no_dc = why_no_dc(context, page);
        found.no_gga = why_no_gga(context, &found, page);
        found.compact_address_vector = field_get(page, GENERAL_COMPACT_ADDRESS_VECTOR);
        found.port_affinity = field_get(page, GENERAL_PORT_AFFINITY);
        found.movable_legs = movable_legs(context, page);
        found.relaxed_keys_only = field_get(page, GENERAL_RELAXED_KEYS_ONLY);
        found.unordered_placement_rc = field_get(page, GENERAL_UNORDERED_PLACEMENT_RC);
        found.unordered_placement_dc = field_get(page, GENERAL_UNORDERED_PLACEMENT_DC);
    }
    if (found.devx && attributes->orig_attr.atomic_cap != IBV_ATOMIC_NONE &&
        firmware_read_capabilities(context, PAGE_ATOMIC, page) &&
        (field_get(page, ATOMIC_OPERATIONS) & OPERATIONS_MASKED) == OPERATIONS_MASKED) {
        found.masked_atomic_bytes_rc = field_get(page, ATOMIC_SIZE_QP) & SIZES_4_AND_8;
        found.masked_atomic_bytes_dc = field_get(page, ATOMIC_SIZE_DC) & SIZES_4_AND_8;
    }

    return found;
}
