/*
 * Several queue pairs contend for a counter and a lock. In each round all of them post before any
 * is waited for, so that their atomics overlap in the NIC.
 */
#include "base/wait.h"
#include "runs/atomic_rig.h"

#include <inttypes.h>

enum {
    COUNTER_ROUNDS = 256,
    COUNTER_TOTAL = RIG_QUEUE_PAIRS * COUNTER_ROUNDS,
    LOCKED_INCREMENTS = 16, /* by each queue pair */
    LOCKED_TOTAL = RIG_QUEUE_PAIRS * LOCKED_INCREMENTS,
    /* The holder needs four rounds an increment, so more than this means a stuck lock. */
    MAX_LOCK_ROUNDS = 8 * LOCKED_TOTAL,
    WORD_BYTES = sizeof(uint64_t),
    COUNTER_WORD = 8,
    LOCK_WORD = 16,
    GUARDED_WORD = 24,
};

/* An increment is a plain read and write, which only the lock makes safe. */
enum step {
    ACQUIRING,
    READING,
    WRITING,
    RELEASING,
};

struct contender {
    enum step step;
    unsigned increments;
};

/* Each old value must come back exactly once. */
static bool contend_for_counter(struct atomic_rig *rig)
{
    const struct atomic increment = {.kind = ATOMIC_FETCH_ADD, .value = 1};
    bool seen[COUNTER_TOTAL] = {false};
    for (unsigned round = 0; round < COUNTER_ROUNDS; round++) {
        for (size_t i = 0; i < RIG_QUEUE_PAIRS; i++) {
            rig_post_atomic(rig, i, &increment, &rig->memory->words[COUNTER_WORD], WORD_BYTES);
        }
        for (size_t i = 0; i < RIG_QUEUE_PAIRS; i++) {
            if (!rig_await(rig, i)) {
                return false;
            }
            uint64_t old = rig_old_value(rig, i, WORD_BYTES);
            if (old >= COUNTER_TOTAL || seen[old]) {
                return FAIL_ON(&rig->endpoints[i], &rig->run->outcome, FINDING_PAYLOAD_MISMATCH,
                               "a contended fetch-add returned %" PRIu64
                               ", which is out of range or was returned before.",
                               old);
            }
            seen[old] = true;
        }
    }
    return true;
}

static void post_step(struct atomic_rig *rig, size_t queue, enum step step)
{
    uint64_t *words = rig->memory->words;
    uint64_t owner = queue + 1;
    if (step == READING) {
        rig_post_read(rig, queue, &words[GUARDED_WORD]);
    } else if (step == WRITING) {
        rig_post_write(rig, queue, &words[GUARDED_WORD], rig->memory->results[queue] + 1);
    } else {
        struct atomic change = {.kind = ATOMIC_COMPARE_SWAP,
                                .compare = step == ACQUIRING ? 0 : owner,
                                .value = step == ACQUIRING ? owner : 0};
        rig_post_atomic(rig, queue, &change, &words[LOCK_WORD], WORD_BYTES);
    }
}

static bool finish_step(struct atomic_rig *rig, size_t queue, struct contender *contender,
                        uint64_t *retries)
{
    if (!rig_await(rig, queue)) {
        return false;
    }
    uint64_t old = rig_old_value(rig, queue, WORD_BYTES);
    if (contender->step == ACQUIRING && old != 0) {
        ++*retries;
    } else if (contender->step != RELEASING) {
        contender->step++;
    } else if (old == queue + 1) {
        *contender = (struct contender){ACQUIRING, contender->increments + 1};
    } else {
        return FAIL_ON(&rig->endpoints[queue], &rig->run->outcome, FINDING_PAYLOAD_MISMATCH,
                       "queue pair %zu held the lock, and on releasing it found %" PRIu64 " there.",
                       queue + 1, old);
    }
    return true;
}

static bool contend_for_lock(struct atomic_rig *rig, uint64_t *retries)
{
    struct contender contenders[RIG_QUEUE_PAIRS] = {0};
    bool busy = true;
    for (unsigned round = 0; busy && round < MAX_LOCK_ROUNDS; round++) {
        busy = false;
        for (size_t i = 0; i < RIG_QUEUE_PAIRS; i++) {
            if (contenders[i].increments < LOCKED_INCREMENTS) {
                post_step(rig, i, contenders[i].step);
                busy = true;
            }
        }
        for (size_t i = 0; i < RIG_QUEUE_PAIRS; i++) {
            if (contenders[i].increments < LOCKED_INCREMENTS &&
                !finish_step(rig, i, &contenders[i], retries)) {
                return false;
            }
        }
    }
    return true;
}

json_t *rig_contend(struct atomic_rig *rig)
{
    uint64_t retries = 0;
    if (!contend_for_counter(rig) || !contend_for_lock(rig, &retries)) {
        return NULL;
    }
    wait_for_data(&rig->memory->words[COUNTER_WORD], &(uint64_t){COUNTER_TOTAL}, WORD_BYTES);
    wait_for_data(&rig->memory->words[GUARDED_WORD], &(uint64_t){LOCKED_TOTAL}, WORD_BYTES);
    uint64_t counter = rig->memory->words[COUNTER_WORD];
    uint64_t guarded = rig->memory->words[GUARDED_WORD];
    if (counter != COUNTER_TOTAL || guarded != LOCKED_TOTAL) {
        endpoint_blame(&rig->endpoints[0], &rig->run->outcome, FINDING_PAYLOAD_MISMATCH,
                       "the contended counter reached %" PRIu64
                       " of %d, and the one under the lock %" PRIu64 " of %d.",
                       counter, COUNTER_TOTAL, guarded, LOCKED_TOTAL);
    }
    json_t *totals = json_object();
    describe_count(totals, "queuePairs", RIG_QUEUE_PAIRS);
    describe_count(totals, "counterExpected", COUNTER_TOTAL);
    describe_count(totals, "counterTotal", counter);
    describe_count(totals, "lockExpected", LOCKED_TOTAL);
    describe_count(totals, "lockTotal", guarded);
    describe_count(totals, "lockRetries", retries);
    return totals;
}
