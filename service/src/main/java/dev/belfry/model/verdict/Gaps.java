package dev.belfry.model.verdict;

import static java.util.Objects.requireNonNull;

import dev.belfry.common.findings.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The evidence that {@code passed} lacks, beside the doorbell combinations that {@link Tally} counts. */
final class Gaps {
    private Gaps() {}

    static List<Missing> outOfDate(Snapshot now, Drift drift) {
        List<Missing> missing = new ArrayList<>(reasons(Missing.Cause.OUT_OF_DATE, drift.findings()));
        if (!now.node().agent().up()) {
            missing.add(Missing.of(Missing.Cause.OUT_OF_DATE, "the agent is away, so nothing watches the cards"));
        } else if (requireNonNull(now.reading()).portsChanged()) {
            missing.add(Missing.of(Missing.Cause.OUT_OF_DATE, "a port has changed since the agent last looked"));
        }
        return missing;
    }

    static List<Missing> railsLeftAlone(Snapshot now) {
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

    static List<Missing> buildsWithNoJob(Snapshot now) {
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

    static List<Missing> reasons(Missing.Cause cause, List<Finding> findings) {
        return findings.stream()
                .map(finding -> Missing.of(cause, finding.message()))
                .toList();
    }
}
