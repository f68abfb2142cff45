package dev.belfry.fleet.controller;

import dev.belfry.common.findings.Code;
import dev.belfry.fleet.resources.Deferral;
import dev.belfry.fleet.resources.Features;
import dev.belfry.fleet.resources.NodeAssignment;
import dev.belfry.fleet.resources.NodeState;
import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.fleet.resources.NodeVerdict;
import dev.belfry.fleet.resources.PolicyStatus;
import dev.belfry.fleet.resources.Setback;
import dev.belfry.fleet.resources.TransportPolicy;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one version of a policy asks for, and how it judges a node. None of it depends on any other node. */
final class RolloutTerms {
    /**
     * What the policy's stored status adds to its spec.
     *
     * @param onTrial whether these settings have yet to complete a rollout. Until then, a changed node's trouble counts
     *     against them, and they can be reverted
     * @param completedGeneration the policy's generation at which settings were last complete, or 0
     */
    private record History(boolean reverting, boolean onTrial, long completedGeneration) {}

    private final TransportPolicy policy;
    private final String digest;
    private final List<String> features;
    private final History history;

    RolloutTerms(TransportPolicy policy) {
        this.policy = policy;
        // A mistake in an edit must not make the policy forget what it had rolled out.
        this.digest = policy.mistakes().isEmpty() || policy.getStatus() == null
                ? policy.settings().digest()
                : policy.getStatus().settingsDigest();
        this.features = Features.neededFor(policy.settings());
        this.history = history(policy.getStatus());
    }

    private History history(@Nullable PolicyStatus status) {
        if (status == null) {
            return new History(false, true, 0);
        }
        boolean same = status.settingsDigest().equals(digest);
        PolicyStatus.Completed last = status.lastCompleted();
        return new History(
                same
                        && status.revertBegun()
                        && (status.retry() == spec().retry()
                                || !policy.mistakes().isEmpty()),
                !(same && status.completed())
                        && (last == null || !last.settings().equals(policy.settings())),
                last == null ? 0 : last.generation());
    }

    /** Whether a later version of the policy has the same terms. */
    boolean stillApplyTo(TransportPolicy later) {
        return later.uid().equals(policy.uid())
                && later.generation() == policy.generation()
                && history(later.getStatus()).equals(history);
    }

    String name() {
        return policy.name();
    }

    TransportPolicy.Spec spec() {
        return policy.getSpec();
    }

    String digest() {
        return digest;
    }

    boolean reverting() {
        return history.reverting();
    }

    boolean onTrial() {
        return history.onTrial();
    }

    boolean selects(ClusterNode node) {
        return node.matches(spec().nodeSelector(), spec().matchExpressions());
    }

    /** A deferral if the node runs a release that would drop part of the settings, or else null. */
    @Nullable
    Deferral featureGap(@Nullable NodeTransport object) {
        List<String> missing = Features.missing(
                features, object == null ? List.of() : object.report().features());
        return missing.isEmpty()
                ? null
                : new Deferral(
                        Deferral.FEATURE_MISSING,
                        "The settings need the feature " + String.join(", ", missing)
                                + ", which the node does not state. Upgrade its pod, and apply the chart's CRDs.");
    }

    /** Whether the node's assignment is part of this rollout. */
    boolean assigned(Member member) {
        NodeAssignment assignment =
                member.object() == null ? null : member.object().spec();
        return assignment != null && assignment.belongsTo(name(), digest);
    }

    Stage stage(Member member) {
        Stage stage = assigned(member) ? progress(member) : Stage.WAITING;
        if (member.lost() && stage != Stage.FAILED) {
            return member.node() == null ? Stage.GONE : Stage.WAITING;
        } else if (stage == Stage.WAITING && member.conflicted()) {
            return Stage.CONFLICTED;
        }
        // A node that goes away once it has begun is never put off, since the new settings may be what killed it.
        boolean canWait = stage == Stage.WAITING
                || (stage == Stage.PROGRESSING && (member.assignment().revert() || member.knownNotBegun()));
        return member.deferral() != null && canWait ? Stage.DEFERRED : stage;
    }

