#include "device/capabilities.h"

#include <infiniband/mlx5dv.h>
#include <sys/param.h>

enum {
    QUERY_HCA_CAP = 0x0100,
    PAGE_GENERAL = 0,
    PAGE_ATOMIC = 3,
    ANSWER_HEADER_BYTES = 16,
    PAGE_BYTES = 4096,
};

/* Bit offsets in those pages, counted from the most significant bit of byte 0. */
enum {
    GENERAL_LOG_DC_READS_AS_REQUESTER = 0x12a,
    GENERAL_LOG_DC_READS_AS_RESPONDER = 0x13a,
    GENERAL_DPA = 0x688,
    GENERAL_WAIT_ON_DATA = 0x68b,
    ATOMIC_OPERATIONS = 0x90,
    ATOMIC_SIZES_QP = 0xb0,
    ATOMIC_SIZES_DC = 0xd0,
};

enum {
    OPERATIONS_MASKED = 0x4 | 0x8,
    SIZES_4_AND_8 = 4 | 8, /* bit n stands for 2^n bytes */
    PART_CONNECTX_7 = 0x1021,
    PART_BLUEFIELD_3 = 0xa2dc,
    PART_BLUEFIELD_2 = 0xa2d6,
    PART_BLUEFIELD = 0xa2d2,
    PART_VIRTUAL_FUNCTION = 0x101e,
};

struct page {
    uint8_t answer[ANSWER_HEADER_BYTES + PAGE_BYTES];
};

static bool read_page(struct ibv_context *context, uint8_t number, struct page *page)
{
    /* The low bit of the modifier asks for current values, not the greatest possible. */
    uint8_t command[16] = {QUERY_HCA_CAP >> 8, [7] = (uint8_t)(number * 2 + 1)};
    *page = (struct page){0};
    return mlx5dv_devx_general_cmd(context, command, sizeof command, page->answer,
                                   sizeof page->answer) == 0 &&
           page->answer[0] == 0;
}

static unsigned field(const struct page *page, unsigned offset, unsigned width)
{
    unsigned value = 0;
    for (unsigned bit = offset; bit < offset + width; bit++) {
        unsigned byte = page->answer[ANSWER_HEADER_BYTES + bit / 8];
        value = value << 1 | (byte >> (7 - bit % 8) & 1U);
    }
    return value;
}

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

static enum answer copies_by_dma(struct ibv_context *context, bool devx)
{
    struct mlx5dv_context attributes = {.comp_mask = MLX5DV_CONTEXT_MASK_WR_MEMCPY_LENGTH};
    if (!devx || mlx5dv_query_device(context, &attributes) != 0 ||
        (attributes.comp_mask & MLX5DV_CONTEXT_MASK_WR_MEMCPY_LENGTH) == 0) {
        return UNKNOWN;
    }
    return answer_of(attributes.max_wr_memcpy_length > 0);
}

/* The lower of the two, since the kernel holds a requester to the responder's limit. */
static unsigned dc_reads_in_flight(const struct page *page)
{
    unsigned log_reads = MIN(field(page, GENERAL_LOG_DC_READS_AS_REQUESTER, 6),
                             field(page, GENERAL_LOG_DC_READS_AS_RESPONDER, 6));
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

struct capabilities capabilities_query(struct ibv_context *context,
                                       const struct ibv_device_attr_ex *attributes)
{
    struct capabilities found = {
        .atomic_scope = atomic_scope(attributes),
        .transpose = transposes(attributes->orig_attr.vendor_part_id),
    };
    struct page page;
    found.devx = read_page(context, PAGE_GENERAL, &page);
    if (found.devx) {
        const struct ibv_pci_atomic_caps *pcie = &attributes->pci_atomic_caps;
        found.dc_reads_in_flight = dc_reads_in_flight(&page);
        found.dpa = answer_of(field(&page, GENERAL_DPA, 1));
        found.wait_on_data = answer_of(field(&page, GENERAL_WAIT_ON_DATA, 1));
        found.pcie_atomics = answer_of(pcie->fetch_add | pcie->swap | pcie->compare_swap);
    }
    if (found.devx && attributes->orig_attr.atomic_cap != IBV_ATOMIC_NONE &&
        read_page(context, PAGE_ATOMIC, &page) &&
        (field(&page, ATOMIC_OPERATIONS, 16) & OPERATIONS_MASKED) == OPERATIONS_MASKED) {
        found.masked_atomic_bytes_rc = field(&page, ATOMIC_SIZES_QP, 16) & SIZES_4_AND_8;
        found.masked_atomic_bytes_dc = field(&page, ATOMIC_SIZES_DC, 16) & SIZES_4_AND_8;
    }
    found.dma_copy = copies_by_dma(context, found.devx);
    return found;
}
