package dev.belfry.runs.peer;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.model.machine.Outcome;
import dev.belfry.runs.Run;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Whether candidate settings are to blame for a failed peer run. They are only if something that works under the
 * settings in force fails under them. A storage port on another fabric, or a dead cable, fails under both.
 *
 * @param outcome {@code failed} if they are to blame, or if the run under the settings in force tried nothing;
 *     otherwise {@code passed} if the trial job passed under them, and {@code skipped} if it did not
 * @param findings those of the candidate's run, with errors as warnings unless the outcome is {@code failed}
 */
public record Regression(Outcome outcome, boolean simulated, List<Finding> findings) {
    /** Compares two runs of this node, both of which must have ended. */
    public static Regression of(Run candidate, Run inForce) {
        Set<List<Object>> worked = ends(inForce, Outcome.PASSED);
        Set<String> broken = PeerResult.pairs(List.of(candidate))
                .filter(pair -> pair.outcome() == Outcome.FAILED && worked.contains(ourEnd(pair)))
                .map(PeerPair::device)
                .collect(Collectors.toSet());
        boolean unknown = worked.isEmpty() && ends(inForce, Outcome.FAILED).isEmpty();
        if (unknown || !broken.isEmpty() || (job(candidate) == Outcome.FAILED && job(inForce) != Outcome.FAILED)) {
            // The first error is the one that is quoted, so those of the rails that the settings broke go first.
            List<Finding> findings = candidate.findings().stream()
                    .sorted(Comparator.comparing(
                            finding -> !broken.contains(finding.where().device())))
                    .toList();
            return new Regression(Outcome.FAILED, candidate.simulated(), findings);
        }
        return new Regression(
                job(candidate) == Outcome.PASSED ? Outcome.PASSED : Outcome.SKIPPED,
                candidate.simulated(),
                candidate.findings().stream().map(Regression::asOld).toList());
    }

    private static Set<List<Object>> ends(Run run, Outcome outcome) {
        return PeerResult.pairs(List.of(run))
                .filter(pair -> pair.outcome() == outcome)
                .map(Regression::ourEnd)
                .collect(Collectors.toSet());
    }

    /**
     * Identifies a pair by this node's end alone, since the settings can change which of the peer's rails it is paired
     * with.
     */
    private static List<Object> ourEnd(PeerPair pair) {
        return List.of(pair.device(), pair.port(), pair.transport());
    }

    private static Outcome job(Run run) {
        return PeerResult.job(List.of(run)).map(PeerJob::outcome).orElse(Outcome.INCONCLUSIVE);
    }

    private static Finding asOld(Finding finding) {
        return finding.severity() != Severity.ERROR
                ? finding
                : new Finding(
                        finding.code(),
                        Severity.WARNING,
                        finding.message() + " That does not work under the settings in force either.",
                        finding.fix(),
                        finding.where());
    }
}
