package dev.belfry.apply;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.findings.Where;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.verdict.Assessment;
import dev.belfry.model.verdict.Build;
import dev.belfry.model.verdict.Coverage;
import dev.belfry.model.verdict.Due;
import dev.belfry.model.verdict.Evidence;
import dev.belfry.model.verdict.JobEvidence;
import dev.belfry.model.verdict.Snapshot;
import dev.belfry.model.verdict.UcxEndpoint;
import dev.belfry.node.snapshot.Snapshots;
import dev.belfry.runs.probe.Parallel;
import dev.belfry.runs.probe.Probe;
import dev.belfry.runs.probe.ProbeRequest;
import dev.belfry.runs.probe.Prober;
import dev.belfry.store.publish.Draft;
import dev.belfry.store.revisions.Verify;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** The second step of an apply: the agent's probes, and a real job with each UCX under the files that are to be published. */
@Component
class Verifier {
    static final String NO_PROBE = "no probe was asked for";

    /** A proof as the history stores it, and the evidence that goes into force with its revision. */
    record Verified(Proof proof, Evidence evidence) {}

    private final Prober prober;
    private final UcxBuilds builds;
    private final Snapshots snapshots;

    Verifier(Prober prober, UcxBuilds builds, Snapshots snapshots) {
        this.prober = prober;
        this.builds = builds;
        this.snapshots = snapshots;
    }

    /**
     * Proves the candidate, or throws a refusal. A forced restore must work when the agent or UCX hangs, so it calls
     * neither.
     */
    Verified prove(Candidate candidate, Draft draft, boolean forced) {
        Resolver resolver = candidate.resolver();
        Finding unverified = Finding.info(
                Code.UNVERIFIED, "No probe was run.", "To prove these settings, apply them again with a probe.");
        if (forced || resolver == null) {
            return new Verified(
                    Proof.none(candidate.findings(), candidate.node()).with(unverified), Evidence.NONE);
        } else if (candidate.verify() != Verify.NONE) {
            return probe(candidate, resolver.node(), draft);
        }
        UcxBuilds.Answers answers = builds.readBack(candidate.settings(), draft);
        List<Finding> findings = Stream.of(
                        candidate.findings(), List.of(unverified), answers.findings(), unread(next(candidate, draft)))
                .flatMap(List::stream)
                .toList();
        Refusal.onError(findings);
        return new Verified(Proof.of(List.of(), answers, null, findings, resolver.node()), Evidence.NONE);
    }

    /** The existing proof of the settings in force, if all of it passed and it is as thorough as this apply asks. */
    Optional<Proof> standing(Candidate live, Draft draft) {
        Snapshot inForce = snapshots.look();
        Snapshot now = snapshots.afterPublishing(inForce, live.settings(), draft);
        Assessment assessment = Assessment.of(now);
        Due due = Due.of(now, Due.Scope.UNPASSED);
        boolean suffices = due.probes().isEmpty()
                && due.jobs().isEmpty()
                && assessment.doorbells().missing().isEmpty()
                && assessment.verifies(inForce.published())
                && assessment.doorbells().used().stream()
                        .allMatch(probe -> probe.coverage().compareTo(coverage(live)) >= 0);
        if (!suffices) {
            return Optional.empty();
        }
        Build installed = now.builds().get(0);
        return Optional.of(new Proof(
                List.of(),
                Map.of(),
                Map.of(),
                List.of(),
                now.job(installed)
                        .map(JobEvidence::endpoint)
                        .orElseGet(() -> UcxEndpoint.skipped(String.valueOf(installed.unusable()))),
                List.of(),
                Proof.Extent.of(assessment),
                Stream.concat(live.findings().stream(), unread(now).stream()).toList(),
                now.node()));
    }

