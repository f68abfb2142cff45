#include "device/firmware.h"

#include <assert.h>
#include <string.h>

static uint8_t mask_of(unsigned bit)
{
    return (uint8_t)(0x80U >> bit % 8);
}

uint64_t field_get(const uint8_t *bytes, struct field field)
{
    uint64_t value = 0;
    for (unsigned bit = field.offset; bit < field.offset + field.width; bit++) {
        value = value << 1 | ((bytes[bit / 8] & mask_of(bit)) != 0);
    }
    return value;
}

void field_set(uint8_t *bytes, struct field field, uint64_t value)
{
    for (unsigned bit = (unsigned)field.offset + field.width; bit-- > field.offset; value >>= 1) {
        unsigned mask = mask_of(bit);
        bytes[bit / 8] = (uint8_t)((bytes[bit / 8] & ~mask) | (value & 1) * mask);
    }
    assert(value == 0); /* the value must fit the field */
}

bool firmware_read_capabilities(struct ibv_context *context, enum capability_page number,
                                uint8_t page[CAPABILITY_PAGE_BYTES])
{
    uint8_t command[HEADER_BYTES] = {0};
    uint8_t answer[HEADER_BYTES + CAPABILITY_PAGE_BYTES] = {0};
    field_set(command, COMMAND_OPCODE, QUERY_HCA_CAP);
    field_set(command, QUERY_PAGE, number);
    field_set(command, QUERY_CURRENT_VALUES, true);
    if (mlx5dv_devx_general_cmd(context, command, sizeof command, answer, sizeof answer) != 0 ||
        field_get(answer, ANSWER_STATUS) != 0) {
        memset(page, 0, CAPABILITY_PAGE_BYTES);
        return false;
    }
    memcpy(page, answer + HEADER_BYTES, CAPABILITY_PAGE_BYTES);
    return true;
}

bool firmware_is_bonded(struct ibv_context *context)
{
    uint8_t command[HEADER_BYTES] = {0};
    uint8_t answer[HEADER_BYTES] = {0};
    field_set(command, COMMAND_OPCODE, QUERY_LAG);
    return mlx5dv_devx_general_cmd(context, command, sizeof command, answer, sizeof answer) == 0 &&
           field_get(answer, LAG_STATE) != 0;
}
