#include "rank/payload.h"

#include "rank/rank.h"

#include <assert.h>
#include <string.h>

enum {
    MAX_SALT = 64,
    GAP_BYTES = 3,
    /* Small messages are inlined in the WQE, and fill one to four of its blocks. */
    SMALL_BYTES = 260,
    SMALL_STRIDE = 7,
};

/* These sizes fall on each side of the thresholds at which UCX changes protocol. */
static const size_t LARGER[] = {511, 1024, 2047, 4097, 8000, 16385, 32768, 65535, 262145, 2097153};

static const uint8_t *pattern(void)
{
    static uint64_t words[(PAYLOAD_BYTES + MAX_SALT) / sizeof(uint64_t)];
    if (words[0] == 0) {
        uint64_t state = 1;
        for (size_t i = 0; i < COUNT_OF(words); i++) {
            state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
            words[i] = state ^ state >> 32;
        }
    }
    return (const uint8_t *)words;
}

static void add_message(struct payload *payload, size_t length)
{
    payload->messages[payload->count++] = (struct message){payload->span, length};
    payload->span += length + GAP_BYTES;
}

struct payload payload_make(bool thorough, unsigned salt)
{
    assert(salt < MAX_SALT);
    struct payload payload = {.source = pattern() + salt};
    add_message(&payload, 0);
    for (size_t length = 1; length < SMALL_BYTES; length += SMALL_STRIDE) {
        add_message(&payload, length);
    }
    for (size_t i = 0; i < COUNT_OF(LARGER) - !thorough; i++) {
        add_message(&payload, LARGER[i]);
    }
    assert(payload.span <= (thorough ? PAYLOAD_BYTES : BRIEF_PAYLOAD_BYTES));
    return payload;
}

uint8_t *payload_inbox(const struct payload *payload, unsigned thread)
{
    static uint8_t inboxes[2][PAYLOAD_BYTES];
    return memset(inboxes[thread], 0, payload->span);
}

void payload_check(const struct payload *payload, const uint8_t *landed, const char *what)
{
    static const uint8_t UNTOUCHED[GAP_BYTES];
    for (unsigned i = 0; i < payload->count; i++) {
        const struct message *message = &payload->messages[i];
        const uint8_t *sent = payload->source + message->offset;
        const uint8_t *found = landed + message->offset;
        if (memcmp(found, sent, message->length) != 0) {
            size_t at = 0;
            while (at + 1 < message->length && found[at] == sent[at]) {
                at++;
            }
            rank_fail(FAULT_UCX, "%s of %zu bytes arrived with 0x%02x for 0x%02x at byte %zu", what,
                      message->length, found[at], sent[at], at);
        }
        if (memcmp(found + message->length, UNTOUCHED, GAP_BYTES) != 0) {
            rank_fail(FAULT_UCX, "%s of %zu bytes wrote past its end", what, message->length);
        }
    }
}
