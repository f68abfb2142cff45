package dev.belfry.fleet.controller;

import static java.util.Objects.requireNonNull;

import dev.belfry.fleet.resources.Deferral;
import dev.belfry.fleet.resources.NodeAssignment;
import dev.belfry.fleet.resources.NodeTransport;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns observations of the cluster into plans, with no I/O. Its work is in proportion to the nodes that changed.
 *
 * <p>Timers aside, all that it keeps is an index of the cluster's objects. So a new leader, to whom every node has
 * changed, makes the same plan.
 */
final class Planner {
    private static final long CHECK_TIMERS_EVERY_NS = TimeUnit.SECONDS.toNanos(1);

    private final ControllerProperties properties;
    private final Map<String, ClusterState.NodeObjects> objects = new HashMap<>();
    private final Map<String, Member> members = new HashMap<>();
    private final Map<String, Rollout> rollouts = new TreeMap<>();
    private final Timers timers = new Timers();
    private final NodeTaints taints;

    /** The nodes that may need {@link Upkeep}, the longest waiting first. */
    private final Set<String> untended = new LinkedHashSet<>();

    private @Nullable Workload workload;
    private long timersCheckedNs;

    Planner(ControllerProperties properties) {
        this.properties = properties;
        this.taints = new NodeTaints(properties.maxTainted());
    }

    Plan plan(ClusterState cluster) {
        objects.putAll(cluster.changed());
        Set<String> changed = new TreeSet<>(cluster.changed().keySet());
        if (!cluster.workload().missing() && takeUpPolicies(cluster)) {
            changed.addAll(objects.keySet());
        }
        if (cluster.nowNs() - timersCheckedNs >= CHECK_TIMERS_EVERY_NS) {
            timersCheckedNs = cluster.nowNs();
            untended.addAll(timers.waitedFor());
            changed.addAll(timers.expiring());
        }
        changed.forEach(name -> update(name, cluster));
        if (cluster.workload().missing()) {
            // A guess at the fleet could release nodes or take in strangers, so the plan only withdraws passes.
            return new Plan(List.of(), List.of(upkeep(List.of(), cluster)), timers.running() || !untended.isEmpty());
        }

        List<Plan.Step> steps = cluster.policies().stream()
                .map(policy -> requireNonNull(rollouts.get(policy.name())).step(policy, cluster.now()))
                .toList();
        // Taints go first, since they are written only to a Node that has not changed since it was read.
        List<List<Write>> housekeeping =
                List.of(taints.writes(), PublishedSettings.writes(cluster, rollouts), upkeep(steps, cluster));
        return new Plan(steps, housekeeping, timers.running() || !untended.isEmpty());
    }

    /** Tells whether every node must be looked at again, because the DaemonSet or a policy's terms have changed. */
    private boolean takeUpPolicies(ClusterState cluster) {
        boolean same = cluster.workload().equals(workload)
                && cluster.policies().size() == rollouts.size()
                && cluster.policies().stream().allMatch(policy -> {
                    Rollout rollout = rollouts.get(policy.name());
                    return rollout != null && rollout.terms().stillApplyTo(policy);
                });
        if (same) {
            return false;
        }
        workload = cluster.workload();
        rollouts.clear();
        cluster.policies().forEach(policy -> rollouts.put(policy.name(), new Rollout(new RolloutTerms(policy))));
        return true;
    }

    private void update(String name, ClusterState cluster) {
        ClusterState.NodeObjects seen = requireNonNull(objects.get(name));
        Member member = member(name, seen, cluster);
        Member old = members.put(name, member);
        if (old != null) {
            rolloutsOf(old).forEach(rollout -> rollout.remove(old));
        }
        rolloutsOf(member).forEach(rollout -> rollout.add(member));
        taints.update(old, member);
        timers.update(member, cluster.nowNs());
        untended.add(name);
        if (seen.node() == null && seen.transport() == null) {
            objects.remove(name);
            members.remove(name);
            untended.remove(name);
        }
    }

    private Stream<Rollout> rolloutsOf(Member member) {
        return member.policies().stream().map(rollouts::get).filter(Objects::nonNull);
    }

    private Member member(String name, ClusterState.NodeObjects seen, ClusterState cluster) {
        ClusterNode node = seen.node();
        NodeTransport object = seen.transport();
        if (node == null) {
            NodeAssignment last = object == null ? null : object.spec();
            return new Member(name, null, object, false, last == null ? List.of() : List.of(last.policy()), null, null);
        }
        boolean inScope = cluster.workload().covers(node);
        Deferral absence = cluster.workload().absence(node, seen.podReady());
        if (!inScope) {
            return new Member(name, node, object, false, List.of(), absence, null);
        }
        List<RolloutTerms> selecting = rollouts.values().stream()
                .map(Rollout::terms)
                .filter(terms -> terms.selects(node))
                .toList();
        Deferral deferral = absence;
        // The Network Operator also sets its label on a node that has died, so the label counts as a driver reload only
        // on a node that is ready.
        if (node.ready() && timers.reloading(name, seen, cluster.nowNs())) {
            deferral = new Deferral(
                    Deferral.DRIVER_RELOADING, "NVIDIA's Network Operator is reloading the node's driver.");
        } else if (deferral == null && selecting.size() == 1) {
            deferral = selecting.get(0).featureGap(object);
        }
        return new Member(
                name,
                node,
                object,
                true,
                selecting.stream().map(RolloutTerms::name).toList(),
                absence,
                deferral);
    }

    /**
     * The next writes for the untended nodes. A node stays in that queue until it needs no write, and moves to the back
     * each time that it is served, so that the others get their turn.
     */
    private List<Write> upkeep(List<Plan.Step> steps, ClusterState cluster) {
        // An assignment takes the place of a release, so a node passes straight from one policy to another.
        Set<String> assigned = steps.stream()
                .flatMap(step -> step.writes().stream())
                .flatMap(write -> write instanceof Write.Assign assign
                        ? Stream.of(assign.node().name())
                        : Stream.empty())
                .collect(Collectors.toSet());
        List<Write> writes = new ArrayList<>();
        List<String> again = new ArrayList<>();
        for (Iterator<String> names = untended.iterator(); names.hasNext() && writes.size() < Plan.WRITES_MAX; ) {
            Member member = requireNonNull(members.get(names.next()));
            names.remove();
            NodeAssignment assignment =
                    member.object() == null ? null : member.object().spec();
            Rollout owner = assignment == null || !member.policies().contains(assignment.policy())
                    ? null
                    : rollouts.get(assignment.policy());
            List<Write> own =
                    new Upkeep(member, owner == null ? null : owner.terms(), properties, timers, cluster).writes();
            if (!own.isEmpty()) {
                again.add(member.name());
                writes.addAll(assigned.contains(member.name()) ? List.of() : own);
            }
        }
        untended.addAll(again);
        return writes;
    }
}
