package dev.belfry.apply;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.Json;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.verdict.Assessment;
import dev.belfry.model.verdict.Missing;
import dev.belfry.model.verdict.Tally;
import dev.belfry.model.verdict.UcxEndpoint;
import dev.belfry.model.verdict.UcxTrafficResult;
import dev.belfry.node.ucx.ReadBack;
import dev.belfry.runs.probe.Probe;
import dev.belfry.store.revisions.Revision;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The evidence for a revision, as the history stores it.
 *
 * @param ucxEndpoint null, like {@code extent}, in the proofs of the first release
 * @param node the node as it was; null if its agent had never answered
 */
public record Proof(
        List<Probe> probes,
        Map<Transport, ReadBack.Reading> readBack,
        Map<String, ReadBack.Reading> keyReadBack,
        List<UcxTrafficResult> ucxTraffic,
        @Nullable UcxEndpoint ucxEndpoint,
        List<OtherBuild> otherBuilds,
        @Nullable Extent extent,
        List<Finding> findings,
        @Nullable Node node) {
    /** How many of the combinations that jobs can get have passed, and all that the proof lacks. */
    public record Extent(int required, int passed, List<Missing> missing) {
        static Extent of(Assessment assessment) {
            Tally doorbells = assessment.doorbells();
            return new Extent(doorbells.required(), doorbells.passed(), assessment.missing());
        }
    }

    public Proof {
        keyReadBack = requireNonNullElse(keyReadBack, Map.of());
        otherBuilds = requireNonNullElse(otherBuilds, List.of());
    }

    static Proof of(
            List<Probe> probes, UcxBuilds.Answers ucx, @Nullable Extent extent, List<Finding> findings, Node node) {
        return new Proof(
                probes,
                ucx.readBack().transports(),
                ucx.readBack().keys(),
                ucx.traffic(),
                ucx.endpoint(),
                ucx.others(),
                extent,
                findings,
                node);
    }

    static Proof none(List<Finding> findings, @Nullable Node node) {
        return new Proof(
                List.of(),
                Map.of(),
                Map.of(),
                List.of(),
                UcxEndpoint.skipped(Verifier.NO_PROBE),
                List.of(),
                null,
                List.copyOf(findings),
                node);
    }

    public static Optional<Proof> of(Revision revision) {
        return Optional.ofNullable(revision.proof()).map(tree -> Json.MAPPER.treeToValue(tree, Proof.class));
    }

    Proof with(Finding more) {
        return new Proof(
                probes,
                readBack,
                keyReadBack,
                ucxTraffic,
                ucxEndpoint,
                otherBuilds,
                extent,
                Stream.concat(findings.stream(), Stream.of(more)).toList(),
                node);
    }

    /**
     * Whether a probe passed, or the trial job passed over RDMA. The job is enough because settings that leave jobs
     * only the verbs transports have nothing to probe.
     */
    boolean verified() {
        return probes.stream().anyMatch(Probe::passed)
                || (ucxEndpoint != null
                        && ucxEndpoint.outcome() == Outcome.PASSED
                        && ucxEndpoint.lanes().stream().anyMatch(UcxEndpoint.Lane::rdma));
    }
}
