package dev.belfry.fleet.node;

import static java.util.Objects.requireNonNull;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.LowerCaseEnum;
import dev.belfry.common.text.Text;
import dev.belfry.fleet.resources.Features;
import dev.belfry.fleet.resources.NodeAssignment;
import dev.belfry.fleet.resources.NodeState;
import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.fleet.resources.Setback;
import dev.belfry.fleet.resources.WitnessProof;
import dev.belfry.model.settings.Settings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The assignment that this node last received, and what came of it. It is kept in the state directory.
 *
 * @param uid with {@code generation}, the version of the NodeTransport that carried it
 * @param before the settings that a revert goes back to: those that the node had before any unfinished rollout
 * @param proof the proof against a witness, or null if the node has not begun one
 * @param findings errors first
 */
record Progress(
        String uid,
        long generation,
        NodeAssignment assignment,
        Settings before,
        NodeState state,
        @Nullable WitnessProof proof,
        List<Finding> findings) {

    /** The start of an assignment, on a node that has {@code current} settings. */
    static Progress begin(
            NodeTransport object, NodeAssignment assignment, @Nullable Progress earlier, Settings current) {
        boolean unfinished = earlier != null
                && earlier.assignment.policy().equals(assignment.policy())
                && (earlier.assignment.policyGeneration() > assignment.completedGeneration()
                        || earlier.assignment.settingsDigest().equals(assignment.settingsDigest()));
        Settings before = unfinished ? requireNonNull(earlier).before : current;
        Setback setback = object.setback();
        List<Finding> refusal = setback == null ? refusalIfNotUnderstood(assignment) : List.of(alreadyFailed(setback));
        return new Progress(
                object.uid(),
                object.generation(),
                assignment,
                before,
                refusal.isEmpty() ? NodeState.APPLYING : NodeState.FAILED,
                null,
                refusal);
    }

    /**
     * A node that replaces a failed one under its name finds that node's assignment. It must not begin that, since the
     * rollout may have stopped, and counts no such node against its budget.
     */
    private static Finding alreadyFailed(Setback setback) {
        return Finding.error(
                LowerCaseEnum.find(Code.class, setback.reason()).orElse(Code.NODE_LOST),
                "These settings have already failed on a node of this name. " + Text.printable(setback.message()),
                "Change the policy's settings, or its retry.");
    }

    /** A refusal if this node has not understood all of the assignment. A revert needs none of its settings. */
    private static List<Finding> refusalIfNotUnderstood(NodeAssignment assignment) {
        List<String> missing = Features.missing(assignment.requires(), Features.ALL);
        String understood = assignment.settings().digest();
        if (!missing.isEmpty()) {
            return List.of(Finding.error(
                    Code.UNSUPPORTED_FEATURE,
                    "The policy needs " + Text.quote(String.join(", ", missing)) + ", which this node's release lacks.",
                    "Upgrade this node's pod, then change the policy's retry."));
        } else if (!assignment.revert() && !understood.equals(assignment.settingsDigest())) {
            return List.of(Finding.error(
                    Code.UNSUPPORTED_FEATURE,
                    "Part of the settings was lost on the way: their digest is " + understood + " here, and "
                            + Text.printable(assignment.settingsDigest()) + " at the controller.",
                    "Apply the chart's CRDs and upgrade this node's pod, then change the policy's retry."));
        }
        return List.of();
    }

    boolean isFor(NodeTransport object) {
        return uid.equals(object.uid()) && generation == object.generation();
    }

    Settings target() {
        return assignment.revert() ? before : assignment.settings();
    }

    /** Whether a proof against a witness is still owed. Settings that the node already had need none. */
    boolean needsWitness() {
        return state == NodeState.APPLYING
                && assignment.witness()
                && !before.equals(target())
                && (proof == null || proof.offer() != null);
    }

    /** The state once the new settings are live. Settings that the node already had need no soak. */
    NodeState onceLive() {

        return assignment.soakSeconds() > 0 && !before.equals(target()) ? NodeState.SOAKING : NodeState.APPLIED;
    }

    /** The state to report. Only a forced rollback gets past the hold, so other settings mean that there was one. */
    NodeState stateWith(Settings current) {
        boolean live = state == NodeState.SOAKING || state == NodeState.APPLIED || state == NodeState.REVERTED;
        return live && !current.equals(target()) ? NodeState.OVERRIDDEN : state;
    }

    Progress to(NodeState next, List<Finding> found) {
        // The offer is dropped when the attempt ends, or the controller would keep a witness reserved for it.
        WitnessProof kept =
                proof == null || next.underway() ? proof : new WitnessProof(null, proof.reached(), proof.unreached());
        return new Progress(uid, generation, assignment, before, next, kept, found);
    }

    Progress with(WitnessProof next) {
        return new Progress(uid, generation, assignment, before, state, next, findings);
    }
}
