package dev.belfry.fleet.resources;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One node's object, named after it. The controller writes the spec and annotations, and the node the status. */
@Group("belfry.dev")
@Version("v1alpha1")
@ShortNames("nt")
@Categories("belfry")
@JsonClassDescription("One node's part in a rollout. The controller writes the spec, and the node the status.")
public final class NodeTransport extends ClusterResource<NodeAssignment, NodeTransport.Report> {
    /** The annotation that names the policies that select this node, when there are several. */
    public static final String CONFLICT = "belfry.dev/conflict";

    /** This annotation and the next hold the reason and the message of a {@link Deferral}. */
    public static final String DEFERRED = "belfry.dev/deferred";

    public static final String DEFERRED_MESSAGE = "belfry.dev/deferred-message";

    /** The UID of the Node that this object was made for. A cloud's auto-repair may give a new Node the same name. */
    public static final String NODE_UID = "belfry.dev/node-uid";

    /** Holds a {@link Setback}, until the next assignment. */
    public static final String SETBACK = "belfry.dev/setback";

    /** On a witness, the {@link PeerOffer} of the node that it should answer. */
    public static final String WITNESS_REQUEST = "belfry.dev/witness-request";

    /** On a changing node, its witness's {@link PeerOffer}. */
    public static final String WITNESS_REPLY = "belfry.dev/witness-reply";

    /** The status. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Report(
            long observedGeneration,
            NodeState state,

            @JsonPropertyDescription("The code of the finding that explains the state, or empty.")
            String reason,

            String message,
            @Nullable Long revision,

            @JsonPropertyDescription("Of the settings that are live on the node.") @Nullable
            String settingsDigest,

            @Nullable NodeCapabilities capabilities,

            @JsonPropertyDescription("What the node's release can do.")
            List<String> features,

            @JsonPropertyDescription("Whether a job that starts now will run, as belfry status gives it.") @Nullable
            NodeVerdict verdict,

            @JsonPropertyDescription("By transport, every mode that the live settings can come to on this node.")
            Map<String, Modes> resolved,

            @JsonPropertyDescription("The proof of the spec's settings against another node.") @Nullable
            WitnessProof witness,

            @JsonPropertyDescription("The node's answer to the last request to be a witness.") @Nullable
            PeerOffer witnessing,

            @JsonPropertyDescription("Those of the last apply and those that stand, errors first.") @Size(max = 10)
            List<Finding> findings,

            @JsonPropertyDescription(
                    "Ready, which is false while the node changes, when it or its verdict has failed, and when its pod is away.")
            List<Condition> conditions) {

        public static final Report NONE = new Report(
                0,
                NodeState.UNMANAGED,
                "",
                "",
                null,
                null,
                null,
                List.of(),
                null,
                Map.of(),
                null,
                null,
                List.of(),
                List.of());

        public Report {
            state = requireNonNullElse(state, NodeState.UNMANAGED);
            reason = requireNonNullElse(reason, "");
            message = requireNonNullElse(message, "");
            features = requireNonNullElse(features, List.of());
            resolved = requireNonNullElse(resolved, Map.of());
            findings = requireNonNullElse(findings, List.of());
            conditions = requireNonNullElse(conditions, List.of());
        }

        /** The same facts about the node, in another state. */
        public Report with(NodeState next, String code, String text, Condition.Since since) {
            boolean settled = !next.failure() && !next.underway();
            Condition ready = settled && verdict != null && verdict.failed()
                    ? since.of("Ready", false, "VerdictFailed", verdict.cause())
                    : since.of("Ready", settled, next.word(), text);
            return with(next, code, text, verdict, ready);
        }

        /**
         * The status that the controller writes for a node that has not answered its spec. The observed generation
         * stays the node's own.
         */
        public Report unanswered(NodeState asked, Instant now) {
            var since = new Condition.Since(conditions, observedGeneration, now);
            return with(
                    asked,
                    "",
                    "",
                    verdict,
                    since.of("Ready", false, "NoAnswer", "The node has not answered its latest spec."));
        }

