/* The firmware's commands, as DEVX passes them on, and the fields of them that the agent uses. */
#pragma once

#include <infiniband/mlx5dv.h>
#include <stdbool.h>

/* In bits, counted from the most significant bit of the first byte. Values are big-endian. */
struct field {
    uint16_t offset;
    uint8_t width;
};

uint64_t field_get(const uint8_t *bytes, struct field field);
void field_set(uint8_t *bytes, struct field field, uint64_t value);

enum opcode {
    QUERY_HCA_CAP = 0x100,
    CREATE_CQ = 0x400,
    CREATE_QP = 0x500,
    RST2INIT_QP = 0x502,
    INIT2RTR_QP = 0x503,
    RTR2RTS_QP = 0x504,
    RTS2RTS_QP = 0x505,
    INIT2INIT_QP = 0x50e,
    CREATE_DCT = 0x710,
    QUERY_LAG = 0x842,
    CREATE_RMP = 0x90c,
};

/* Every command and every answer starts with a header. */
enum {
    HEADER_BYTES = 16
};
static const struct field COMMAND_OPCODE = {0x00, 16};
static const struct field ANSWER_STATUS = {0x00, 8};
static const struct field ANSWER_SYNDROME = {0x20, 32};

/* In the answer to QUERY_LAG: 0 unless the ports are bonded. */
static const struct field LAG_STATE = {0x5d, 3};

/* QUERY_HCA_CAP. The answer's header is followed by the page. */
enum capability_page {
    PAGE_GENERAL = 0x00,
    PAGE_ATOMIC = 0x03,
    PAGE_GENERAL_2 = 0x20,
};
enum {
    CAPABILITY_PAGE_BYTES = 4096
};
static const struct field QUERY_PAGE = {0x30, 15};
static const struct field QUERY_CURRENT_VALUES = {0x3f, 1}; /* 0 asks for the maximums */

static const struct field GENERAL_FIXED_BUFFER_SIZE = {0x108, 1};
static const struct field GENERAL_LOG_MAX_RA_REQ_DC = {0x12a, 6};
static const struct field GENERAL_LOG_MAX_RA_RES_DC = {0x13a, 6};
static const struct field GENERAL_MOVES_BETWEEN_LEGS = {0x152, 1};
static const struct field GENERAL_LOG_MAX_MESSAGE = {0x1c3, 5};
static const struct field GENERAL_UNORDERED_PLACEMENT_DC = {0x1c9, 1};
static const struct field GENERAL_UNORDERED_PLACEMENT_RC = {0x1ca, 1};
static const struct field GENERAL_PORT_AFFINITY = {0x1f8, 1};
static const struct field GENERAL_COMPACT_ADDRESS_VECTOR = {0x200, 1};
static const struct field GENERAL_DCT = {0x21a, 1};
static const struct field GENERAL_LAG_DCT = {0x276, 2};
static const struct field GENERAL_BOND_LEGS = {0x27c, 4};
static const struct field GENERAL_RELAXED_KEYS_ONLY = {0x3a9, 1};
static const struct field GENERAL_DPA = {0x688, 1};
static const struct field GENERAL_WAIT_ON_DATA = {0x68b, 1};

/* Whether a key can be an alias of another function's key, and can be exported to be aliased. */
static const struct field GENERAL_2_KEY_ALIASES = {0xf7, 1};
static const struct field GENERAL_2_KEYS_FOR_OTHER_FUNCTIONS = {0x13d, 1};

static const struct field ATOMIC_OPERATIONS = {0x90, 16};
static const struct field ATOMIC_SIZE_QP = {0xb0, 16};
static const struct field ATOMIC_SIZE_DC = {0xd0, 16};

/* False, with `page` zeroed, where the device grants no DEVX or has no such page. */
bool firmware_read_capabilities(struct ibv_context *context, enum capability_page number,
                                uint8_t page[CAPABILITY_PAGE_BYTES]);

bool firmware_is_bonded(struct ibv_context *context);
