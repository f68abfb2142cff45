/* What every part of the device shares: the simulation, the locks, the clock and random numbers. */
#ifndef SOFTNIC_SIMULATION_H
#define SOFTNIC_SIMULATION_H

#include "base/card.h"
#include "config.h"
#include "ledger.h"

#include <stddef.h>

#define EXPORT __attribute__((visibility("default")))

struct simulation {
    const char *root;
    struct config config;
    struct ledger *ledger;
};

/* Valid once softnic_enabled has returned true; the ledger, once softnic_attach has. */
extern struct simulation simulation;

/* Whether a launcher started this process. If none did, the library changes nothing. */
bool softnic_enabled(void);
bool softnic_attach(void);

static inline bool has(unsigned features)
{
    return config_has(&simulation.config, features);
}

static inline enum atomic_mode card_atomic_mode(void)
{
    if (!has(FEATURE_ATOMICS)) {
        return ATOMIC_MODE_NONE;
    }
    return has(FEATURE_MASKED_ATOMICS) ? ATOMIC_MODE_MASKED_UP_TO_8 : ATOMIC_MODE_PLAIN;
}

static inline bool card_has_dc_targets(unsigned device)
{
    return has(FEATURE_DC) &&
           (!config_is_bonded(&simulation.config, device) || has(FEATURE_LAG_DCT));
}

static inline void port_count(unsigned device, enum port_counter counter, uint64_t amount)
{
    tally_add(&simulation.ledger->ports[device].counters[counter], amount);
}

/* There are two locks. The engine lock admits one requester or verbs command at a time. The state
 * lock guards the objects, and a requester lets go of it while it waits for another process. The
 * responder takes only the state lock, so two processes that send to each other cannot deadlock.
 */
void softnic_lock(void);
void softnic_unlock(void);
void softnic_lock_state(void);
void softnic_unlock_state(void);

/* Resets the locks in a forked child, which lacks the threads that were waiting for them. */
void softnic_unlock_in_child(void);

/* Whether another thread is waiting in softnic_lock. */
bool softnic_lock_wanted(void);

/* Releases the engine lock until softnic_wake, or for timeout_ns if that is not 0. */
void softnic_sleep(uint64_t timeout_ns);
void softnic_wake(void);

uint64_t now_ns(void);

enum decision {
    DECIDE_COMBINING,
    DECIDE_CORRUPTION,
    DECIDE_HOLD,
    DECIDE_TEMPER
};

/* A random number that depends only on the seed and the arguments, so timing cannot change it. */
uint64_t draw(enum decision decision, uint64_t a, uint64_t b);

/* Records, in strict mode, that the program broke a rule. */
void violate(enum rule rule, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