        /**
         * The status that the controller writes for a node that has no ready pod. A failed verdict stands, and any
         * other becomes unknown.
         */
        public Report expired(Deferral absence, Instant now) {
            if (verdict == null || verdict.failed()) {
                return this;
            }
            var since = new Condition.Since(conditions, observedGeneration, now);
            return with(
                    state,
                    reason,
                    message,
                    NodeVerdict.unknown(absence.message()),
                    since.of("Ready", false, absence.reason(), absence.message()));
        }

        private Report with(NodeState next, String code, String text, @Nullable NodeVerdict judged, Condition ready) {
            return new Report(
                    ready.observedGeneration(),
                    next,
                    code,
                    text,
                    revision,
                    settingsDigest,
                    capabilities,
                    features,
                    judged,
                    resolved,
                    witness,
                    witnessing,
                    findings,
                    List.of(ready));
        }

        public boolean verdictFailed() {
            return verdict != null && verdict.failed();
        }

        public boolean verdictPassed() {
            return verdict != null && verdict.hasPassed();
        }

        public boolean simulated() {
            return capabilities != null && capabilities.simulated();
        }
    }

    public record Modes(List<String> mmioMode, List<String> bfCopyMode) {}

    /** Null under no policy, where the stored spec is empty. */
    public @Nullable NodeAssignment spec() {
        return spec == null || spec.policy() == null ? null : spec;
    }

    /** The annotation's value, or an empty string if it is absent. */
    public String annotation(String key) {
        return getMetadata().getAnnotations().getOrDefault(key, "");
    }

    /** Whether this object was made for the Node with this UID. An object that records no UID matches any Node. */
    public boolean belongsTo(String nodeUid) {
        return annotation(NODE_UID).isEmpty() || annotation(NODE_UID).equals(nodeUid);
    }

    public boolean deferredAs(String reason) {
        return annotation(DEFERRED).equals(reason);
    }

    public @Nullable Setback setback() {
        return Setback.read(annotation(SETBACK));
    }

    public String conflict() {
        return annotation(CONFLICT);
    }

    public @Nullable PeerOffer witnessRequest() {
        return PeerOffer.read(annotation(WITNESS_REQUEST));
    }

    public @Nullable PeerOffer witnessReply() {
        return PeerOffer.read(annotation(WITNESS_REPLY));
    }

    public Report report() {
        return requireNonNullElse(status, Report.NONE);
    }

    /** Whether the status is about the present spec. */
    public boolean answered() {
        return report().observedGeneration() == generation();
    }

    /**
     * Whether the node reports the assigned settings as live, but with another digest. That happens during an upgrade
     * of the DaemonSet, when an older pod drops the settings that it does not know.
     */
    public boolean misapplied() {
        NodeAssignment assignment = spec();
        Report report = report();
        return assignment != null
                && answered()
                && (report.state() == NodeState.SOAKING || report.state() == NodeState.APPLIED)
                && !assignment.settingsDigest().equals(report.settingsDigest());
    }

    public NodeState state() {
        if (spec() == null) {
            return NodeState.UNMANAGED;
        }
        if (setback() != null || misapplied()) {
            return NodeState.FAILED;
        }
        return answered() ? report().state() : NodeState.APPLYING;
    }

    /** The code of the finding that explains {@link #state}, or empty. */
    public String reason() {
        Setback setback = setback();
        if (setback != null) {
            return setback.reason();
        }
        return !answered() ? "" : misapplied() ? Code.UNSUPPORTED_FEATURE.word() : report().reason();
    }

    public String message() {
        Setback setback = setback();
        if (setback != null) {
            return setback.message();
        } else if (misapplied()) {
            return "The node applied settings with the digest " + report().settingsDigest() + ", not "
                    + spec.settingsDigest()
                    + ". Upgrade its pod and apply the chart's CRDs, then change the policy's retry.";
        }
        return answered() ? report().message() : "";
    }

    public Condition.Since since(Instant now) {
        return new Condition.Since(report().conditions(), generation(), now);
    }
}
