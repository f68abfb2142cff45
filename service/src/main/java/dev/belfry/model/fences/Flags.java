package dev.belfry.model.fences;

import java.util.Optional;

/** The {@code fm_ce_se} byte of a WQE's control segment. */
record Flags(int value) {
    private static final int FENCE_BITS = 0xe0;
    /** MLX5_WQE_CTRL_CQ_UPDATE. Without it, a WQE that succeeds gives no CQE. */
    private static final int COMPLETION = 0x08;

    private static final int RESERVED_BITS = 0x11;

    static Flags of(Fence fence, boolean completion) {
        return new Flags(fence.bits() | (completion ? COMPLETION : 0));
    }

    /** The fence that the byte asks for, or empty if its fence bits have no defined meaning. */
    Optional<Fence> fence() {
        return Fence.weakest(fence -> (value & (FENCE_BITS | RESERVED_BITS)) == fence.bits());
    }

    boolean hasReservedBits() {
        return (value & RESERVED_BITS) != 0;
    }

    boolean completion() {
        return (value & COMPLETION) != 0;
    }

    /** The same completion and solicited bits under another fence, with a completion if one is {@code awaited}. */
    Flags with(Fence fence, boolean awaited) {
        return new Flags(of(fence, awaited).value | (value & ~(FENCE_BITS | RESERVED_BITS)));
    }

    @Override
    public String toString() {
        return "0x%02x".formatted(value);
    }
}
