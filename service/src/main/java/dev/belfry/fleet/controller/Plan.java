package dev.belfry.fleet.controller;

import dev.belfry.fleet.resources.Deferral;
import dev.belfry.fleet.resources.Features;
import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.fleet.resources.PolicyStatus;
import dev.belfry.fleet.resources.TransportPolicy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to do next, as a pure function of the cluster. The controller remembers nothing else, so a successor that sees
 * the same cluster makes the same plan.
 *
 * @param housekeeping the writes that belong to no rollout
 */
record Plan(List<Step> steps, List<Write> housekeeping) {
    /** Most nodes answer sooner, which saves the write that says that they have not. */
    private static final Duration ANSWER_EXPECTED_WITHIN = Duration.ofSeconds(3);

    /** A policy's next status, and the writes that may follow once that status is stored. */
    record Step(TransportPolicy policy, PolicyStatus status, List<Write> writes) {}

    static Plan of(Snapshot cluster) {
        Map<String, List<String>> needs = new HashMap<>();
        cluster.policies().forEach(policy -> needs.put(policy.name(), Features.neededFor(policy.settings())));
        Map<String, List<Target>> selected = new HashMap<>();
        List<Target> fleet = new ArrayList<>();
        List<Write> upkeep = new ArrayList<>();
        for (ClusterNode host : cluster.hosts()) {
            boolean inScope = cluster.workload().covers(host);
            Target target = inScope
                    ? target(host, cluster, needs)
                    : new Target(host, cluster.transports().get(host.name()), List.of(), null);
            if (inScope) {
                fleet.add(target);
            }
            target.policies()
                    .forEach(policy -> selected.computeIfAbsent(policy, key -> new ArrayList<>())
                            .add(target));
            addUpkeep(target, inScope, cluster, upkeep);
        }
        List<Step> steps = cluster.policies().stream()
                .map(policy -> new Rollout(policy, selected.getOrDefault(policy.name(), List.of()), cluster).step())
                .toList();

        // Taints go first, since they are written only to a Node that has not changed since it was read.
        List<Write> housekeeping = new ArrayList<>(NodeTaints.writes(cluster, fleet));
        housekeeping.addAll(PublishedSettings.writes(cluster));
        housekeeping.addAll(upkeep);
        // A rollout's write takes the place of these. So a node passes from one policy to another with no release.
        Set<String> rewritten = steps.stream()
                .flatMap(step -> step.writes().stream())
                .flatMap(Plan::rewrittenNode)
                .collect(Collectors.toSet());
        housekeeping.removeIf(write -> rewrittenNode(write).anyMatch(rewritten::contains));
        return new Plan(steps, housekeeping);
    }

    /** The node whose spec or status a write replaces, if it does. */
    private static Stream<String> rewrittenNode(Write write) {
        return write instanceof Write.Rewrite rewrite ? Stream.of(rewrite.node().name()) : Stream.empty();
    }

    private static Target target(ClusterNode host, Snapshot cluster, Map<String, List<String>> needs) {
        List<String> policies = cluster.policies().stream()
                .filter(policy -> host.matches(
                        policy.getSpec().nodeSelector(), policy.getSpec().matchExpressions()))
                .map(TransportPolicy::name)
                .toList();
        NodeTransport object = cluster.transports().get(host.name());
        Deferral deferral = cluster.workload().absence(host);
        if (deferral == null && policies.size() == 1) {
            deferral = featureGap(object, needs.getOrDefault(policies.get(0), List.of()));
        }
        return new Target(host, object, policies, deferral);
    }

    private static @Nullable Deferral featureGap(@Nullable NodeTransport object, List<String> needed) {
        List<String> missing = Features.missing(
                needed, object == null ? List.of() : object.report().features());
        return missing.isEmpty()
                ? null
                : new Deferral(
                        Deferral.FEATURE_MISSING,
                        "The settings need the feature " + String.join(", ", missing)
                                + ", which the node does not state. Upgrade its pod, and apply the chart's CRDs.");
    }

    private static void addUpkeep(Target target, boolean inScope, Snapshot cluster, List<Write> writes) {
        NodeTransport object = target.object();
        Map<String, String> annotations = annotationChanges(target);
        if (object == null) {
            if (inScope) {
                writes.add(new Write.Enrol(target.host(), annotations));
            }
            return;
        }
        // A node that has not reported yet keeps its labels.
        if (!inScope || object.report().capabilities() != null) {
            Map<String, String> labels = NodeLabels.changes(
                    target.host().labels(),
                    inScope ? object.report() : NodeTransport.Report.NONE,
                    !cluster.properties().publishTo().isEmpty());
            if (!labels.isEmpty()) {
                writes.add(new Write.Label(target.host(), labels));
            }
        }
        if (object.spec() != null && !target.policies().contains(object.spec().policy())) {
            writes.add(new Write.Release(object));
        } else if (showsEarlierState(object, cluster)) {
            writes.add(new Write.SetStatus(object, object.report().unanswered(object.state(), cluster.now())));
        }
        if (!annotations.isEmpty()) {
            writes.add(new Write.Annotate(object, annotations));
        }
    }

    /** kubectl's columns cannot compare generations, so they would go on showing the answer to an earlier spec. */
    private static boolean showsEarlierState(NodeTransport object, Snapshot cluster) {
        return !object.answered()
                && object.report().state() != object.state()
                && cluster.waitedFor(object.name()).elapsed().compareTo(ANSWER_EXPECTED_WITHIN) >= 0;
    }

    private static Map<String, String> annotationChanges(Target target) {
        Deferral deferral = target.deferral();
        NodeTransport object = target.object();
        Map<String, String> wanted = new TreeMap<>(Map.of(
                NodeTransport.CONFLICT, target.conflicted() ? String.join(", ", target.policies()) : "",
                NodeTransport.DEFERRED, deferral == null ? "" : deferral.reason(),
                NodeTransport.DEFERRED_MESSAGE, deferral == null ? "" : deferral.message()));
        wanted.entrySet()
                .removeIf(each -> each.getValue().equals(object == null ? "" : object.annotation(each.getKey())));
        return wanted;
    }
}
