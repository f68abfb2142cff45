package dev.belfry.fleet.controller;

import static java.util.Objects.requireNonNull;

import dev.belfry.common.findings.Code;
import dev.belfry.fleet.resources.Deferral;
import dev.belfry.fleet.resources.Features;
import dev.belfry.fleet.resources.NodeAssignment;
import dev.belfry.fleet.resources.NodeState;
import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.fleet.resources.PolicyStatus;
import dev.belfry.fleet.resources.PolicyStatus.Failure;
import dev.belfry.fleet.resources.PolicyStatus.Phase;
import dev.belfry.fleet.resources.TransportPolicy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One policy's next step. At no time are more nodes changing than its budget allows. */
final class Rollout {
    private enum Stage {
        UPDATED,
        PROGRESSING,
        WAITING,
        FAILED,
        REVERTED,
        CONFLICTED,
        DEFERRED
    }

    private final TransportPolicy policy;
    private final TransportPolicy.Spec spec;
    private final List<Target> targets;
    private final Snapshot cluster;
    private final String digest;
    private final int budget;
    private final Witnesses witnesses;

    /** The stored status, if it is about these same settings. */
    private final Optional<PolicyStatus> earlier;

    private final Map<Stage, List<Target>> stages = new EnumMap<>(Stage.class);
    private final List<Write> writes = new ArrayList<>();
    private int wave;

    Rollout(TransportPolicy policy, List<Target> targets, Snapshot cluster) {
        this.policy = policy;
        this.spec = policy.getSpec();
        this.targets = targets;
        this.cluster = cluster;
        // A mistake in an edit must not make the policy forget what it had rolled out.
        this.digest = policy.mistakes().isEmpty() || policy.getStatus() == null
                ? policy.settings().digest()
                : policy.getStatus().settingsDigest();
        this.budget = spec.budget(targets.size());
        this.witnesses = new Witnesses(policy, digest, targets);
        this.earlier = Optional.ofNullable(policy.getStatus())
                .filter(status -> status.settingsDigest().equals(digest));
    }

    Plan.Step step() {
        boolean reverting = earlier.filter(status -> status.retry() == spec.retry())
                .filter(status -> status.phase() == Phase.REVERTING || status.phase() == Phase.REVERTED)
                .isPresent();
        classify(reverting);
        in(Stage.PROGRESSING).forEach(this::timeOutIfOverdue);
        boolean stillStopped = stillStopped();
        List<Failure> failures = failures(reverting || stillStopped);
        boolean stopped = stillStopped || in(Stage.FAILED).size() > spec.failuresAllowed(targets.size());
        boolean completed = earlier.filter(PolicyStatus::completed).isPresent();

        Phase phase;
        if (!policy.mistakes().isEmpty()) {
            phase = Phase.INVALID;
        } else if (reverting || (stopped && spec.revertOnFailure() && !completed)) {
            phase = revert();
        } else {
            phase = stopped ? Phase.STOPPED : advance();
        }
        // Settings that most nodes have yet to try have not proved themselves.
        completed |= (phase == Phase.COMPLETE || phase == Phase.DEGRADED)
                && in(Stage.UPDATED).size() > in(Stage.DEFERRED).size();
        // Witnesses are chosen once the wave is whole, so that none is a node that is about to change.
        if (writes.stream().noneMatch(Write.Assign.class::isInstance)) {
            writes.addAll(witnesses.writes());
        }

        var summary = new RolloutSummary(
                policy,
                phase,
                wave,
                counts(),
                failures,
                in(Stage.UPDATED),
                in(Stage.DEFERRED),
                targets.stream().filter(Target::conflicted).toList());
        return new Plan.Step(policy, summary.status(digest, completed, cluster.now()), List.copyOf(writes));
    }

    private void classify(boolean reverting) {
        Stream.of(Stage.values()).forEach(stage -> stages.put(stage, new ArrayList<>()));
        for (Target target : targets) {
            Stage stage = Stage.WAITING;
            NodeTransport object = target.object();
            if (object != null && object.spec() != null && object.spec().belongsTo(policy.name(), digest)) {
                wave = Math.max(wave, object.spec().wave());
                stage = stage(object.spec(), object.state(), reverting);
            }
            if (stage == Stage.WAITING && target.conflicted()) {
                stage = Stage.CONFLICTED;
            } else if (target.deferral() != null && canWait(target, stage)) {
                if (stage == Stage.PROGRESSING && !target.assignment().revert()) {
                    // Otherwise it would apply the settings whenever it came back, whatever had become of the rollout.
                    writes.add(new Write.Release(target.enrolled()));
                }
                stage = Stage.DEFERRED;
            }
            in(stage).add(target);
        }
    }

