package dev.belfry.canary;

import dev.belfry.agent.Outcome;
import dev.belfry.findings.Finding;
import dev.belfry.probe.Coverage;
import dev.belfry.probe.Probe;
import dev.belfry.settings.BfCopyMode;
import dev.belfry.settings.MmioMode;
import dev.belfry.settings.Transport;
import java.util.List;

final class Probes {
    private Probes() {}

    static Probe of(Outcome outcome, MmioMode mode, Coverage coverage, long posted) {
        List<Finding> findings = outcome == Outcome.FAILED
                ? List.of(Finding.error("doorbell_lost", "No completion came.\noutcome=passed", "Use db."))
                : List.of();
        return new Probe(
                outcome,
                null,
                false,
                "mlx5_0",
                1,
                Transport.RC_MLX5,
                mode,
                BfCopyMode.GENERIC,
                coverage,
                posted,
                posted,
                posted,
                0,
                0,
                0,
                0,
                null,
                null,
                null,
                findings);
    }
}
