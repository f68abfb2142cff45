package dev.belfry.runs.probe;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Where;
import dev.belfry.model.effective.Combination;
import dev.belfry.model.effective.SetupPath;
import dev.belfry.model.machine.Latency;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.verdict.Coverage;
import dev.belfry.model.verdict.ProbeEvidence;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the agent did for one {@link ProbeRequest}. Also published as an event.
 *
 * @param mmioMode the mode that the queue really had, or the one asked for if no queue was made
 * @param reason why it did not pass
 */
public record Probe(
        Outcome outcome,
        @Nullable String reason,
        boolean simulated,
        String device,
        @Nullable Integer port,
        Transport transport,
        SetupPath path,
        MmioMode mmioMode,
        BfCopyMode bfCopyMode,
        boolean relaxedOrdering,
        Coverage coverage,
        long posted,
        long completed,
        long doorbells,
        long blueflamePosts,
        long errors,
        long bytesChecked,
        @Nullable Covered covered,
        long durationNs,
        @Nullable Double postCostNs,
        @Nullable Double messagesPerSecond,
        @Nullable Latency latency,
        List<Finding> findings)
        implements DeviceResult {
    /** @param memlockLimited whether the limit on locked memory kept its messages smaller than its coverage asks */
    public record Covered(long largestBytes, boolean memlockLimited) {}

    public Probe {
        // The first release's probes, which the history still holds, name no path.
        path = requireNonNullElse(path, transport == Transport.GGA_MLX5 ? SetupPath.DEVX : SetupPath.VERBS);
        Where where = Where.NODE.onTransport(transport.word()).onDevice(device);
        findings = findings.stream().map(finding -> finding.at(where)).toList();
    }

    /** A probe that was never begun. */
    static Probe notRun(ProbeRequest request, String reason, boolean simulated) {
        return new Probe(
                Outcome.INCONCLUSIVE,
                reason,
                simulated,
                request.device(),
                request.port(),
                request.transport(),
                request.path(),
                request.mmioMode(),
                request.bfCopyMode(),
                request.relaxedOrdering(),
                request.coverage(),
                0,
                0,
                0,
                0,
                0,
                0,
                null,
                0,
                null,
                null,
                null,
                List.of());
    }

    public boolean passed() {
        return outcome == Outcome.PASSED;
    }

    /** {@code basis} is the digest of the {@link Basis} on which it ran. */
    public ProbeEvidence asEvidence(Combination combination, String basis, Instant at, long uptimeMs) {
        return new ProbeEvidence(combination, outcome, reason, coverage, posted, findings, at, uptimeMs, basis);
    }
}
