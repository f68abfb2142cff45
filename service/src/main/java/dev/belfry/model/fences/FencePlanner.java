package dev.belfry.model.fences;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Gives each WQE in turn the weakest fence that orders it after what it consumes, so each fence is necessary. */
final class FencePlanner {
    private record Reason(String text, boolean inferred) {}

    private final Chain chain;
    private final ChainOrder order;

    private FencePlanner(Chain chain) {
        this.chain = chain;
        this.order = new ChainOrder(chain);
    }

    static List<ChainCheck.Planned> plan(Chain chain) {
        FencePlanner planner = new FencePlanner(chain);
        return chain.wqes().stream().map(planner::post).toList();
    }

    /**
     * The weakest fence for the next WQE that is at least {@code floor}, and orders it as well as the strongest fence
     * would.
     */
    static Fence weakest(ChainOrder order, Fence floor) {
        List<Integer> hopeless = order.unordered(Fence.STRONG);
        return Fence.weakest(
                        fence -> fence.covers(floor) && order.unordered(fence).equals(hopeless))
                .orElseThrow();
    }

    private ChainCheck.Planned post(Chain.Wqe wqe) {
        Fence fence = weakest(order, Fence.NONE);
        List<Integer> hopeless = order.unordered(Fence.STRONG);
        List<Integer> needFence = order.unordered(Fence.NONE);

        // The WQEs that share a reason are named in one sentence.
        Map<Reason, List<String>> reasons = new LinkedHashMap<>();
        for (int consumed : wqe.consumes()) {
            Reason reason = hopeless.contains(consumed)
                    ? new Reason("on another queue pair, where no fence reaches", false)
                    : reason(consumed, wqe, needFence.contains(consumed) ? fence : Fence.NONE);
            reasons.computeIfAbsent(reason, same -> new ArrayList<>())
                    .add(chain.get(consumed).id());
        }
        order.post(fence);

        List<String> sentences = new ArrayList<>();
        reasons.forEach((reason, ids) -> sentences.add(
                "After " + String.join(", ", ids) + ": " + reason.text() + (reason.inferred() ? " (inferred)." : ".")));
        if (sentences.isEmpty()) {
            sentences.add("It consumes nothing.");
        }
        if (wqe.cpuWaits()) {
            sentences.add("The CPU waits for it, so it asks for a completion.");
        }
        return new ChainCheck.Planned(
                wqe.id(),
                wqe.op(),
                wqe.qp(),
                Flags.of(fence, wqe.cpuWaits()).toString(),
                fence,
                wqe.cpuWaits(),
                String.join(" ", sentences),
                reasons.keySet().stream().anyMatch(Reason::inferred),
                wqe.supplied() == null ? null : wqe.supplied().toString());
    }

    /** Why {@code wqe} comes after {@code consumed}, given the fence that it needs for that one. */
    private Reason reason(int consumed, Chain.Wqe wqe, Fence fence) {
        Rule rule = Rule.between(chain.get(consumed).op(), wqe.op(), chain.conditions());
        if (order.awaited(consumed)) {
            return new Reason("the CPU has already waited", false);
        } else if (order.watches(consumed)) {
            return new Reason("it watches memory for the result, so no fence is needed", true);
        } else if (fence.covers(rule.fence) && chain.get(consumed).qp().equals(wqe.qp())) {
            return new Reason(rule.because, rule.inferred);
        } else if (order.settled(consumed)) {
            return new Reason("an earlier fence or wait-on-data already holds this queue for it", true);
        }
        return new Reason("ordered by way of a WQE between the two", true);
    }
}
