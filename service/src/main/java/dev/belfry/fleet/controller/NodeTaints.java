package dev.belfry.fleet.controller;

import static java.util.Objects.requireNonNull;

import dev.belfry.fleet.resources.Quota;
import io.fabric8.kubernetes.api.model.Taint;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows a failed verdict as a Node condition and, up to a cap, a taint. Both go when the verdict does. */
final class NodeTaints {
    static final String CONDITION = "BelfryVerdictFailed";

    private static final String KEY = "belfry.dev/verdict";
    private static final Set<String> KEYS = Set.of(KEY, NodeLabels.key(KEY, true));

    /**
     * The cap on taints, or empty if tainting is off. Leftover taints are then removed, but conditions stay, because
     * the chart then gives the controller no right to write them.
     */
    private final String quota;

    /** By name, the nodes that have a taint or the condition, or should have. */
    private final Map<String, Member> concerned = new TreeMap<>();

    private int fleetSize;

    /** Whether the last call of {@link #writes} found nothing to write, and nothing has changed since. */
    private boolean settled;

    NodeTaints(String quota) {
        this.quota = quota;
    }

    void update(@Nullable Member old, Member member) {
        int growth = (member.inScope() ? 1 : 0) - (old != null && old.inScope() ? 1 : 0);
        fleetSize += growth;
        ClusterNode node = member.node();
        boolean concerns = node != null
                && (failed(member) || tainted(node) || node.condition(CONDITION).isPresent());
        Member replaced = concerns ? concerned.put(member.name(), member) : concerned.remove(member.name());
        settled &= growth == 0 && !concerns && replaced == null;
    }

    List<Write> writes() {
        if (settled) {
            return List.of();
        }
        int cap = quota.isEmpty() || quota.equals("0") ? 0 : Math.max(1, Quota.of(quota, fleetSize));
        Set<String> chosen = concerned.values().stream()
                .filter(this::failed)
                .sorted(Comparator.comparing((Member member) -> !tainted(requireNonNull(member.node()))))
                .limit(cap)
                .map(Member::name)
                .collect(Collectors.toSet());
        // A taint counts against the cap until its removal has been seen, so the cap holds even if that write fails.
        long room = cap
                - concerned.values().stream()
                        .filter(member -> tainted(requireNonNull(member.node())))
                        .count();
        List<Write> writes = new ArrayList<>();
        for (Member member : concerned.values()) {
            ClusterNode node = requireNonNull(member.node());
            boolean wanted = chosen.contains(member.name());
            if (tainted(node) && !wanted) {
                writes.add(new Write.SetTaints(node, otherTaints(node)));
            } else if (wanted && !tainted(node) && room-- > 0) {
                Taint taint = new Taint(
                        "NoSchedule", NodeLabels.key(KEY, member.report().simulated()), null, "failed");
                writes.add(new Write.SetTaints(
                        node,
                        Stream.concat(node.taints().stream(), Stream.of(taint)).toList()));
            }
            ClusterNode.Condition condition = failed(member) ? condition(member, wanted) : null;
            if (!quota.isEmpty()
                    && !Objects.equals(condition, node.condition(CONDITION).orElse(null))) {
                writes.add(new Write.SetCondition(node, CONDITION, condition));
            }
        }
        settled = writes.isEmpty();
        return writes;
    }

    private boolean failed(Member member) {
        return !quota.isEmpty() && member.inScope() && member.report().verdictFailed();
    }

    private static ClusterNode.Condition condition(Member member, boolean tainted) {
        String cause = requireNonNull(member.report().verdict()).cause()
                + (member.report().simulated() ? " (simulated)" : "");
        return new ClusterNode.Condition(CONDITION, "True", tainted ? "Tainted" : "TaintCapReached", cause);
    }

    static boolean tainted(ClusterNode node) {
        return node.taints().stream().anyMatch(taint -> KEYS.contains(taint.getKey()));
    }

    /** The node's taints that are not Belfry's. */
    static List<Taint> otherTaints(ClusterNode node) {
        return node.taints().stream()
                .filter(taint -> !KEYS.contains(taint.getKey()))
                .toList();
    }
}
