package dev.belfry.fleet.resources;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One node's object, named after it. The controller writes the spec and annotations, and the node the status. */
@Group("belfry.dev")
@Version("v1alpha1")
public final class NodeTransport extends ClusterResource<NodeAssignment, NodeTransport.Report> {
    /** The annotation that names the policies that select this node, when there are several. */
    public static final String CONFLICT = "belfry.dev/conflict";

    /** These two hold a {@link Deferral}. */
    public static final String DEFERRED = "belfry.dev/deferred";

    public static final String DEFERRED_MESSAGE = "belfry.dev/deferred-message";

    /** On a witness, the {@link PeerOffer} of the node that it should answer. */
    public static final String WITNESS_REQUEST = "belfry.dev/witness-request";

    /** On a changing node, its witness's {@link PeerOffer}. */
    public static final String WITNESS_REPLY = "belfry.dev/witness-reply";

    /**
     * The status.
     *
     * @param reason the code of the finding that explains {@code state}, or empty
     * @param resolved by transport, every mode that the settings can come to on this node
     * @param witnessing its answer to the last request to be a witness
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Report(
            long observedGeneration,
            NodeState state,
            String reason,
            String message,
            @Nullable Long revision,
            @Nullable String settingsDigest,
            @Nullable NodeCapabilities capabilities,
            List<String> features,
            @Nullable NodeVerdict verdict,
            Map<String, Modes> resolved,
            @Nullable WitnessProof witness,
            @Nullable PeerOffer witnessing,
            List<Finding> findings,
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
            return with(next, code, text, ready);
        }

        /** What the controller says for a node that has not answered its spec, whose generation it keeps to. */
        public Report unanswered(NodeState asked, Instant now) {
            var since = new Condition.Since(conditions, observedGeneration, now);
            return with(
                    asked, "", "", since.of("Ready", false, "NoAnswer", "The node has not answered its latest spec."));
        }

        private Report with(NodeState next, String code, String text, Condition ready) {
            return new Report(
                    ready.observedGeneration(),
                    next,
                    code,
                    text,
                    revision,
                    settingsDigest,
                    capabilities,
                    features,
                    verdict,
                    resolved,
                    witness,
                    witnessing,
                    findings,
                    List.of(ready));
        }

        public boolean verdictFailed() {
            return verdict != null && verdict.failed();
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

    /** Empty if it is absent. */
    public String annotation(String key) {
        return getMetadata().getAnnotations().getOrDefault(key, "");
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

    /** Whether the node calls the settings live, but has others. An earlier release drops what it does not know. */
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
        return !answered() ? NodeState.APPLYING : misapplied() ? NodeState.FAILED : report().state();
    }

    /** The code of the finding that explains {@link #state}, or empty. */
    public String reason() {
        return !answered() ? "" : misapplied() ? Code.UNSUPPORTED_FEATURE.word() : report().reason();
    }

    public String message() {
        if (misapplied()) {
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
