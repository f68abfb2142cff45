/* The rules are InfiniBand's ordering table, and the fences as drivers use them. What the
 * conditions relax is inferred from the precautions that UCX takes under each.
 */
#include "execution/ordering.h"

#include "execution/qp.h"

enum {
    OUTBOUND = EFFECT_SEND | EFFECT_WRITE,
    ANSWERED = EFFECT_READ | EFFECT_ATOMIC,
};

/* Bits 7:5 of fm_ce_se are one number. */
static const unsigned fences[] = {
    0,
    EFFECT_LOCAL,                          /* 0x20, the small fence */
    ANSWERED,                              /* 0x40, the fence */
    EFFECT_ANY,                            /* 0x60, strong ordering */
    EFFECT_LOCAL | ANSWERED | EFFECT_COPY, /* 0x80, IBV_SEND_FENCE */
};

static const struct {
    unsigned effect;
    unsigned follows;
} natures[OPERATIONS] = {
    [OP_NOP] = {EFFECT_NONE, 0},
    [OP_SEND] = {EFFECT_SEND, OUTBOUND},
    [OP_WRITE] = {EFFECT_WRITE, OUTBOUND},
    [OP_READ] = {EFFECT_READ, OUTBOUND | ANSWERED},
    [OP_COMPARE_SWAP] = {EFFECT_ATOMIC, OUTBOUND},
    [OP_FETCH_ADD] = {EFFECT_ATOMIC, OUTBOUND},
    [OP_MASKED_COMPARE_SWAP] = {EFFECT_ATOMIC, OUTBOUND},
    [OP_MASKED_FETCH_ADD] = {EFFECT_ATOMIC, OUTBOUND},
    [OP_UMR] = {EFFECT_LOCAL, 0},
    [OP_TRANSPOSE] = {EFFECT_LOCAL, 0},
    [OP_DMA_COPY] = {EFFECT_COPY, 0},
    [OP_WAIT_ON_DATA] = {EFFECT_WAIT, 0},
    [OP_INVALID] = {EFFECT_NONE, EFFECT_ANY},
};

/*
 * The kinds of earlier WQE that this one may overtake under the simulation's conditions. A send may
 * overtake none.
 */
static unsigned relaxations(unsigned effect)
{
    unsigned conditions = simulation.config.conditions;
    unsigned freed = 0;
    if ((conditions & CONDITION_RELAXED_ORDERING) != 0 &&
        (effect & (EFFECT_WRITE | EFFECT_ATOMIC)) != 0) {
        freed |= OUTBOUND;
    }
    if ((conditions & CONDITION_ADAPTIVE_ROUTING) != 0 &&
        (effect & (EFFECT_WRITE | ANSWERED)) != 0) {
        freed |= OUTBOUND | ANSWERED;
    }
    if ((conditions & CONDITION_PCIE_ATOMICS) != 0) {
        freed |= EFFECT_ATOMIC;
    }
    return freed;
}

/* For each kind of WQE, a seed holds back none, half or all. Extremes such as "every write late,
 * every atomic prompt" find the faults that an even coin would take thousands of seeds to find. */
static bool should_hold(const struct qp *qp, const struct work *work)
{
    uint64_t halves_held = draw(DECIDE_TEMPER, work->effect, qp->pd->ordinal) % 3;
    return (work->effect & (EFFECT_WAIT | EFFECT_NONE)) == 0 &&
           draw(DECIDE_HOLD, qp->ordinal, work->sequence) % 2 < halves_held;
}

void ordering_classify(const struct qp *qp, struct work *work)
{
    unsigned fence = work->wqe.control.fm_ce_se >> 5;
    if (fence >= COUNT_OF(fences)) {
        work->wqe.operation = OP_INVALID;
        fence = 0;
    }
    work->fence = fences[fence];
    work->effect = natures[work->wqe.operation].effect;
    work->follows = natures[work->wqe.operation].follows | EFFECT_WAIT;
    if (simulation.config.reorder) {
        work->follows &= ~relaxations(work->effect);
        work->held = should_hold(qp, work);
    }
}
