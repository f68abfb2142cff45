/* Payloads that differ from one message to the next, and the same in every run. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* What memory holds before it is written. No pattern has this byte. */
enum {
    PATTERN_POISON = 0xa5
};

/* The next number of the sequence that `state` is in. Any state will do. */
uint64_t pattern_next(uint64_t *state);

void pattern_fill(uint8_t *bytes, size_t length, uint64_t seed);

/* The offset of the first difference, or `length`. */
size_t pattern_first_difference(const uint8_t *left, const uint8_t *right, size_t length);