    private Verified probe(Candidate candidate, Node node, Draft draft) {
        // A job can take longer than all the probes, so it runs beside them.
        Future<UcxBuilds.Answers> asking =
                Parallel.start("trial-job", () -> builds.tryJobs(candidate.settings(), draft));
        try {
            Snapshot next = next(candidate, draft);
            List<ProbeRequest> plan = next.builds().stream()
                    .flatMap(build -> ProbeRequest.plan(next.resolver(build), coverage(candidate)).stream())
                    .distinct()
                    .toList();
            Prober.Probed probed = prober.untilFailure(node, plan);
            List<Finding> fromProbes = judge(
                    probed.probes(),
                    candidate.settings(),
                    plan.isEmpty() && !node.devices().isEmpty());
            List<Finding> findings = new ArrayList<>(candidate.findings());
            // A failed probe is reported without waiting for the job, since a faulty card can hang that too. The
            // exception is a port that lacks what a line asks for: there the job's finding names the line.
            if (fromProbes.stream()
                    .anyMatch(finding -> finding.severity() == Severity.ERROR && !finding.is(Code.UNKNOWN_DEVICE))) {
                findings.addAll(fromProbes);
                Refusal.onError(findings);
            }
            UcxBuilds.Answers answers = Parallel.await(asking);
            findings.addAll(answers.findings());
            findings.addAll(fromProbes);
            Refusal.onError(findings);
            refuseWhatNoJobTried(candidate, answers);
            if (candidate.suspectsDefect()) {
                findings.removeIf(Candidate::isSuspectedDefect);
            }

            Evidence evidence = Evidence.NONE.with(probed.evidence(), answers.jobs());
            Snapshot proved = next(candidate, draft);
            Assessment assessment =
                    Assessment.of(proved.with(proved.evidence().with(probed.evidence(), answers.jobs())));
            assessment.doorbells().findings().stream()
                    .filter(finding -> finding.is(Code.DEVICE_LOST))
                    .forEach(lost -> findings.add(lost.as(Severity.WARNING)));
            findings.addAll(unread(proved));
            return new Verified(
                    Proof.of(probed.probes(), answers, Proof.Extent.of(assessment), findings, node), evidence);
        } finally {
            asking.cancel(true);
        }
    }

    /**
     * Refuses settings that need a trial job and got none. Probes prove only the modes: any other key, or a UCX that
     * may have a known defect, needs the job.
     */
    private static void refuseWhatNoJobTried(Candidate candidate, UcxBuilds.Answers answers) {
        if (candidate.suspectsDefect() && !answers.jobs().stream().allMatch(JobEvidence::passed)) {
            Refusal.onError(candidate.findings().stream()
                    .map(finding -> Candidate.isSuspectedDefect(finding) ? finding.as(Severity.ERROR) : finding)
                    .toList());
        }
        Map<String, String> before = candidate.current().settings().ucx();
        List<String> untried = candidate.settings().ucx().entrySet().stream()
                .filter(entry -> !entry.getValue().equals(before.get(entry.getKey())))
                .map(Map.Entry::getKey)
                .toList();
        if (untried.isEmpty() || answers.jobs().stream().anyMatch(JobEvidence::passed)) {
            return;
        }
        UcxEndpoint job = answers.endpoint();
        Finding finding = Finding.error(
                        Code.UCX_UNAVAILABLE,
                        "Only a real job can prove %s, and none has passed: %s."
                                .formatted(
                                        String.join(", ", untried),
                                        String.valueOf(job.reason()).replaceAll("\\.$", "")),
                        job.outcome() == Outcome.SKIPPED
                                ? "Install the jobs' UCX, or name it in belfry.ucx.info. To publish with no proof, use verify=none."
                                : "Apply again once that has changed. To publish with no proof, use verify=none.")
                .atKey(untried.get(0));
        throw Refusal.of(finding);
    }

    private Snapshot next(Candidate candidate, Draft draft) {
        return snapshots.afterPublishing(snapshots.look(), candidate.settings(), draft);
    }

    private static List<Finding> unread(Snapshot next) {
        return next.builds().stream()
                .flatMap(build -> build.unread().stream())
                .distinct()
                .toList();
    }

    private static Coverage coverage(Candidate candidate) {
        return candidate.verify() == Verify.FULL ? Coverage.FULL : Coverage.QUICK;
    }

    /** {@code ruledOut} is whether the settings leave jobs no rail or transport that could be probed. */
    private static List<Finding> judge(List<Probe> probes, Settings candidate, boolean ruledOut) {
        List<Finding> findings = new ArrayList<>();
        for (Probe probe : probes) {
            if (probe.outcome() == Outcome.FAILED) {
                // Whatever severity the agent gave them, a failed probe stops the apply.
                probe.findings().forEach(finding -> findings.add(finding.as(Severity.ERROR)));
                return findings.isEmpty() ? List.of(Finding.internalError()) : findings;
            }
        }
        if (!ruledOut && probes.stream().noneMatch(Probe::passed)) {
            findings.add(Prober.noDevice(probes));
        }
        for (Probe probe : probes) {
            if (probe.outcome() == Outcome.INCONCLUSIVE) {
                probe.findings().forEach(finding -> findings.add(finding.as(Severity.WARNING)));
            }
            boolean askedFor = candidate.transports().containsKey(probe.transport());
            if (probe.outcome() == Outcome.INCONCLUSIVE || (probe.outcome() == Outcome.SKIPPED && askedFor)) {
                findings.add(Finding.warning(
                                Code.UNVERIFIED,
                                probe.transport().word() + " was not proved on " + probe.device() + ": "
                                        + probe.reason(),
                                "Run belfry probe once that has changed.")
                        .at(Where.NODE.onTransport(probe.transport().word()).onDevice(probe.device())));
            }
        }
        return findings.stream().distinct().toList();
    }
}
