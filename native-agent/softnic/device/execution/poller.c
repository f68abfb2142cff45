#include "execution/poller.h"

#include "base/threads.h"
#include "execution/doorbell.h"
#include "execution/late_writes.h"
#include "execution/pace.h"
#include "execution/send_queue.h"
#include "execution/uar.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    POSTS_BEFORE_POLLING = 8,
    /* Polling gains nothing while the poster has no CPU of its own, so it is then tried less. */
    MAX_BACK_OFF = 5,
    FRUITFUL_SIGHTINGS = 2,
    POLL_IDLE_NS = 200000,
    NAP_NS = 50000,
    TICK_NS = 500000,
    QUIET_CPU_NS = 300000,
    QUIET_WALL_NS = 20000000,
    /*
     * A half-written copy is evicted later than a doorbell, since an emulator may pause in the
     * middle of it to translate code.
     */
    QUIET_SPELLS_BEFORE_EVICTING = 40,
};

static struct poller {
    pthread_t thread;
    int avoided_cpu;
    bool started;
    bool traps_unusable;
    bool pages_open;
    bool polling_wanted;
    unsigned back_off;
    bool stored;
    unsigned quiet_spells;
    uint64_t quiet_since_ns;
    uint64_t quiet_since_cpu_ns;
} poller;

/* The CPUs that the program was given, before it pinned any of its threads. */
static cpu_set_t allowed_cpus;

__attribute__((constructor)) static void note_allowed_cpus(void)
{
    (void)sched_getaffinity(0, sizeof allowed_cpus, &allowed_cpus);
}

/* Takes the first word at an offset, leaving 0. No doorbell is 0, since no queue's number is. */
static uint64_t take_word(const struct uar *uar, size_t offset)
{
    _Atomic uint64_t *word = (_Atomic uint64_t *)(uar->device_view + offset);
    return atomic_load_explicit(word, memory_order_relaxed) != 0 ? atomic_exchange(word, 0) : 0;
}

enum sighting {
    SAW_NOTHING,
    SAW_POST,
    SAW_NOP
};

/* Holds the state lock only while it has something to do. */
static enum sighting scan_page(const struct uar *uar)
{
    enum sighting sighting = SAW_NOTHING;
    for (size_t half = 0; half < (size_t)REGISTERS_PER_UAR * 2; half++) {
        uint64_t word = take_word(uar, REGISTERS_OFFSET + half * HALF_BYTES);
        if (word != 0) {
            bool nop = wqe_header_of((const uint8_t *)&word).opcode == MLX5_OPCODE_NOP;
            sighting = nop ? SAW_NOP : SAW_POST;
        }
    }
    uint64_t arming = take_word(uar, CQ_DOORBELL_OFFSET);
    if (sighting != SAW_NOTHING || arming != 0) {
        softnic_lock_state();
        if (arming != 0) {
            cq_arm(uar->object.context, (const uint8_t *)&arming);
        }
        if (sighting != SAW_NOTHING) {
            doorbell_ring_page(uar);
        }
        softnic_unlock_state();
    }
    return sighting;
}

static enum sighting scan(void)
{
    enum sighting most = SAW_NOTHING;
    for (int slot = 0; slot < uar_slots_end(); slot++) {
        const struct uar *uar = uar_in_slot(slot);
        enum sighting sighting = uar != NULL ? scan_page(uar) : SAW_NOTHING;
        most = sighting > most ? sighting : most;
    }
    return most;
}

static void open_pages(bool open)
{
    open |= poller.traps_unusable;
    poller.pages_open = open;
    for (int slot = 0; slot < uar_slots_end(); slot++) {
        struct uar *uar = uar_in_slot(slot);
        if (uar != NULL &&
            (poller.traps_unusable || (!uar->never_polled && !LIST_EMPTY(&uar->qps)))) {
            if (open) {
                blueflame_abandon(uar);
            }
            uar_set_open(uar, open);
        }
    }
}

/*
 * Polls while posts keep coming. It holds the engine lock throughout, and stops when a trap or a
 * verbs command asks for that lock.
 */
static void poll_while_busy(void)
{
    softnic_unlock_state();
    uint64_t last_post_ns = now_ns();
    uint64_t sightings = 0;
    while (poller.pages_open) {
        enum sighting sighting = scan();
        uint64_t now = now_ns();
        sightings += sighting != SAW_NOTHING;
        last_post_ns = sighting == SAW_NOTHING ? last_post_ns : now;
        if (sighting == SAW_NOP || softnic_lock_wanted() || (now - last_post_ns > POLL_IDLE_NS)) {
            break;
        }
    }
    open_pages(false);
    scan();
    softnic_lock_state();
    poller.polling_wanted = false;
    pace.pollable_posts = 0;
    poller.back_off =
        sightings >= FRUITFUL_SIGHTINGS ? 0 : poller.back_off + (poller.back_off < MAX_BACK_OFF);
}

