/* The messages of one operation: their sizes, their bytes, and where each of them lands. Both ends
 * must agree on these, so a change here is a change of TRIAL_FORMAT. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MAX_MESSAGES = 64,
    PAYLOAD_BYTES = 3 << 20, /* room for all of them, side by side */
    BRIEF_PAYLOAD_BYTES = 1 << 19,
};

struct payload {
    const uint8_t *source;
    unsigned count;
    size_t span; /* from the first byte to the last */
    struct message {
        size_t offset; /* in the source, and where it lands */
        size_t length;
    } messages[MAX_MESSAGES];
};

/* Payloads with different `salt`, from 0 to 63, differ in nearly every byte. */
struct payload payload_make(bool thorough, unsigned salt);

/* Clears and returns the buffer that receives a payload. Each of the two threads has its own. */
uint8_t *payload_inbox(const struct payload *payload, unsigned thread);

/* Ends the rank unless each message has landed whole, and nothing has landed between them. `what`
 * is such as "a put". */
void payload_check(const struct payload *payload, const uint8_t *landed, const char *what);
