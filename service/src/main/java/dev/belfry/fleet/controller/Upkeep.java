package dev.belfry.fleet.controller;

import static java.util.Objects.requireNonNull;

import dev.belfry.common.findings.Code;
import dev.belfry.fleet.resources.Deferral;
import dev.belfry.fleet.resources.NodeAssignment;
import dev.belfry.fleet.resources.NodeState;
import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.fleet.resources.NodeVerdict;
import dev.belfry.fleet.resources.Setback;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The writes that one node needs, other than a wave's: at most one to its Node and one to its NodeTransport. Each write
 * changes the node, so the planner comes back for the next.
 *
 * @param terms the terms of the policy that assigned the node, or null if it has no assignment from a policy that still
 *     selects it
 */
record Upkeep(
        Member member,
        @Nullable RolloutTerms terms,
        ControllerProperties properties,
        Timers timers,
        ClusterState cluster) {
    /**
     * How long a node has to answer before its status is marked as waiting. Most answer sooner, which saves that write.
     */
    private static final Duration ANSWER_EXPECTED_WITHIN = Duration.ofSeconds(3);

    List<Write> writes() {
        NodeTransport object = member.object();
        if (cluster.workload().missing()) {
            return withdrawals();
        } else if (object == null) {
            return member.inScope()
                    ? List.of(new Write.Enrol(requireNonNull(member.node()), annotations()))
                    : List.of();
        }
        return Stream.concat(relabel(key -> true).stream(), toTransport(object).stream())
                .toList();
    }

    /** The writes that take away a pass which no longer holds, and no others. */
    private List<Write> withdrawals() {
        Optional<Write> label =
                relabel(key -> NodeVerdict.PASSED.equals(member.labels().get(key)));
        Optional<Write> status = Optional.ofNullable(member.object())
                .flatMap(object -> expiry(object).map(report -> new Write.SetStatus(object, report)));
        return Stream.concat(label.stream(), status.stream()).toList();
    }

    private Optional<Write> relabel(Predicate<String> keys) {
        ClusterNode node = member.node();
        if (node == null) {
            return Optional.empty();
        }
        Map<String, String> changes =
                NodeLabels.changes(member, !properties.publishTo().isEmpty());
        changes.keySet().removeIf(keys.negate());
        return changes.isEmpty() ? Optional.empty() : Optional.of(new Write.Label(node, changes));
    }

    private Optional<Write> toTransport(NodeTransport object) {
        Stage stage = terms == null ? null : terms.stage(member);
        Setback setback = terms == null ? null : terms.newSetback(member);
        if (setback != null) {
            return Optional.of(new Write.RecordSetback(object, setback));
        } else if (member.lost()) {
            return stage == Stage.FAILED ? keepFailure(object) : Optional.of(new Write.Remove(object));
        } else if (object.spec() != null && (terms == null || (stage == Stage.DEFERRED && wouldBeginLater(object)))) {
            return Optional.of(new Write.Release(object));
        }
        Map<String, String> annotations = annotations();
        if (!annotations.isEmpty()) {
            return Optional.of(new Write.Annotate(object, annotations));
        }
        return timeout(object, stage)
                .or(() -> lateAnswer(object))
                .or(() -> expiry(object))
                .map(report -> new Write.SetStatus(object, report));
    }

    /**
     * A failed node's object outlives its Node, as the record of that failure. The failure is copied from the status
     * into a setback, which tells a new node of the same name not to begin the assignment. A revert is safe to begin.
     */
    private Optional<Write> keepFailure(NodeTransport object) {
        NodeAssignment assignment = member.assignment();
        if (object.setback() != null || assignment.revert()) {
            return Optional.empty();
        }
        return Optional.of(
                new Write.RecordSetback(object, new Setback(assignment.retry(), object.reason(), object.message())));
    }

    /**
     * Whether an absent node holds an assignment that it has not begun. It must be released, or it would apply that
     * assignment on its return, even if the rollout had stopped meanwhile.
     */
    private boolean wouldBeginLater(NodeTransport object) {
        return object.state().underway() && member.knownNotBegun();
    }

    private Optional<NodeTransport.Report> timeout(NodeTransport object, @Nullable Stage stage) {
        if (terms == null || stage != Stage.PROGRESSING) {
            return Optional.empty();
        }
        boolean answered = object.answered();
        long allowedSeconds =
                terms.spec().timeoutSeconds() + (answered ? member.assignment().soakSeconds() : 0L);
        return timers.waitingSinceNs(member.name())
                .filter(sinceNs -> cluster.heardSince().apply(sinceNs).toSeconds() >= allowedSeconds)
                .map(overdue -> answered
                        ? "The node was still " + object.state().word() + " after " + allowedSeconds + " s. "
                                + object.report().message()
                        : "The node did not answer within " + allowedSeconds
                                + " s. Check that its Belfry pod is running.")
                .map(message -> object.report()
                        .with(
                                NodeState.TIMED_OUT,
                                Code.NODE_TIMEOUT.word(),
                                message.strip(),
                                object.since(cluster.now())));
    }

    /**
     * Marks the status of a node that is late to answer. kubectl's columns cannot compare generations, so they would
     * otherwise go on showing the answer to an earlier spec.
     */
    private Optional<NodeTransport.Report> lateAnswer(NodeTransport object) {
        return timers.waitingSinceNs(member.name())
                .filter(sinceNs -> !object.answered()
                        && object.report().state() != object.state()
                        && cluster.nowNs() - sinceNs >= ANSWER_EXPECTED_WITHIN.toNanos())
                .map(late -> object.report().unanswered(object.state(), cluster.now()));
    }

    /**
     * Expires the verdict of a node whose pod is not ready. The pod's readiness serves as the heartbeat, since a real
     * one would cost every node a periodic write.
     */
    private Optional<NodeTransport.Report> expiry(NodeTransport object) {
        return Optional.ofNullable(member.absence())
                .map(absence -> object.report().expired(absence, cluster.now()))
                .filter(expired -> !expired.equals(object.report()) && timers.mayExpire(object, cluster.nowNs()));
    }

    /** The annotations that must change, where an empty value removes one. */
    private Map<String, String> annotations() {
        Deferral deferral = member.deferral();
        NodeTransport object = member.object();
        Map<String, String> wanted = new TreeMap<>(Map.of(
                NodeTransport.CONFLICT, member.conflicted() ? String.join(", ", member.policies()) : "",
                NodeTransport.DEFERRED, deferral == null ? "" : deferral.reason(),
                NodeTransport.DEFERRED_MESSAGE, deferral == null ? "" : deferral.message()));
        wanted.entrySet()
                .removeIf(each -> each.getValue().equals(object == null ? "" : object.annotation(each.getKey())));
        return wanted;
    }
}
