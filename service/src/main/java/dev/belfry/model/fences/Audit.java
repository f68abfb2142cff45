package dev.belfry.model.fences;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Where;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds what is wrong with a chain and the flags supplied. It first raises every fence that is too weak, then lowers
 * each as far as the others allow, so that following all of its advice at once gives a correct chain.
 */
public final class Audit {
    private final Chain chain;
    private final List<Fence> fences = new ArrayList<>();
    /** For each WQE, the earlier WQEs that it depends on and that no fence can order it after. */
    private final List<List<Integer>> hopeless = new ArrayList<>();
    /**
     * For each WQE, the earlier WQEs that it can overtake with its supplied fence, and could not with a stronger one.
     */
    private final List<List<Integer>> overtaken = new ArrayList<>();

    private Audit(Chain chain) {
        this.chain = chain;
    }

    public static List<Finding> findings(Chain chain) {
        Audit audit = new Audit(chain);
        audit.raise();
        audit.lower();
        return IntStream.range(0, chain.size())
                .boxed()
                .flatMap(audit::findingsAt)
                .toList();
    }

    private void raise() {
        ChainOrder order = new ChainOrder(chain);
        for (Chain.Wqe wqe : chain.wqes()) {
            Fence supplied =
                    Optional.ofNullable(wqe.supplied()).flatMap(Flags::fence).orElse(Fence.NONE);
            List<Integer> beyondFences = order.unordered(Fence.STRONG);
            hopeless.add(beyondFences);
            overtaken.add(order.unordered(supplied).stream()
                    .filter(each -> !beyondFences.contains(each))
                    .toList());
            Fence fence = FencePlanner.weakest(order, supplied);
            fences.add(fence);
            order.post(fence);
        }
    }

    private void lower() {
        for (int position = 0; position < chain.size(); position++) {
            Fence raised = fences.get(position);
            for (Fence fence : Fence.values()) {
                fences.set(position, fence);
                if (fence == raised || (raised.covers(fence) && ordersAsMuch())) {
                    break;
                }
            }
        }
    }

    private boolean ordersAsMuch() {
        ChainOrder order = new ChainOrder(chain);
        for (int position = 0; position < chain.size(); position++) {
            if (order.unordered(fences.get(position)).size()
                    > hopeless.get(position).size()) {
                return false;
            }
            order.post(fences.get(position));
        }
        return true;
    }

    private Stream<Finding> findingsAt(int position) {
        Chain.Wqe wqe = chain.get(position);
        List<Finding> findings = new ArrayList<>();
        if (!hopeless.get(position).isEmpty()) {
            findings.add(acrossQueues(wqe, hopeless.get(position)));
        }
        Flags supplied = wqe.supplied();
        if (supplied != null) {
            String fix = "Use " + supplied.with(fences.get(position), wqe.cpuWaits()) + ".";
            fenceFinding(position, supplied, fix).ifPresent(findings::add);
            if (wqe.cpuWaits() && !supplied.completion()) {
                findings.add(Finding.error(
                        Code.COMPLETION_NOT_REQUESTED,
                        "%s: the CPU waits for it, but %s asks for no completion, so the wait hangs."
                                .formatted(wqe.id(), supplied),
                        fix));
            }
        }
        return findings.stream()
                .map(finding -> finding.at(Where.NODE.atLine(wqe.line()).atKey(wqe.id())));
    }

    private Optional<Finding> fenceFinding(int position, Flags supplied, String fix) {
        Chain.Wqe wqe = chain.get(position);
        Optional<Fence> fence = supplied.fence();
        if (fence.isEmpty()) {
            String why = supplied.hasReservedBits()
                    ? "bits 0 and 4 are reserved, and a number without 0x is decimal"
                    : "bits 7:5 are one number from 0 to 4, so two fences cannot be ORed";
            return Optional.of(Finding.error(
                    Code.INVALID_FLAGS, "%s: %s is undefined: %s.".formatted(wqe.id(), supplied, why), fix));
        } else if (!overtaken.get(position).isEmpty()) {
            Chain.Wqe first = chain.get(overtaken.get(position).get(0));
            Rule rule = Rule.between(first.op(), wqe.op(), chain.conditions());
            String message = "%s: with %s it can overtake %s, since %s%s."
                    .formatted(wqe.id(), supplied, first.id(), rule.because, rule.inferred ? " (inferred)" : "");
            return Optional.of(Finding.error(Code.MISSING_FENCE, message, fix));
        } else if (fence.get() != fences.get(position)) {
            String message = "%s: %s holds the queue for more than the chain needs.".formatted(wqe.id(), supplied);
            return Optional.of(Finding.warning(Code.NEEDLESS_FENCE, message, fix));
        }
        return Optional.empty();
    }

    private Finding acrossQueues(Chain.Wqe wqe, List<Integer> consumed) {
        String ids = consumed.stream().map(each -> chain.get(each).id()).collect(Collectors.joining(", "));
        return Finding.error(
                Code.CROSS_QUEUE_DEPENDENCY,
                "%s: it consumes %s from another queue pair, and no fence orders two queue pairs."
                        .formatted(wqe.id(), ids),
                "Set cpuWaits on %s, or post them all on %s.".formatted(ids, wqe.qp()));
    }
}
