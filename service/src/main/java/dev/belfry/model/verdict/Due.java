package dev.belfry.model.verdict;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Where;
import dev.belfry.model.effective.Combination;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.machine.Rail;
import dev.belfry.model.ucxconf.Assignment;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The probes and trial jobs that would improve a node's evidence.
 *
 * @param probes with the one that was probed longest ago first, so that rounds which are cut short still reach them all
 */
public record Due(List<Combination> probes, List<Build> jobs) {
    /** How much to try. Each scope includes those declared before it. */
    public enum Scope {
        /** What has not been tried on the node and the files as they are, or has been put in doubt since. */
        UNTRIED,
        /** What was tried and did not pass. */
        UNPASSED,
        EVERYTHING;

        private boolean takesIn(Scope needed, boolean old) {
            return compareTo(needed) >= 0 && (old || needed != EVERYTHING);
        }
    }

    public static Due of(Snapshot now, Scope scope) {
        return of(now, scope, Long.MAX_VALUE);
    }

    /**
     * What is due in this scope. Evidence that has passed is due only if it is older than {@code renewedSinceMs} on the
     * boot's clock.
     */
    public static Due of(Snapshot now, Scope scope, long renewedSinceMs) {
        if (now.reading() == null) {
            return new Due(List.of(), List.of());
        }
        Tally doorbells = Tally.of(now);
        Map<Combination, ProbeEvidence> used =
                doorbells.used().stream().collect(Collectors.toMap(ProbeEvidence::combination, probe -> probe));
        // Faults in modes that are not in force. They do not fail the verdict, but they suggest that the card has
        // broken since it passed in the modes that are.
        List<ProbeEvidence> otherFaults = now.evidence().probes().values().stream()
                .filter(probe -> probe.fault() && !doorbells.ways().contains(probe.combination()))
                .toList();
        Set<Rail> active = Set.copyOf(now.node().activeRails());
        Function<Combination, Long> uptimeMs = way ->
                Optional.ofNullable(used.get(way)).map(ProbeEvidence::uptimeMs).orElse(0L);
        List<Combination> probes = doorbells.ways().stream()
                .filter(way -> active.contains(way.rail()))
                .filter(way ->
                        scope.takesIn(need(used.get(way), otherFaults, now), uptimeMs.apply(way) < renewedSinceMs))
                .sorted(Comparator.comparing(uptimeMs))
                .toList();
        // A job would only hang on a card that has failed its probe.
        List<Build> jobs = now.builds().stream()
                .filter(build -> build.unusable() == null && !doorbells.probeFailed())
                .filter(build -> {
                    Optional<JobEvidence> job = now.job(build);
                    return scope.takesIn(
                            need(job.orElse(null), build),
                            job.map(JobEvidence::uptimeMs).orElse(0L) < renewedSinceMs);
                })
                .toList();
        return new Due(probes, jobs);
    }

    private static Scope need(@Nullable ProbeEvidence probe, List<ProbeEvidence> otherFaults, Snapshot now) {
        if (probe == null) {
            return Scope.UNTRIED;
        } else if (probe.outcome() != Outcome.PASSED) {
            return Scope.UNPASSED;
        }
        boolean doubted = otherFaults.stream()
                        .anyMatch(fault -> fault.rail().equals(probe.rail()) && fault.uptimeMs() > probe.uptimeMs())
                || now.evidence().jobs().values().stream()
                        .anyMatch(job -> job.blamesTheNode() && job.uptimeMs() > probe.uptimeMs());
        return doubted ? Scope.UNTRIED : Scope.EVERYTHING;
    }

    private static Scope need(@Nullable JobEvidence job, Build build) {
        if (job == null || namesALineThatMoved(job, build)) {
            return Scope.UNTRIED;
        }
        return job.passed() ? Scope.EVERYTHING : Scope.UNPASSED;
    }

    private static boolean namesALineThatMoved(JobEvidence job, Build build) {
        List<Where> places =
                build.config().assignments().stream().map(Assignment::where).toList();
        return job.fault()
                && job.findings().stream()
                        .map(Finding::where)
                        .anyMatch(where -> where.line() != null && !places.contains(where));
    }
}
