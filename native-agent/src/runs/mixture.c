#include "runs/mixture.h"

#include "runs/pattern.h"

/* The longest inline payload that any BlueFlame WQE holds: an RC send of four blocks. */
enum {
    BLUEFLAME_INLINE_BYTES = 236
};

static struct message next_message(struct mixture *mixture, const struct traffic *traffic)
{
    const enum operation *operations = NULL;
    size_t count = traffic_operations(traffic, &operations);
    enum operation operation = operations[pattern_next(&mixture->state) % count];
    uint32_t longest = traffic_longest(traffic, operation);
    /* Most inline messages are of a size that UCX sends, and a few are too long for BlueFlame. */
    if (operation_is_inline(operation) && longest > BLUEFLAME_INLINE_BYTES &&
        pattern_next(&mixture->state) % 8 != 0) {
        longest = BLUEFLAME_INLINE_BYTES;
    }
    return (struct message){operation, 1 + (uint32_t)(pattern_next(&mixture->state) % longest)};
}

bool mixture_exchange(struct mixture *mixture, struct traffic *traffic, size_t count)
{
    static const size_t SIGNAL_INTERVALS[] = {TRAFFIC_SIGNAL_INTERVAL, 1, TRAFFIC_SIGNAL_INTERVAL,
                                              5};
    struct message messages[TRAFFIC_BATCH];
    for (size_t i = 0; i < count; i++) {
        messages[i] = next_message(mixture, traffic);
    }
    size_t interval = SIGNAL_INTERVALS[mixture->batches++ % COUNT_OF(SIGNAL_INTERVALS)];
    return traffic_exchange(traffic, messages, count, interval);
}
