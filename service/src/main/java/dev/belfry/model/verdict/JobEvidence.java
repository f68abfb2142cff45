package dev.belfry.model.verdict;

import dev.belfry.common.findings.Finding;
import dev.belfry.model.machine.Outcome;
import java.time.Instant;
import java.util.List;

/**
 * What a trial job showed.
 *
 * @param build the {@link Build#name} of the UCX that it ran with
 * @param basis the digest of its {@link Basis}
 * @param uptimeMs when it ended, on the boot's clock
 */
public record JobEvidence(
        String build,
        String basis,
        UcxEndpoint endpoint,
        List<UcxTrafficResult> traffic,
        List<Finding> findings,
        Instant at,
        long uptimeMs) {

    public boolean passed() {
        return endpoint.outcome() == Outcome.PASSED;
    }

    public boolean fault() {
        return endpoint.outcome() == Outcome.FAILED;
    }

    /** Whether it failed and no line is to blame, so that the node may fail under any settings. */
    boolean blamesTheNode() {
        return fault() && findings.stream().allMatch(finding -> finding.where().key() == null);
    }
}
