package dev.belfry.runs.job;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.text.Text;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.machine.Rail;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.UcxConfig;
import dev.belfry.model.ucxconf.Variable;
import dev.belfry.node.ucx.JobReport;
import dev.belfry.node.ucx.UcxBuild;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Runs the trial job under one configuration and, if it fails, finds the lines that are to blame by running it again
 * without some of them. A trial that passes costs one job.
 *
 * @param config what the build makes of {@code staged} and of its own files
 * @param inForce what jobs read now
 * @param rails the only ones that the job may use, where Belfry must leave others alone; otherwise empty
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
record Trial(UcxBuild build, byte[] staged, UcxConfig config, UcxConfig inForce, List<Rail> rails, int threads) {

    /** Once one job has hung, a second that is still at the same step after this long has hung too. */
    private static final Duration PATIENCE_AFTER_A_HANG = Duration.ofSeconds(1);

    /** The job's report, with findings that name the cause. */
    record Result(Outcome outcome, JobReport report, List<Finding> findings) {}

    Result run() {
        JobReport first = build.runJob(staged, Map.of(), rails, threads, null, null);
        if (first.outcome() != Outcome.FAILED) {
            // A job that passed may warn of resource limits. Those are the agent's and not other users', so its
            // warnings are dropped unless they say that it used no RDMA.
            return new Result(
                    first.passed() ? Outcome.PASSED : Outcome.INCONCLUSIVE,
                    first,
                    first.findings().stream()
                            .filter(finding -> !first.passed() || finding.is(Code.UCX_NO_RDMA))
                            .map(finding -> finding.as(Severity.WARNING))
                            .toList());
        }
        List<Assignment> lines = config.assignments().stream()
                .filter(line -> line.name().startsWith("UCX_"))
                .toList();
        List<Assignment> rejected = lines.stream()
                .filter(line -> first.rejectedKey() != null && line.name().endsWith("_" + first.rejectedKey()))
                .toList();
        if (rejected.size() == 1) {
            return blame(first, rejected);
        }
        for (List<Assignment> suspects : widening(lines)) {
            if (passesWithout(suspects, first)) {
                // If the job now passes with no line removed, no line is to blame, but the first failure still counts.
                return passesWithout(List.of(), first)
                        ? blameTheNode(first)
                        : blame(first, Culprits.among(suspects, some -> passesWithout(some, first)));
            }
        }
        return blameTheNode(first);
    }

    /**
     * Ever larger sets of suspect lines, the likeliest first. The modes come last, since a node may work only because
     * of them.
     */
    private List<List<Assignment>> widening(List<Assignment> lines) {
        List<Assignment> changed = lines.stream()
                .filter(line -> !inForce.get(line.name()).map(Assignment::value).equals(Optional.of(line.value())))
                .toList();
        List<Assignment> otherThanModes = lines.stream()
                .filter(line -> Variable.named(line.name()).isEmpty())
                .toList();
        return Stream.of(changed, otherThanModes, lines)
                .filter(suspects -> !suspects.isEmpty())
                .distinct()
                .toList();
    }

    /**
     * Whether the job gets past the failed step without these lines. UCX's own files cannot be hidden from it, so a
     * line there is undone by giving its name the default.
     */
    private boolean passesWithout(List<Assignment> lines, JobReport failure) {
        Map<String, String> defaults = new HashMap<>();
        String file = new String(staged, ISO_8859_1);
        for (Assignment line : lines) {
            config.dialect().keys().byDefault(line.name()).ifPresent(value -> defaults.put(line.name(), value));
            file = file.replaceAll("(?m)^[ \\t]*" + Pattern.quote(line.name()) + "[ \\t]*[=:].*", "");
        }
        return build.runJob(file.getBytes(ISO_8859_1), defaults, rails, threads, failure.step(), PATIENCE_AFTER_A_HANG)
                .passed();
    }

    private Result blame(JobReport report, List<Assignment> culprits) {
        Finding failure = failure(report);
        return new Result(
                Outcome.FAILED,
                report,
                culprits.stream()
                        .map(line -> new Finding(
                                failure.code(),
                                Severity.ERROR,
                                "%s The cause is %s, which is %s."
                                        .formatted(failure.message(), line.fullLabel(), Text.quote(line.value())),
                                fix(line),
                                line.where()))
                        .toList());
    }

    /**
     * The fix for a line. Removing it is known to work. Any other advice is given only after a job has passed with it.
     */
    private String fix(Assignment line) {
        String undo = line.origin() == Assignment.Origin.SETTINGS ? "Change or unset it" : "Mend or remove that line";
        // Without DEVX, UCX 1.22 has no way to make the strong fence that it picks by default.
        String fence = "UCX_FENCE_MODE";
        boolean weakFenceCures = line.name().contains("DEVX")
                && config.dialect().keys().find(fence).isPresent()
                && build.runJob(staged, Map.of(fence, "weak"), rails, threads, null, PATIENCE_AFTER_A_HANG)
                        .passed();
        return undo + (weakFenceCures ? ", or set " + fence + "=weak as well, with which the job passes." : ".");
    }

    private static Result blameTheNode(JobReport report) {
        Finding failure = failure(report);
        return new Result(
                Outcome.FAILED,
                report,
                List.of(new Finding(
                        failure.code(),
                        Severity.ERROR,
                        failure.message() + " No line of its files is to blame.",
                        failure.is(Code.UCX_TRAFFIC_FAILED, Code.UCX_CANNOT_START)
                                ? "Run belfry probe, which tells whether the cards work without UCX, and belfry try, which shows each step."
                                : failure.fix(),
                        failure.where().atKey(null))));
    }

    private static Finding failure(JobReport report) {
        return report.findings().stream()
                .min(Comparator.comparing(Finding::severity))
                .orElse(Finding.error(
                        Code.UCX_TRAFFIC_FAILED,
                        requireNonNullElse(report.reason(), "The trial job failed."),
                        "Run belfry try to see each step."));
    }
}