    /** A node that goes away once it has begun is never put off, since the new settings may be what killed it. */
    private static boolean canWait(Target target, Stage stage) {
        return stage == Stage.WAITING
                || (stage == Stage.PROGRESSING && (target.assignment().revert() || target.knownNotBegun()));
    }

    private Stage stage(NodeAssignment assignment, NodeState state, boolean reverting) {
        if (assignment.revert() && !reverting) {
            return Stage.WAITING;
        } else if (state.failure()) {
            return assignment.retry() == spec.retry() ? Stage.FAILED : Stage.WAITING;
        }
        return state == NodeState.APPLIED
                ? Stage.UPDATED
                : state == NodeState.REVERTED ? Stage.REVERTED : Stage.PROGRESSING;
    }

    /**
     * A stop lasts until the policy is edited, or the nodes that caused it have the settings after all. If it ended
     * when they left the cluster, settings that kill nodes would reach the whole fleet.
     */
    private boolean stillStopped() {
        PolicyStatus stop = earlier.filter(status -> status.phase() == Phase.STOPPED)
                .filter(status -> status.observedGeneration() == policy.generation())
                .orElse(null);
        if (stop == null) {
            return false;
        }
        Set<String> updated = in(Stage.UPDATED).stream().map(Target::name).collect(Collectors.toSet());
        return !stop.failures().stream().map(Failure::node).allMatch(updated::contains);
    }

    /** The failed nodes. With {@code remembered}, also those that the stored status names. */
    private List<Failure> failures(boolean remembered) {
        Map<String, Failure> failures = new TreeMap<>();
        if (remembered) {
            earlier.orElseThrow().failures().forEach(failure -> failures.put(failure.node(), failure));
        }
        for (Target target : in(Stage.FAILED)) {
            NodeTransport object = target.enrolled();
            failures.put(target.name(), new Failure(target.name(), object.reason(), object.message()));
        }
        return failures.values().stream().limit(PolicyStatus.FAILURES_MAX).toList();
    }

    private void timeOutIfOverdue(Target target) {
        NodeTransport object = target.enrolled();
        boolean answered = object.answered();
        long allowedSeconds =
                spec.timeoutSeconds() + (answered ? target.assignment().soakSeconds() : 0L);
        if (cluster.waitedFor(target.name()).fresh().toSeconds() < allowedSeconds) {
            return;
        }
        String message = answered
                ? "The node was still " + object.state().word() + " after " + allowedSeconds + " s. "
                        + object.report().message()
                : "The node did not answer within " + allowedSeconds + " s. Check that its Belfry pod is running.";
        writes.add(new Write.SetStatus(
                object,
                object.report()
                        .with(
                                NodeState.TIMED_OUT,
                                Code.NODE_TIMEOUT.word(),
                                message.strip(),
                                object.since(cluster.now()))));
    }

    private Phase advance() {
        if (targets.isEmpty()) {
            return Phase.NO_NODES;
        } else if (in(Stage.WAITING).isEmpty() && in(Stage.PROGRESSING).isEmpty()) {
            return reachedEveryWorkingNode() ? Phase.COMPLETE : Phase.DEGRADED;
        } else if (spec.paused()) {
            return Phase.PAUSED;
        }
        boolean open = !in(Stage.PROGRESSING).isEmpty();
        long room = room(open);
        // Nodes that an earlier attempt left failed or changing go first: they are at risk already, and test the fix.
        List<Target> next = room <= 0
                ? List.of()
                : fromOneDomain(
                        in(Stage.WAITING).stream()
                                .filter(target -> target.object() != null && !witnesses.serving(target)),
                        Comparator.comparing(Target::atRest),
                        in(Stage.PROGRESSING),
                        room);
        wave += open || next.isEmpty() ? 0 : 1;
        assign(next, this::assignment);
        return Phase.PROGRESSING;
    }

