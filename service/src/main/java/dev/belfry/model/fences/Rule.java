package dev.belfry.model.fences;

/** What a WQE needs in order to follow another on the same queue pair, and why. docs/contributing/service.md has the sources. */
enum Rule {
    BLOCKED(Fence.NONE, true, "a wait-on-data holds its queue"),
    LOCAL(Fence.SMALL, false, "a UMR or a transpose runs beside the WQEs after it"),
    DMA_COPY(Fence.FENCE_AND_SMALL, false, "a DMA copy is not ordered with the WQEs after it"),
    RESPONSE(Fence.FENCE, false, "a read or an atomic may be overtaken until its response is back"),
    PCIE_ATOMIC(Fence.FENCE, true, "PCIe atomics are unordered"),
    READ_OUT_OF_ORDER(Fence.FENCE, true, "adaptive routing and DDP let a read overtake"),
    OUT_OF_ORDER(Fence.STRONG, true, "adaptive routing and DDP place data out of order"),
    RELAXED(Fence.STRONG, true, "a write through a relaxed-ordering key may be overtaken"),
    NOT_REMOTE(Fence.STRONG, true, "the transport's order does not bind a local operation"),
    TRANSPORT(Fence.NONE, false, "the transport keeps these two in order"),
    SEND_COMPLETES_LAST(Fence.NONE, true, "a send is delivered only after what came before it");

    final Fence fence;
    /** Reasoned from what drivers do; no specification or manual page was found to state it. */
    final boolean inferred;

    final String because;

    Rule(Fence fence, boolean inferred, String because) {
        this.fence = fence;
        this.inferred = inferred;
        this.because = because;
    }

    static Rule between(Op first, Op second, Conditions conditions) {
        return switch (first) {
            case WAIT_ON_DATA -> BLOCKED;
            case UMR, TRANSPOSE -> LOCAL;
            case DMA_COPY -> DMA_COPY;
            case RDMA_READ, COMPARE_SWAP, FETCH_ADD -> afterResponse(first, second, conditions);
            case SEND, RDMA_WRITE -> afterPosted(second, conditions);
        };
    }

    private static Rule afterResponse(Op first, Op second, Conditions conditions) {
        if (second != Op.RDMA_READ) {
            return RESPONSE;
        } else if (conditions.adaptiveRouting()) {
            return READ_OUT_OF_ORDER;
        }
        return first.atomic() && conditions.pcieAtomics() ? PCIE_ATOMIC : TRANSPORT;
    }

    private static Rule afterPosted(Op second, Conditions conditions) {
        if (!second.remote()) {
            return NOT_REMOTE;
        } else if (second == Op.SEND) {
            return conditions.adaptiveRouting() || conditions.relaxedOrdering() ? SEND_COMPLETES_LAST : TRANSPORT;
        } else if (conditions.adaptiveRouting()) {
            return OUT_OF_ORDER;
        }
        return conditions.relaxedOrdering() && second != Op.RDMA_READ ? RELAXED : TRANSPORT;
    }
}
