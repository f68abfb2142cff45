#include "runs/pattern.h"

#include <string.h>

/* SplitMix64. */
uint64_t pattern_next(uint64_t *state)
{
    *state += UINT64_C(0x9e3779b97f4a7c15);
    uint64_t value = *state;
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

void pattern_fill(uint8_t *bytes, size_t length, uint64_t seed)
{
    uint64_t word = 0;
    for (size_t i = 0; i < length; i++) {
        word = i % sizeof word == 0 ? pattern_next(&seed) : word >> 8;
        bytes[i] = (uint8_t)word == PATTERN_POISON ? 0 : (uint8_t)word;
    }
}

size_t pattern_first_difference(const uint8_t *left, const uint8_t *right, size_t length)
{
    if (memcmp(left, right, length) == 0) {
        return length;
    }
    size_t offset = 0;
    while (left[offset] == right[offset]) {
        offset++;
    }
    return offset;
}
