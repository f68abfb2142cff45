package dev.belfry.model.fences;

import dev.belfry.common.text.LowerCaseEnum;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The fence mode, in bits 7:5 of {@code fm_ce_se}. They hold one number, and are not separate flags. The weakest is
 * declared first.
 */
public enum Fence implements LowerCaseEnum {
    NONE(0x00),
    SMALL(0x20),
    FENCE(0x40),
    /** What mlx5dv.h calls MLX5_WQE_CTRL_FENCE, and IBV_SEND_FENCE gives. */
    FENCE_AND_SMALL(0x80),
    STRONG(0x60);

    private final int bits;

    Fence(int bits) {
        this.bits = bits;
    }

    int bits() {
        return bits;
    }

    /** Whether this fence stalls its queue until every earlier {@code op} on that queue is complete. */
    boolean waitsFor(Op op) {
        return switch (this) {
            case NONE -> false;
            case SMALL -> op == Op.UMR || op == Op.TRANSPOSE;
            case FENCE -> op.awaitsResponse();
            case FENCE_AND_SMALL -> SMALL.waitsFor(op) || FENCE.waitsFor(op) || op == Op.DMA_COPY;
            case STRONG -> true;
        };
    }

    boolean covers(Fence other) {
        return Stream.of(Op.values()).allMatch(op -> waitsFor(op) || !other.waitsFor(op));
    }

    /** The weakest fence that {@code suffices}, if any does. */
    static Optional<Fence> weakest(Predicate<Fence> suffices) {
        return Stream.of(values()).filter(suffices).findFirst();
    }
}
