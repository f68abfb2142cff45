package dev.belfry.model.verdict;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.model.links.RailLinks;
import dev.belfry.model.machine.Outcome;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.LongStream;

/**
 * The rule of the verdict. {@code passed} is earned by four conditions, and {@link Gaps} says what each lacks.
 *
 * @param jobs the trial jobs that counted
 * @param faults what has been proved to be wrong
 * @param aboutNode why an apply would now refuse the settings, and how the node has changed since they were proved
 * @param findings all of them, errors first
 */
public record Assessment(
        Verdict.Outcome outcome,
        List<Missing> missing,
        Tally doorbells,
        List<JobEvidence> jobs,
        List<Finding> faults,
        Drift drift,
        List<Finding> aboutNode,
        List<Finding> findings) {

    /** Applies the rule to a snapshot, which must have a reading of the node. */
    public static Assessment of(Snapshot now) {
        Tally doorbells = Tally.of(now);
        Drift drift = Drift.of(now);
        List<Finding> invalid = NodeFindings.invalid(now);
        List<Finding> unread = NodeFindings.unread(now, drift);
        List<JobEvidence> jobs =
                now.builds().stream().flatMap(build -> now.job(build).stream()).toList();
        List<Finding> fromJobs = now.ofEveryBuild(
                build -> now.job(build).map(JobEvidence::findings).orElse(List.of()));
        List<RailLinks> links = RailUse.links(now);
        List<Finding> deadPorts = NodeFindings.deadPorts(now, doorbells, links);

        List<Missing> missing = join(
                Gaps.outOfDate(now, drift),
                doorbells.missing(),
                Gaps.railsLeftAlone(now),
                Gaps.buildsWithNoJob(now),
                Gaps.reasons(Missing.Cause.NOT_READ, unread),
                Gaps.reasons(Missing.Cause.INVALID, invalid));
        boolean failed = doorbells.probeFailed()
                || !doorbells.lost().isEmpty()
                || !deadPorts.isEmpty()
                || jobs.stream().anyMatch(JobEvidence::fault);

        Verdict.Outcome outcome;
        if (failed) {
            outcome = Verdict.Outcome.FAILED;
        } else if (RailUse.unused(now)) {
            outcome = Verdict.Outcome.SKIPPED;
        } else {
            outcome = missing.isEmpty() ? Verdict.Outcome.PASSED : Verdict.Outcome.INCONCLUSIVE;
        }

        // A card's fault comes before the job's, which it usually explains.
        List<Finding> proved = join(doorbells.findings(), deadPorts, fromJobs);
        List<Finding> aboutNode = join(invalid, NodeFindings.changes(now, doorbells));
        return new Assessment(
                outcome,
                outcome == Verdict.Outcome.SKIPPED ? List.of() : missing,
                doorbells,
                jobs,
                proved.stream()
                        .filter(finding -> failed && finding.severity() == Severity.ERROR)
                        .toList(),
                drift,
                aboutNode,
                join(
                                proved,
                                drift.findings(),
                                invalid,
                                unread,
                                NodeFindings.unanswered(now),
                                NodeFindings.warnings(now, links))
                        .stream()
                        .sorted(Comparator.comparing(Finding::severity))
                        .toList());
    }

    @SafeVarargs
    static <T> List<T> join(List<T>... lists) {
        Set<T> all = new LinkedHashSet<>();
        for (List<T> list : lists) {
            all.addAll(list);
        }
        return List.copyOf(all);
    }

    /** Whether a probe has passed for the revision, when it was applied or since. */
    public boolean verifies(Published published) {
        Instant applied = published.appliedAt();
        return published.verified()
                || (applied != null
                        && doorbells.used().stream()
                                .anyMatch(probe -> probe.outcome() == Outcome.PASSED
                                        && probe.at().isAfter(applied)));
    }

    /** When the oldest evidence that counted was made, on the boot's clock. */
    public OptionalLong oldestUptimeMs() {
        return LongStream.concat(
                        doorbells.used().stream().mapToLong(ProbeEvidence::uptimeMs),
                        jobs.stream().mapToLong(JobEvidence::uptimeMs))
                .min();
    }
}
