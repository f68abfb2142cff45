package dev.belfry.model.fences;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Steps through a chain one WQE at a time, and tracks which WQEs are certain to have taken effect before which others.
 * Each set holds positions in the chain, and is transitive: if it has a WQE, it also has every WQE that is certain to
 * come before that one.
 */
final class ChainOrder {
    private static final class Queue {
        /** The WQEs that a fence or a wait-on-data makes complete before this queue's next WQE starts. */
        private final BitSet settled = new BitSet();
        /** For each operation, the WQEs that are complete once all of this queue's WQEs of that operation are. */
        private final Map<Op, BitSet> posted = new EnumMap<>(Op.class);
    }

    private final Chain chain;
    private final Map<String, Queue> queues = new HashMap<>();
    private final BitSet awaited = new BitSet();
    /** For each WQE so far, the WQEs that are complete once it is, itself included. */
    private final List<BitSet> implied = new ArrayList<>();

    ChainOrder(Chain chain) {
        this.chain = chain;
    }

    /** The WQEs that the next one depends on, and could still overtake if it carried {@code fence}. */
    List<Integer> unordered(Fence fence) {
        BitSet before = before(fence);
        return next().consumes().stream().filter(each -> !before.get(each)).toList();
    }

    /** Whether the CPU has seen {@code position} complete, or something that comes after it. */
    boolean awaited(int position) {
        return awaited.get(position);
    }

    /** Whether an earlier fence or wait-on-data on the next WQE's queue already waits for {@code position}. */
    boolean settled(int position) {
        return queue().settled.get(position);
    }

    /** Whether the next WQE is a wait-on-data that sees {@code position} take effect, on whichever queue. */
    boolean watches(int position) {
        return next().op() == Op.WAIT_ON_DATA && chain.get(position).op().writesMemory();
    }

    void post(Fence fence) {
        Chain.Wqe wqe = next();
        Queue queue = queue();
        BitSet over = before(fence);
        over.set(implied.size());
        implied.add(over);
        queue.posted.forEach((op, earlier) -> {
            if (fence.waitsFor(op)) {
                queue.settled.or(earlier);
            }
        });
        queue.posted.computeIfAbsent(wqe.op(), op -> new BitSet()).or(over);
        if (wqe.op() == Op.WAIT_ON_DATA) {
            queue.settled.or(over);
        }
        if (wqe.cpuWaits()) {
            // A CQE also completes every earlier WQE of its queue.
            queue.posted.values().forEach(awaited::or);
        }
    }

    private BitSet before(Fence fence) {
        Chain.Wqe wqe = next();
        Queue queue = queue();
        BitSet before = new BitSet();
        before.or(awaited);
        before.or(queue.settled);
        queue.posted.forEach((op, earlier) -> {
            if (fence.waitsFor(op) || Rule.between(op, wqe.op(), chain.conditions()).fence == Fence.NONE) {
                before.or(earlier);
            }
        });
        wqe.consumes().stream().filter(this::watches).forEach(each -> before.or(implied.get(each)));
        return before;
    }

    private Chain.Wqe next() {
        return chain.get(implied.size());
    }

    private Queue queue() {
        return queues.computeIfAbsent(next().qp(), name -> new Queue());
    }
}