    private Stage progress(Member member) {
        NodeAssignment assignment = member.assignment();
        NodeState state = member.enrolled().state();
        Setback recorded = member.enrolled().setback();
        if (assignment.revert() && !reverting()) {
            return Stage.WAITING;
        } else if (newSetback(member) != null) {
            return Stage.FAILED;
        } else if (state.failure()) {
            int attempt = recorded == null ? assignment.retry() : recorded.retry();
            return attempt == spec().retry() ? Stage.FAILED : Stage.WAITING;
        }
        return state == NodeState.APPLIED
                ? Stage.UPDATED
                : state == NodeState.REVERTED ? Stage.REVERTED : Stage.PROGRESSING;
    }

    /** A failure that the node cannot report, and that its object does not yet record. Null if there is none. */
    @Nullable
    Setback newSetback(Member member) {
        if (!assigned(member)
                || member.assignment().revert()
                || member.enrolled().state().failure()) {
            return null;
        }
        NodeState state = member.enrolled().state();
        boolean live = onTrial() && (state == NodeState.SOAKING || state == NodeState.APPLIED);
        NodeVerdict verdict = member.report().verdict();
        if (member.lost()) {
            return live || (state.underway() && !member.knownNotBegun())
                    ? setback(Code.NODE_LOST, "The node was deleted from the cluster after it had begun to change.")
                    : null;
        } else if (live && member.deferredAs(Deferral.NOT_READY)) {
            return setback(Code.NODE_LOST, "The node stopped being ready after it took the settings.");
        } else if (live
                && state == NodeState.APPLIED
                && verdict != null
                && verdict.failed()
                && !member.assignment().verdictFailedBefore()
                && !member.deferredAs(Deferral.DRIVER_RELOADING)) {
            return setback(
                    Code.VERDICT_FAILED, "The node's verdict failed after it took the settings. " + verdict.cause());
        }
        return null;
    }

    private Setback setback(Code code, String message) {
        return new Setback(spec().retry(), code.word(), message);
    }

    /** Why a node at the stage {@code FAILED} is there. */
    PolicyStatus.Failure failure(Member member) {
        Setback setback = newSetback(member);
        return setback == null
                ? new PolicyStatus.Failure(
                        member.name(),
                        member.enrolled().reason(),
                        member.enrolled().message())
                : new PolicyStatus.Failure(member.name(), setback.reason(), setback.message());
    }

    /** Whether the node may have settings from this policy that never completed: these, or some that these replaced. */
    boolean mayHaveUnfinishedSettings(Member member) {
        NodeTransport object = member.object();
        NodeAssignment assignment = object == null ? null : object.spec();
        if (object == null
                || assignment == null
                || member.node() == null
                || !(assigned(member) || unfinished(assignment))) {
            return false;
        }
        NodeState state = object.state();
        if (state == NodeState.REVERTED || state == NodeState.OVERRIDDEN) {
            return false;
        }
        // A node that refused its assignment still has what it had before.
        return state != NodeState.FAILED
                || object.misapplied()
                || assignment.revert()
                || assignment.replacesUnfinished()
                || assignment.settingsDigest().equals(object.report().settingsDigest());
    }

    private boolean unfinished(NodeAssignment assignment) {
        return assignment.policy().equals(name()) && assignment.policyGeneration() > history.completedGeneration();
    }

    NodeAssignment assignment(Member member, int wave) {
        NodeTransport object = member.enrolled();
        NodeAssignment last = object.spec();
        boolean replacesUnfinished = last != null && unfinished(last) && mayHaveUnfinishedSettings(member);
        return new NodeAssignment(
                name(),
                policy.settings(),
                digest,
                features,
                spec().verify(),
                spec().witness(),
                spec().soakSeconds(),
                wave,
                spec().retry(),
                false,
                policy.generation(),
                history.completedGeneration(),
                replacesUnfinished,
                (last != null && replacesUnfinished)
                        ? last.verdictFailedBefore()
                        : member.report().verdictFailed());
    }
}
