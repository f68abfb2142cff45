/* What the firmware says of the card. */
#include "kernel/firmware/mailbox.h"

enum {
    PAGE_GENERAL = 0,
    PAGE_ATOMIC = 3,
    PAGE_GENERAL_2 = 0x20,
};

static unsigned log2_of(uint64_t power)
{
    return (unsigned)__builtin_ctzll(power);
}

static bool under(enum condition condition)
{
    return (simulation.config.conditions & condition) != 0;
}

static void put_limits(struct section page)
{
    put(page, CAP_LOG_MAX_SRQ_SZ, log2_of(MAX_WORK_REQUESTS));
    put(page, CAP_LOG_MAX_QP_SZ, log2_of(MAX_WORK_REQUESTS));
    put(page, CAP_LOG_MAX_QP, log2_of(QPS_PER_STATION));
    put(page, CAP_LOG_MAX_CQ_SZ, log2_of(MAX_CQ_ENTRIES + 1));
    put(page, CAP_LOG_MAX_RMP, log2_of(MAX_OBJECTS));
    put(page, CAP_MAX_INDIRECTION, MAX_INDIRECTION);
    put(page, CAP_LOG_MAX_KLM_LIST_SIZE, log2_of(MAX_KEY_ENTRIES));
    put(page, CAP_LOG_MAX_RA_REQ_DC, log2_of(MAX_READS_IN_FLIGHT));
    put(page, CAP_LOG_MAX_RA_RES_DC, log2_of(MAX_READS_IN_FLIGHT));
    put(page, CAP_LOG_MAX_RA_REQ_QP, log2_of(MAX_READS_IN_FLIGHT));
    put(page, CAP_LOG_MAX_RA_RES_QP, log2_of(MAX_READS_IN_FLIGHT));
    put(page, CAP_LOG_MAX_MSG, log2_of(MAX_MESSAGE_BYTES));
    put(page, CAP_MAX_WQE_SZ_SQ, MAX_WQE_BYTES);
    put(page, CAP_MAX_WQE_SZ_RQ, 1U << LOG_MAX_RECEIVE_BYTES);
    put(page, CAP_MAX_WQE_SZ_SQ_DC, MAX_DC_WQE_BYTES);
    put(page, CAP_LOG_BF_REG_SIZE, log2_of(2ULL * HALF_BYTES));
}

static void put_general_page(struct section page, unsigned device)
{
    /* The card has BlueFlame registers even where the CPU cannot combine writes to them. */
    static const enum field always[] = {
        CAP_HCA_CAP_2,   CAP_QPC_EXTENSION,
        CAP_CQE_VERSION, CAP_SCTR_DATA_CQE,
        CAP_CQ_OI,       CAP_UD,
        CAP_RC,          CAP_BF,
        CAP_OOO_SL_MASK,
    };
    static const struct {
        enum field field;
        enum feature feature;
    } optional[] = {
        {CAP_FIXED_BUFFER_SIZE, FEATURE_UMR},
        {CAP_COMPACT_ADDRESS_VECTOR, FEATURE_COMPACT_AV},
        {CAP_DCT, FEATURE_DC},
        {CAP_LAG_DCT, FEATURE_LAG_DCT},
        {CAP_ATOMIC, FEATURE_ATOMICS},
        {CAP_DPA, FEATURE_DPA},
        {CAP_WAIT_ON_DATA, FEATURE_WAIT_ON_DATA},
        {CAP_DMA_MMO_SQ, FEATURE_DMA_COPY},
        {CAP_DMA_MMO_QP, FEATURE_DMA_COPY},
    };
    for (size_t i = 0; i < COUNT_OF(always); i++) {
        put(page, always[i], 1);
    }
    for (size_t i = 0; i < COUNT_OF(optional); i++) {
        put(page, optional[i].field, has(optional[i].feature));
    }
    put_limits(page);
    put(page, CAP_LOG_DMA_MMO_MAX_SIZE, has(FEATURE_DMA_COPY) ? LOG_MAX_DMA_COPY_BYTES : 0);
    bool bonded = config_is_bonded(&simulation.config, device);
    put(page, CAP_ROCE, link_of(device)->roce);
    put(page, CAP_PORT_TYPE, link_of(device)->roce);
    put(page, CAP_NUM_PORTS, 1);
    put(page, CAP_NUM_LAG_PORTS, bonded ? BOND_LEGS : 0);
    put(page, CAP_RTS2RTS_LAG_TX_PORT_AFFINITY, bonded);
    put(page, CAP_INIT2_LAG_TX_PORT_AFFINITY, bonded);
    put(page, CAP_DP_ORDERING_OOO_RW_DC, under(CONDITION_ADAPTIVE_ROUTING));
    put(page, CAP_DP_ORDERING_OOO_RW_RC, under(CONDITION_ADAPTIVE_ROUTING));
    put(page, CAP_RELAXED_ORDERING_ONLY,
        simulation.config.relaxed_keys_only || under(CONDITION_RELAXED_ORDERING));
}