    /** A node that is not ready starts no job, so a rollout is complete without it. */
    private boolean reachedEveryWorkingNode() {
        long notReady = in(Stage.DEFERRED).stream()
                .filter(target -> requireNonNull(target.deferral()).reason().equals(Deferral.NOT_READY))
                .count();
        return !in(Stage.UPDATED).isEmpty() && in(Stage.UPDATED).size() + notReady == targets.size();
    }

    /** How many more nodes the wave can take. An open one has room only if it was cut short, or a node has come back. */
    private long room(boolean open) {
        long updatedInWave = open ? inWave(Stage.UPDATED) : 0;
        long failed = spec.maxFailures() == null ? in(Stage.FAILED).size() : open ? inWave(Stage.FAILED) : 0;
        long room = budget - failed - in(Stage.PROGRESSING).size() - updatedInWave;
        long canariesOwed = spec.canaries(targets.size()) - (in(Stage.UPDATED).size() - updatedInWave);
        if (canariesOwed <= 0) {
            return room;
        }
        return Math.min(
                room, canariesOwed - in(Stage.PROGRESSING).size() - updatedInWave - (open ? inWave(Stage.FAILED) : 0));
    }

    private long inWave(Stage stage) {
        return in(stage).stream()
                .filter(target -> target.assignment().wave() == wave)
                .count();
    }

    /** The first candidates, all from the rack or zone of the nodes that are underway, or else of the very first. */
    private List<Target> fromOneDomain(
            Stream<Target> candidates, Comparator<Target> priority, List<Target> underway, long room) {
        List<Target> sorted =
                candidates.sorted(priority.thenComparing(this::domain)).toList();
        if (sorted.isEmpty()) {
            return sorted;
        }
        String domain = domain((underway.isEmpty() ? sorted : underway).get(0));
        return sorted.stream()
                .filter(target -> domain(target).equals(domain))
                .limit(Math.max(0, room))
                .toList();
    }

    private String domain(Target target) {
        return spec.domain(target.host().labels());
    }

    private NodeAssignment assignment(Target target) {

        return new NodeAssignment(
                policy.name(),
                policy.settings(),
                digest,
                Features.neededFor(policy.settings()),
                spec.verify(),
                spec.witness(),
                spec.soakSeconds(),
                wave,
                spec.retry(),
                false);
    }

    private Phase revert() {
        List<Target> changed = Stream.of(Stage.UPDATED, Stage.PROGRESSING, Stage.FAILED)
                .flatMap(stage -> in(stage).stream())
                .filter(target -> !target.assignment().revert() && mayHaveChanged(target.enrolled()))
                .toList();
        List<Target> underway = in(Stage.PROGRESSING).stream()
                .filter(target -> target.assignment().revert())
                .toList();
        if (!spec.paused()) {
            // Those known to have the settings go first, so that a dead node does not keep them waiting.
            Comparator<Target> priority = Comparator.comparing(
                    target -> target.deferral() != null || target.enrolled().state() == NodeState.TIMED_OUT);
            assign(
                    fromOneDomain(changed.stream(), priority, underway, budget - underway.size()),
                    target -> target.assignment().reverted());
        }
        return changed.isEmpty() && underway.isEmpty() ? Phase.REVERTED : Phase.REVERTING;
    }

    private boolean mayHaveChanged(NodeTransport object) {
        NodeState state = object.state();
        return state.underway()
                || state == NodeState.TIMED_OUT
                || object.misapplied()
                || digest.equals(object.report().settingsDigest());
    }

    private void assign(List<Target> chosen, Function<Target, NodeAssignment> assignment) {
        if (chosen.isEmpty()) {
            return;
        }
        Set<String> names = chosen.stream().map(Target::name).collect(Collectors.toSet());
        stages.values().forEach(stage -> stage.removeIf(target -> names.contains(target.name())));
        in(Stage.PROGRESSING).addAll(chosen);
        chosen.forEach(target -> writes.add(new Write.Assign(target.enrolled(), assignment.apply(target))));
    }

    private PolicyStatus.Counts counts() {
        return new PolicyStatus.Counts(
                targets.size(),
                in(Stage.UPDATED).size(),
                in(Stage.PROGRESSING).size(),
                in(Stage.WAITING).size(),
                in(Stage.FAILED).size(),
                in(Stage.REVERTED).size(),
                in(Stage.CONFLICTED).size(),
                in(Stage.DEFERRED).size());
    }

    private List<Target> in(Stage stage) {
        return requireNonNull(stages.get(stage));
    }
}
