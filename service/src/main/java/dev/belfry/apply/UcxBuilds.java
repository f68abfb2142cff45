package dev.belfry.apply;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.findings.Severity;
import dev.belfry.model.checks.UnknownNames;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.UcxEntries;
import dev.belfry.model.ucxconf.UcxConfig;
import dev.belfry.model.verdict.BuildFindings;
import dev.belfry.model.verdict.JobEvidence;
import dev.belfry.model.verdict.UcxEndpoint;
import dev.belfry.model.verdict.UcxTrafficResult;
import dev.belfry.node.conf.Resolvers;
import dev.belfry.node.ucx.InstalledUcx;
import dev.belfry.node.ucx.ReadBack;
import dev.belfry.node.ucx.UcxBuild;
import dev.belfry.runs.job.TrialJobs;
import dev.belfry.runs.probe.Parallel;
import dev.belfry.store.publish.Draft;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Tests candidate settings with the installed UCX, and with each of the site's other builds. */
@Component
class UcxBuilds {
    /**
     * What the builds made of the settings. The first three fields are about the installed UCX alone; the jobs and
     * findings cover every build.
     */
    record Answers(
            UcxEndpoint endpoint,
            List<UcxTrafficResult> traffic,
            ReadBack readBack,
            List<OtherBuild> others,
            List<JobEvidence> jobs,
            List<Finding> findings) {}

    private final InstalledUcx installed;
    private final TrialJobs jobs;
    private final Resolvers resolvers;

    UcxBuilds(InstalledUcx installed, TrialJobs jobs, Resolvers resolvers) {
        this.installed = installed;
        this.jobs = jobs;
        this.resolvers = resolvers;
    }

    /**
     * Refuses keys that load code, run a command or write to a path. Call it before anything is staged, or the
     * service's own ucx_info would act on them.
     */
    void refuseUnsafe(Settings settings) {
        Refusal.onError(settings.ucx().keySet().stream()
                .filter(name -> UcxEntries.isUnsafe(name) && !installed.allowsUnsafe(name))
                .map(name -> UnknownNames.misspelling(name)
                        .orElseGet(() -> Finding.error(
                                        Code.UNSAFE_KEY,
                                        name + " would make every job load code, run a command or write to a path.",
                                        "Remove it, or have the node's administrator name it in belfry.ucx.allow-unsafe.")
                                .atKey(name)))
                .toList());
    }

    /** Adds to the installed UCX's {@code findings} those that the settings get only with one of the other builds. */
    List<Finding> validate(Resolver resolver, List<Finding> findings) {
        List<Finding> all = findings;
        for (UcxBuild build : installed.others()) {
            Resolver theirs = resolvers.of(resolver.settings(), resolver.node().with(build.current()));
            all = BuildFindings.join(all, theirs.node().ucx(), theirs.findings());
        }
        return all.stream().sorted(Comparator.comparing(Finding::severity)).toList();
    }

    /** Has each build read {@code draft} back. */
    Answers readBack(Settings settings, Draft draft) {
        return ask(settings, draft, build -> Optional.empty());
    }

    /** Has each build read {@code draft} back, and run the trial job under it. */
    Answers tryJobs(Settings settings, Draft draft) {
        return ask(settings, draft, build -> Optional.of(jobs.candidate(build.name(), settings, draft)));
    }

    /**
     * As {@link #tryJobs}, for the settings in force. The job runs under the files as they are, even if they have
     * drifted.
     */
    Answers tryJobsInForce(Settings settings, Draft draft) {
        return ask(settings, draft, build -> Optional.of(jobs.inForce(build.name())));
    }

    private Answers ask(Settings settings, Draft draft, Function<UcxBuild, Optional<JobEvidence>> job) {
        Answers first = ask(installed.builds().get(0), settings, draft, job);
        List<OtherBuild> others = new ArrayList<>();
        List<JobEvidence> evidence = new ArrayList<>(first.jobs());
        List<Finding> findings = first.findings();
        for (UcxBuild build : installed.others()) {
            Answers answers = ask(build, settings, draft, job);
            UcxInstallation ucx = build.current();
            others.add(new OtherBuild(
                    requireNonNullElse(ucx.path(), build.name()),
                    ucx.version(),
                    answers.readBack().transports(),
                    answers.readBack().keys(),
                    answers.endpoint()));
            evidence.addAll(answers.jobs());
            // Validation has already warned of a build that cannot be asked, so only its errors are added here.
            findings = BuildFindings.join(
                    findings,
                    ucx,
                    answers.findings().stream()
                            .filter(finding -> ucx.error() == null || finding.severity() == Severity.ERROR)
                            .toList());
        }
        return new Answers(first.endpoint(), first.traffic(), first.readBack(), others, evidence, findings);
    }

    private Answers ask(UcxBuild build, Settings settings, Draft draft, Function<UcxBuild, Optional<JobEvidence>> job) {
        Future<ReadBack> reading = Parallel.start("read-back", () -> {
            UcxInstallation ucx = build.current();
            UcxConfig next = resolvers.files(ucx).publishing(settings, ucx);
            return build.readBack(resolvers.staged(draft.conf(resolvers.place(ucx)), ucx, next), settings);
        });
        try {
            Optional<JobEvidence> tried = job.apply(build);
            ReadBack readBack = Parallel.await(reading);
            List<Finding> fromJob = tried.map(JobEvidence::findings).orElse(List.of());
            // If the job found errors, they name the line of a rejected value, so the read-back need not report it
            // again.
            boolean blamed = Finding.anyError(fromJob);
            return new Answers(
                    tried.map(JobEvidence::endpoint).orElse(UcxEndpoint.skipped(Verifier.NO_PROBE)),
                    tried.map(JobEvidence::traffic).orElse(List.of()),
                    readBack,
                    List.of(),
                    tried.stream().toList(),
                    Stream.concat(
                                    fromJob.stream(),
                                    readBack.findings().stream()
                                            .filter(finding -> !(blamed && finding.is(Code.BAD_VALUE))))
                            .toList());
        } finally {
            reading.cancel(true);
        }
    }
}
