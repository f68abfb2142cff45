#include "base/wait.h"

#include <string.h>
#include <time.h>

/*
 * How long to spin before sleeping. A real card completes much sooner, so its timings never include
 * a sleep.
 */
#define SPIN_NS (50 * NS_PER_US)
#define NAP_NS (10 * NS_PER_US)
#define LONGEST_COUNTED_GAP_NS (50 * NS_PER_MS)
#define LATE_DATA_MS 100

uint64_t clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

void wait_account(struct wait *wait, uint64_t now_ns)
{
    if (wait->last_ns != 0) {
        uint64_t gap_ns = now_ns - wait->last_ns;
        wait->waited_ns += gap_ns < LONGEST_COUNTED_GAP_NS ? gap_ns : LONGEST_COUNTED_GAP_NS;
    }
    wait->last_ns = now_ns;
}

bool wait_continue(struct wait *wait)
{
    if (wait->waited_ns >= wait->limit_ms * NS_PER_MS) {
        return false;
    }
    wait_account(wait, clock_ns());
    if (wait->waited_ns > SPIN_NS) {
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    }
    return true;
}

void wait_for_data(const void *found, const void *expected, size_t length)
{
    struct wait wait = {.limit_ms = LATE_DATA_MS};
    while (memcmp(found, expected, length) != 0 && wait_continue(&wait)) {
    }
}