static uint64_t cpu_time_ns(void)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}

/* Whether the program has stopped storing. Its CPU time tells that from being descheduled. */
static bool is_quiet(void)
{
    uint64_t wall = now_ns();
    uint64_t cpu = cpu_time_ns();
    bool quiet = !poller.stored && (cpu - poller.quiet_since_cpu_ns > QUIET_CPU_NS ||
                                    wall - poller.quiet_since_ns > QUIET_WALL_NS);
    if (quiet || poller.stored) {
        poller.quiet_since_ns = wall;
        poller.quiet_since_cpu_ns = cpu;
    }
    poller.quiet_spells = poller.stored ? 0 : poller.quiet_spells + quiet;
    poller.stored = false;
    return quiet;
}

static void tick(void)
{
    bool quiet = is_quiet();
    bool waiting = false;
    for (int slot = 0; slot < uar_slots_end(); slot++) {
        struct uar *uar = uar_in_slot(slot);
        if (uar != NULL && quiet) {
            blueflame_evict(uar, poller.quiet_spells >= QUIET_SPELLS_BEFORE_EVICTING);
        }
        waiting |= uar != NULL && blueflame_pending(uar);
    }
    waiting |= send_queues_tick(quiet);
    waiting |= late_writes_land(false);
    pace.ticks_left = waiting ? SPARE_TICKS : pace.ticks_left - 1;
}

static void *run(void *unused)
{
    softnic_lock();
    while (poller.started) {
        if (poller.traps_unusable) {
            softnic_unlock_state();
            scan();
            softnic_lock_state();
        } else if (poller.polling_wanted) {
            poll_while_busy();
        }
        if (pace.ticks_left > 0) {
            tick();
        }
        uint64_t tick_ns = pace.ticks_left > 0 ? TICK_NS : 0;
        softnic_sleep(poller.traps_unusable ? NAP_NS : tick_ns);
    }
    return unused;
}

bool poller_start(void)
{
    open_pages(false);
    pace.pollable_posts = 0;
    if (!poller.started && thread_start(&poller.thread, run, "softnic-poller")) {
        pthread_detach(poller.thread);
        poller.avoided_cpu = -1;
        poller.started = true;
    }
    return poller.started;
}

/* Valgrind does not keep registers exact at a fault, so no store could be decoded or resumed. */
static bool under_valgrind(void)
{
    const char *preloaded = getenv("LD_PRELOAD");
    return preloaded != NULL && strstr(preloaded, "vgpreload") != NULL;
}

void poller_adopt(struct uar *uar)
{
    if (!poller.traps_unusable && under_valgrind()) {
        violate(RULE_UNKNOWN_ACCESS, "stores cannot be checked under valgrind. Leave out --strict");
        poller_stop_trapping();
    }
    uar_set_open(uar, poller.traps_unusable);
}

void poller_stop_trapping(void)
{
    poller.traps_unusable = true;
    open_pages(true);
    softnic_wake();
}

/* On the poster's own CPU, the poller could only keep it from posting. */
static bool move_poller_off_this_cpu(void)
{
    int cpu = sched_getcpu();
    if (cpu >= 0 && cpu != poller.avoided_cpu) {
        cpu_set_t others = allowed_cpus;
        CPU_CLR((size_t)cpu, &others);
        if (CPU_COUNT(&others) == 0) {
            return false;
        }
        (void)pthread_setaffinity_np(poller.thread, sizeof others, &others);
        poller.avoided_cpu = cpu;
    }
    return true;
}

void poller_note_store(void)
{
    poller.stored = true;
    /*
     * The posting thread makes the pages writable itself. If the poller did, the poster would
     * already be in its next trap, which would end the polling before it began.
     */
    if (pace.pollable_posts >= (unsigned)POSTS_BEFORE_POLLING << poller.back_off &&
        !poller.polling_wanted && move_poller_off_this_cpu()) {
        poller.polling_wanted = true;
        open_pages(true);
        softnic_wake();
    }
}

void poller_forget(void)
{
    poller = (struct poller){0};
    pace = (struct pace){0};
}
