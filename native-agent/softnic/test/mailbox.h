/* Firmware commands, for tests. They use the device's layout, which the tests of UCX vouch for. */
#ifndef SOFTNIC_TEST_MAILBOX_H
#define SOFTNIC_TEST_MAILBOX_H

#include "../device/kernel/firmware/layout.h"
#include "rig.h"

/* A field of a section, as a field of the whole command. */
#define IN(section, field) ((unsigned)((section) & ~0xffff) + (field))

/* The syndromes, as docs/contributing/software-nic.md lists them. */
enum {
    BAD_OPCODE = 1,
    BAD_LENGTH,
    NO_OBJECT,
    BAD_STATE,
    BAD_SIZE,
    OUTSIDE_UMEM,
    READ_ONLY_UMEM,
    MISALIGNED,
    NO_PAGE,
    BAD_KEY,
    BAD_PATH,
    NO_FEATURE,
};

struct box {
    size_t size;
    _Alignas(uint64_t) uint8_t bytes[512];
};

static inline void box_set(struct box *box, unsigned field, uint64_t value)
{
    for (size_t bit = (field >> 16) + (field & 0xffff); bit-- > field >> 16; value >>= 1) {
        unsigned mask = 0x80U >> bit % 8;
        box->bytes[bit / 8] = (uint8_t)((box->bytes[bit / 8] & ~mask) | (value & 1) * mask);
    }
}

static inline uint32_t box_get(const struct box *box, unsigned field)
{
    uint32_t value = 0;
    for (size_t bit = field >> 16; bit < (field >> 16) + (field & 0xffff); bit++) {
        value = value << 1 | (box->bytes[bit / 8] >> (7 - bit % 8) & 1U);
    }
    return value;
}

struct setting {
    unsigned field;
    uint64_t value;
};

static inline struct box box_of(enum opcode opcode, const struct setting *settings, size_t count)
{
    struct box box = {.size = (QP_IN & 0xffff) / 8};
    box_set(&box, OPCODE, opcode);
    for (size_t i = 0; i < count; i++) {
        box_set(&box, settings[i].field, settings[i].value);
    }
    return box;
}

#define BOX(opcode, ...)                                                                           \
    box_of(opcode, (const struct setting[]){__VA_ARGS__},                                          \
           COUNT_OF(((const struct setting[]){__VA_ARGS__})))

static inline uint32_t domain_number(struct ibv_pd *pd)
{
    struct mlx5dv_pd layout = {0};
    require(mlx5dv_init_obj(&(struct mlx5dv_obj){.pd = {pd, &layout}}, MLX5DV_OBJ_PD) == 0,
            "read a domain's number");
    return layout.pdn;
}

#endif
