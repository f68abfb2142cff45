package dev.belfry.model.verdict;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.LowerCaseEnum;
import dev.belfry.model.machine.Rail;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Whether a job that starts now will run, and what evidence is missing where that is not known.
 *
 * @param since when it came to this outcome
 * @param probedAt when the oldest of the probes and trial jobs that it rests on ran
 * @param stale whether that is more than three canary intervals ago
 * @param degraded whether a rail is worse than it has been, though jobs still run on it
 * @param required the combinations that jobs can get, on the rails that are active or expected
 * @param lost the expected rails that are down or gone
 * @param at when the newest of those probes and trial jobs ran, or {@code since} if there is none
 */
public record Verdict(
        Outcome outcome,
        @Nullable Instant since,
        @Nullable Instant probedAt,
        boolean stale,
        boolean degraded,
        int required,
        int passed,
        List<Missing> missing,
        List<Rail> lost,
        @Nullable Instant at,
        long revision,
        boolean simulated,
        List<Finding> findings) {

    public static final Verdict UNKNOWN = new Verdict(
            Outcome.UNKNOWN, null, null, false, false, 0, 0, List.of(), List.of(), null, 0, false, List.of());

    public enum Outcome implements LowerCaseEnum {
        FAILED,
        INCONCLUSIVE,
        PASSED,
        SKIPPED,
        UNKNOWN
    }

    /** The assessment of {@code snapshot}, as users see it. */
    public static Verdict of(Snapshot snapshot, Assessment assessment, Instant since) {
        Tally doorbells = assessment.doorbells();
        List<Instant> tried = Stream.concat(
                        doorbells.used().stream().map(ProbeEvidence::at),
                        assessment.jobs().stream().map(JobEvidence::at))
                .sorted()
                .toList();
        return new Verdict(
                assessment.outcome(),
                since,
                tried.isEmpty() ? null : tried.get(0),
                false,
                assessment.findings().stream().anyMatch(finding -> finding.is(Code.RAIL_DEGRADED)),
                doorbells.required(),
                doorbells.passed(),
                assessment.missing(),
                doorbells.lost(),
                tried.isEmpty() ? since : tried.get(tried.size() - 1),
                snapshot.published().revision(),
                snapshot.node().simulated(),
                assessment.findings());
    }

    public Verdict asStale() {
        return new Verdict(
                outcome, since, probedAt, true, degraded, required, passed, missing, lost, at, revision, simulated,
                findings);
    }

    /** Why it has this outcome, in a line. */
    public String cause() {
        return switch (outcome) {
            case PASSED ->
                "A real job and all " + required + " combinations have passed."
                        + findings.stream()
                                .filter(finding -> finding.is(Code.RAIL_DEGRADED))
                                .findFirst()
                                .map(finding -> " " + finding.message())
                                .orElse("");
            case SKIPPED -> "There is nothing to probe.";
            case UNKNOWN -> "The agent has not answered yet.";
            case INCONCLUSIVE -> Missing.describe(missing).get(0);
            case FAILED -> findings.isEmpty() ? Missing.describe(missing).get(0) : describe(findings.get(0));
        };
    }

    public static String describe(Finding finding) {
        String device = finding.where().device();
        return finding.code() + (device == null ? "" : " on " + device) + ": " + finding.message();
    }
}
