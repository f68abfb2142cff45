package dev.belfry.node.ucx;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.verdict.UcxEndpoint;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one run of the trial job did.
 *
 * @param step the one that did not pass
 * @param rejectedKey the key whose value stopped it, without the prefix, where UCX or the job could tell
 */
public record JobReport(
        Outcome outcome,
        @Nullable String reason,
        @Nullable String step,
        @Nullable String rejectedKey,
        @Nullable Loaded ucx,
        List<UcxEndpoint.Lane> lanes,
        List<Traffic> traffic,
        List<Finding> findings) {

    /** {@code confFiles} are the ucx.conf files that it opened, with links followed. */
    public record Loaded(
            @Nullable String version,
            @Nullable String library,
            @Nullable List<String> confFiles) {}

    /** {@code device} has its port, as in {@code mlx5_0:1}. A rail that UCX skips has no transport. */
    public record Traffic(
            @Nullable String transport,
            String device,
            Outcome outcome,
            @Nullable String reason,
            int messages) {}

    public JobReport {
        lanes = requireNonNullElse(lanes, List.of());
        traffic = requireNonNullElse(traffic, List.of());
        findings = requireNonNullElse(findings, List.of());
    }

    public boolean passed() {
        return outcome == Outcome.PASSED;
    }

    public boolean found(Code... codes) {
        return findings.stream().anyMatch(finding -> finding.is(codes));
    }

    /** Whether its UCX opened that ucx.conf. */
    public boolean read(Path file) {
        return ucx != null
                && Stream.ofNullable(ucx.confFiles())
                        .flatMap(List::stream)
                        .anyMatch(read -> ConfFiles.same(Path.of(read), file));
    }
}
