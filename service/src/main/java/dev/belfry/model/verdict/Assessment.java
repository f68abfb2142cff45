package dev.belfry.model.verdict;

import static java.util.Objects.requireNonNull;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.text.Text;
import dev.belfry.model.effective.MemmoveDefect;
import dev.belfry.model.links.RailLinks;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Outcome;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.LongStream;

/**
 * The rule of the verdict. {@code passed} is earned by four conditions, each of which gives the evidence that it lacks.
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

    /** Call it only with a snapshot that has a reading of the node. */
    public static Assessment of(Snapshot now) {
        Tally doorbells = Tally.of(now);
        Drift drift = Drift.of(now);
        List<Finding> invalid = invalid(now);
        List<Finding> unread = unread(now, drift);
        List<JobEvidence> jobs =
                now.builds().stream().flatMap(build -> now.job(build).stream()).toList();
        List<Finding> fromJobs = now.ofEveryBuild(
                build -> now.job(build).map(JobEvidence::findings).orElse(List.of()));
        List<RailLinks> links = RailUse.links(now);
        List<Finding> deadPorts = deadPorts(now, doorbells, links);

        List<Missing> missing = join(
                isAboutThePresent(now, drift),
                doorbells.missing(),
                everyRailCanBeProved(now),
                aJobHasRunWithEachBuild(now),
                reasons(Missing.Cause.NOT_READ, unread),
                reasons(Missing.Cause.INVALID, invalid));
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
        List<Finding> aboutNode = join(invalid, changes(now, doorbells));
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
                join(proved, drift.findings(), invalid, unread, unanswered(now), warnings(now, links)).stream()
                        .sorted(Comparator.comparing(Finding::severity))
                        .toList());
    }

    /** The ports that jobs cannot use, beside the expected rails that are already reported as lost. */
    private static List<Finding> deadPorts(Snapshot now, Tally doorbells, List<RailLinks> links) {
        List<Finding> unmanaged = links.stream()
                .filter(link -> !now.expected().none() && !doorbells.lost().contains(link.rail()))
                .flatMap(link -> link.fault().stream())
                .toList();
        return unmanaged.isEmpty() && doorbells.lost().isEmpty()
                ? RailUse.noneActive(now).or(() -> RailUse.tooFew(now)).stream().toList()
                : unmanaged;
    }

    /** What is wrong, and does not change the outcome. */
    private static List<Finding> warnings(Snapshot now, List<RailLinks> links) {
        return join(
                links.stream().flatMap(link -> link.degradation().stream()).toList(),
                now.ofEveryBuild(build ->
                        MemmoveDefect.find(now.resolver(build)).stream().toList()));
    }

    private static List<Missing> isAboutThePresent(Snapshot now, Drift drift) {
        List<Missing> missing = new ArrayList<>(reasons(Missing.Cause.OUT_OF_DATE, drift.findings()));
        if (!now.node().agent().up()) {
            missing.add(Missing.of(Missing.Cause.OUT_OF_DATE, "the agent is away, so nothing watches the cards"));
        } else if (requireNonNull(now.reading()).portsChanged()) {
            missing.add(Missing.of(Missing.Cause.OUT_OF_DATE, "a port has changed since the agent last looked"));
        }
        return missing;
    }

    private static List<Missing> everyRailCanBeProved(Snapshot now) {
        List<Missing> missing = new ArrayList<>();
        for (Build build : now.builds()) {
            String provable = RailUse.provable(now, build);
            String reason = "belfry.devices leaves it alone, and jobs may still use it. "
                    + (provable.isEmpty()
                            ? "UCX_NET_DEVICES with network interfaces alone"
                            : "UCX_NET_DEVICES=" + provable)
                    + " would settle that";
            RailUse.leftAlone(now, build)
                    .forEach(rail -> missing.add(Missing.of(rail, Missing.Cause.LEFT_ALONE, reason)));
        }
        return missing;
    }

    private static List<Missing> aJobHasRunWithEachBuild(Snapshot now) {
        List<Missing> missing = new ArrayList<>();
        for (Build build : now.builds()) {
            JobEvidence job = now.job(build).orElse(null);
            String subject = now.builds().size() == 1
                    ? "a real job"
                    : "a real job with " + Objects.toString(build.ucx().path(), "the installed UCX");
            if (build.unusable() != null) {
                missing.add(Missing.of(Missing.Cause.NO_JOB, subject + " cannot be run: " + build.unusable()));
            } else if (job == null) {
                missing.add(Missing.of(Missing.Cause.NO_JOB, subject + " has not yet run under the files as they are"));
            } else if (!job.passed()) {
                missing.add(Missing.of(
                        Missing.Cause.NO_JOB,
                        subject
                                + (job.fault()
                                        ? " has failed"
                                        : " gave no answer: " + job.endpoint().reason())));
            }
        }
        return missing;
    }

    /** Why jobs do not read the files, where that is not already reported as drift. */
    private static List<Finding> unread(Snapshot now, Drift drift) {
        return now.builds().stream()
                .flatMap(build -> build.unread().stream())
                .filter(finding -> drift.findings().stream()
                        .noneMatch(known ->
                                known.is(Code.FILE_NOT_READ) && known.where().equals(finding.where())))
                .toList();
    }

    /** The warning of each build that cannot be asked. */
    private static List<Finding> unanswered(Snapshot now) {
        return now.ofEveryBuild(build -> build.ucx().error() == null
                ? List.of()
                : now.resolver(build).findings().stream()
                        .filter(finding -> finding.is(Code.UCX_UNAVAILABLE))
                        .toList());
    }

    /** A line that defeats the settings is drift, and is reported as that. */
    private static List<Finding> invalid(Snapshot now) {
        return now.ofEveryBuild(build -> now.resolver(build).findings().stream()
                .filter(finding -> finding.severity() == Severity.ERROR && !finding.is(Code.SHADOWED))
                .toList());
    }

    /** How the node has changed since the revision was applied, for as long as that leaves something to prove again. */
    private static List<Finding> changes(Snapshot now, Tally doorbells) {
        Published published = now.published();
        Node then = published.appliedOn();
        boolean untried = doorbells.missing().stream().anyMatch(each -> each.cause() == Missing.Cause.UNPROBED)
                || now.builds().stream()
                        .anyMatch(build ->
                                build.unusable() == null && now.job(build).isEmpty());
        if (then == null || !untried) {
            return List.of();
        }
        return Basis.ofNode(then).changesTo(Basis.ofNode(now.node())).stream()
                .map(change -> Finding.warning(
                        Code.NODE_CHANGED,
                        Text.printable("%s since revision %d was %s."
                                .formatted(change, published.revision(), published.verified() ? "proved" : "applied")),
                        "Apply the same settings to prove them again: belfry rollback " + published.revision() + "."))
                .toList();
    }

    private static List<Missing> reasons(Missing.Cause cause, List<Finding> findings) {
        return findings.stream()
                .map(finding -> Missing.of(cause, finding.message()))
                .toList();
    }

    @SafeVarargs
    private static <T> List<T> join(List<T>... lists) {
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