static void put_atomic_page(struct section page)
{
    enum {
        PLAIN = 0x3,
        MASKED = 0xc,
        SIZE_4 = 1 << 2,
        SIZE_8 = 1 << 3,
        PCIE_4_AND_8 = 0x3
    };
    bool masked = has(FEATURE_MASKED_ATOMICS);
    unsigned sizes = masked ? SIZE_4 | SIZE_8 : SIZE_8;
    put(page, ATOMIC_REQ_8B_ENDIANNESS_MODE, !simulation.config.big_endian_atomics);
    put(page, ATOMIC_OPERATIONS, masked ? PLAIN | MASKED : PLAIN);
    put(page, ATOMIC_SIZE_QP, sizes);
    put(page, ATOMIC_SIZE_DC, has(FEATURE_DC) ? sizes : 0);
    if (under(CONDITION_PCIE_ATOMICS)) {
        put(page, ATOMIC_FETCH_ADD_PCI, PCIE_4_AND_8);
        put(page, ATOMIC_SWAP_PCI, PCIE_4_AND_8);
        put(page, ATOMIC_COMPARE_SWAP_PCI, PCIE_4_AND_8);
    }
}

void query_hca_cap(struct mailbox *mailbox)
{
    enum {
        LOCAL_MKEY_TO_REMOTE_MKEY = 0x100,
        ALLOWED_MKEY = 0x4
    };
    struct section page = section_of(mailbox->out, CAPABILITIES);
    uint32_t number = get(mailbox->in, CAPABILITY_PAGE);
    if (number == PAGE_GENERAL) {
        put_general_page(page, mailbox->context->device);
        /*
         * Key numbers are private to a process, so each process that can export keys appears as a
         * PCI function of its own.
         */
        if (has(FEATURE_EXPORTED_KEYS)) {
            put(page, CAP_VHCA_ID, context_station(mailbox->context));
        }
    } else if (number == PAGE_ATOMIC && has(FEATURE_ATOMICS)) {
        put_atomic_page(page);
    } else if (number == PAGE_GENERAL_2 && has(FEATURE_EXPORTED_KEYS)) {
        put(page, CAP2_CROSS_VHCA_OBJECT_TO_OBJECT, LOCAL_MKEY_TO_REMOTE_MKEY);
        put(page, CAP2_ALLOWED_OBJECT_FOR_OTHER_VHCA, ALLOWED_MKEY);
    }
}

void query_lag(struct mailbox *mailbox)
{
    put(mailbox->out, LAG_STATE, config_is_bonded(&simulation.config, mailbox->context->device));
}

void query_vport_context(struct mailbox *mailbox)
{
    struct section vport = section_of(mailbox->out, VPORT_CONTEXT);
    unsigned device = mailbox->context->device;
    uint32_t port = get(mailbox->in, VPORT_PORT_NUM);
    if (require(mailbox, port <= PORT_NUMBER, CHECK_PATH, "port %u carries no RDMA", port)) {
        put(vport, VPORT_PORT_GUID, identity_guid(&simulation.config, device));
        put(vport, VPORT_NODE_GUID, identity_guid(&simulation.config, device));
        put(vport, VPORT_LID, identity_lid(&simulation.config, device));
        put(vport, VPORT_OOO_SL_MASK, under(CONDITION_ADAPTIVE_ROUTING) ? UINT16_MAX : 0);
    }
}
