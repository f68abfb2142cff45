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
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Shows a failed verdict as a Node condition and, up to a cap, a taint. Both go when the verdict does. */
final class NodeTaints {
    static final String CONDITION = "BelfryVerdictFailed";

    private static final String KEY = "belfry.dev/verdict";
    private static final Set<String> KEYS = Set.of(KEY, NodeLabels.key(KEY, true));

    private NodeTaints() {}

    /** With the feature off, it only takes away taints that are left, since it has no right to touch conditions. */
    static List<Write> writes(Snapshot cluster, List<Target> fleet) {
        String quota = cluster.properties().maxTainted();
        Map<String, Target> failed = fleet.stream()
                .filter(node -> !quota.isEmpty() && node.report().verdictFailed())
                .collect(Collectors.toMap(Target::name, node -> node));
        int cap = quota.isEmpty() || quota.equals("0") ? 0 : Math.max(1, Quota.of(quota, fleet.size()));
        Set<String> chosen = failed.values().stream()
                .sorted(Comparator.comparing((Target node) -> !tainted(node.host()))
                        .thenComparing(Target::name))
                .limit(cap)
                .map(Target::name)
                .collect(Collectors.toSet());
        // A taint's place is free only once its removal has been seen, so the cap holds if a write fails.
        long room = cap - cluster.hosts().stream().filter(NodeTaints::tainted).count();
        List<Write> writes = new ArrayList<>();
        for (ClusterNode host : cluster.hosts()) {
            Target node = failed.get(host.name());
            boolean wanted = chosen.contains(host.name());
            if (tainted(host) && !wanted) {
                writes.add(new Write.SetTaints(
                        host,
                        host.taints().stream()
                                .filter(taint -> !KEYS.contains(taint.getKey()))
                                .toList()));
            } else if (node != null && wanted && !tainted(host) && room-- > 0) {
                Taint taint = new Taint(
                        "NoSchedule", NodeLabels.key(KEY, node.report().simulated()), null, "failed");
                writes.add(new Write.SetTaints(
                        host,
                        Stream.concat(host.taints().stream(), Stream.of(taint)).toList()));
            }
            ClusterNode.Condition condition = node == null ? null : condition(node, wanted);
            if (!quota.isEmpty()
                    && !Objects.equals(condition, host.condition(CONDITION).orElse(null))) {
                writes.add(new Write.SetCondition(host, CONDITION, condition));
            }
        }
        return writes;
    }

    private static ClusterNode.Condition condition(Target node, boolean tainted) {
        String cause =
                requireNonNull(node.report().verdict()).cause() + (node.report().simulated() ? " (simulated)" : "");
        return new ClusterNode.Condition(CONDITION, "True", tainted ? "Tainted" : "TaintCapReached", cause);
    }

    private static boolean tainted(ClusterNode host) {
        return host.taints().stream().anyMatch(taint -> KEYS.contains(taint.getKey()));
    }
}
