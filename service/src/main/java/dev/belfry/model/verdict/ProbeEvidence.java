package dev.belfry.model.verdict;

import dev.belfry.common.findings.Finding;
import dev.belfry.model.effective.Combination;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.machine.Rail;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a probe of one combination showed.
 *
 * @param at when the combination was last probed, which for a standing fault can be later than the probe that found it
 * @param uptimeMs the same moment on the boot's clock, which nobody can set
 * @param node the digest of its {@link Basis}
 */
public record ProbeEvidence(
        Combination combination,
        Outcome outcome,
        @Nullable String reason,
        Coverage coverage,
        long posted,
        List<Finding> findings,
        Instant at,
        long uptimeMs,
        String node) {

    public boolean fault() {
        return outcome == Outcome.FAILED;
    }

    Rail rail() {
        return combination.rail();
    }

    /** What is known once {@code next} has probed the same combination. A fault stands until it is disproved. */
    ProbeEvidence followedBy(ProbeEvidence next) {
        if (next.uptimeMs < uptimeMs) {
            return this;
        }
        return fault() && !next.disproves(this)
                ? new ProbeEvidence(
                        combination, outcome, reason, coverage, posted, findings, next.at, next.uptimeMs, node)
                : next;
    }

    /**
     * Whether this probe clears the fault. It must have passed and be at least as thorough, since a lighter probe can
     * miss the fault.
     */
    private boolean disproves(ProbeEvidence fault) {
        return outcome == Outcome.PASSED && coverage.compareTo(fault.coverage) >= 0 && posted >= fault.posted;
    }
}
