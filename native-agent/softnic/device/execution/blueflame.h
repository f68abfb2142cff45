/*
 * Models a BlueFlame register. It assembles trapped stores into posts, counts them, and checks them
 * against the rules of strict mode.
 */
#ifndef SOFTNIC_BLUEFLAME_H
#define SOFTNIC_BLUEFLAME_H

#include "execution/wqe.h"

enum {
    HALF_BYTES = 256
};

struct qp;
struct uar;

struct store {
    const void *address;
    size_t size;
    bool st64b;
    _Alignas(uint64_t) uint8_t bytes[64];
};

/* The stores of one post. A doorbell looks like the start of a copy, until more follows. */
struct burst {
    uint64_t written; /* a bit for each 4 bytes; 0 between posts */
    size_t next_offset;
    unsigned half;
    enum post_kind kind;
    bool identified;
    bool rung;
    bool disorderly;
    struct qp *qp;
    struct wqe_header header;
    unsigned uncounted[STORE_WIDTHS];
    _Alignas(uint64_t) uint8_t bytes[HALF_BYTES];
};

struct bf_register {
    struct burst burst;
    const struct qp *last_poster;
    unsigned last_half;
};

void blueflame_store(struct uar *uar, size_t offset, const struct store *store);

/* Whether a post on this page has begun and has not rung yet. */
bool blueflame_pending(const struct uar *uar);

/* Rings the doorbell for pending posts, as evicting a half-filled write-combining buffer would. */
void blueflame_evict(struct uar *uar, bool copies_too);

/* Forgets the posts under way, since the rest of their stores will not be trapped. */
void blueflame_abandon(struct uar *uar);

/* Removes a queue pair from its register, as it is reset or destroyed. */
void blueflame_detach(const struct qp *qp);

#endif
