package dev.belfry.runs.job;

import dev.belfry.common.files.FileStamp;
import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.model.effective.ThreadMode;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.ucxconf.ConfFile;
import dev.belfry.model.ucxconf.UcxConfig;
import dev.belfry.model.ucxconf.UcxVersion;
import dev.belfry.model.verdict.Build;
import dev.belfry.model.verdict.JobEvidence;
import dev.belfry.model.verdict.RailUse;
import dev.belfry.model.verdict.Snapshot;
import dev.belfry.model.verdict.UcxEndpoint;
import dev.belfry.model.verdict.UcxTrafficResult;
import dev.belfry.node.agent.PeerQueue;
import dev.belfry.node.conf.Resolvers;
import dev.belfry.node.platform.Boot;
import dev.belfry.node.snapshot.Snapshots;
import dev.belfry.node.ucx.InstalledUcx;
import dev.belfry.node.ucx.JobReport;
import dev.belfry.node.ucx.UcxBuild;
import dev.belfry.store.publish.Draft;
import dev.belfry.store.publish.PublishedFiles;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Runs the trial job with one build of UCX, and hands what it showed to the owner of the snapshot. */
@Component
public final class TrialJobs {
    private static final int TRIES_MAX = 3;

    private final Snapshots snapshots;
    private final InstalledUcx installed;
    private final Resolvers resolvers;
    private final PublishedFiles published;
    private final Clock clock;

    TrialJobs(Snapshots snapshots, InstalledUcx installed, Resolvers resolvers, PublishedFiles published, Clock clock) {
        this.snapshots = snapshots;
        this.installed = installed;
        this.resolvers = resolvers;
        this.published = published;
        this.clock = clock;
    }

    /** Runs the job under the files as they are. */
    public JobEvidence inForce(String build) {
        return run(build, UnaryOperator.identity(), Build::config);
    }

    /**
     * Runs the job under the files that would publish {@code settings}. Its findings give the lines' numbers in the
     * present files.
     */
    public JobEvidence candidate(String build, Settings settings, Draft draft) {
        return run(
                build,
                now -> snapshots.afterPublishing(now, settings, draft),
                now -> now.files().publishing(settings, now.ucx()));
    }

    /** Either the rank, or why there is none. */
    public record Started(
            @Nullable PeerQueue rank, @Nullable String whyNot) {}

    /**
     * Starts one rank with the first build, for a job with another node. Its result does not count towards this node's
     * verdict.
     *
     * @param candidate null for the files as they are
     */
    public Started offer(@Nullable Settings candidate, Duration patience, Duration timeout) {
        UcxBuild ucx = installed.builds().get(0);
        ucx.current();
        Snapshot now = snapshots.look();
        Build inForce = now.build(ucx.name());
        Snapshot tried =
                candidate == null ? now : snapshots.afterPublishing(now, candidate, published.draft(candidate));
        Build build = tried.build(ucx.name());
        if (build.unusable() != null) {
            return new Started(null, build.unusable());
        }
        UcxConfig lines = candidate == null ? inForce.config() : inForce.files().publishing(candidate, inForce.ucx());
        Trial trial = trial(ucx, tried, build, lines, inForce.config());
        return new Started(ucx.offerJob(trial.staged(), trial.rails(), trial.threads(), patience, timeout), null);
    }

    /**
     * UCX reads its own files by itself, so a job counts only if they did not change between Belfry's reading them and
     * the job's end.
     */
    private JobEvidence run(String name, UnaryOperator<Snapshot> subject, Function<Build, UcxConfig> lines) {
        UcxBuild ucx = installed.build(name);
        for (int tries = 1; ; tries++) {
            List<String> ownFiles = ucx.current().files();
            List<String> before = FileStamp.ofEach(ownFiles);
            Snapshot now = snapshots.look();
            Snapshot tried = subject.apply(now);
            Build build = tried.build(name);
            if (build.unusable() != null) {
                return evidence(tried, build, UcxEndpoint.skipped(build.unusable()), List.of(), List.of());
            } else if (!RailUse.leftAlone(tried, build).isEmpty()
                    && tried.resolver(build).rails().isEmpty()) {
                JobEvidence notRun = inDoubt(
                        tried,
                        build,
                        "The trial job was not run, because belfry.devices leaves alone every card that jobs may use.",
                        "Make UCX_NET_DEVICES and belfry.devices agree on a card.");
                snapshots.add(notRun);
                return notRun;
            }
            Trial.Result result = trial(
                            ucx,
                            tried,
                            build,
                            lines.apply(now.build(name)),
                            now.build(name).config())
                    .run();
            boolean stoodStill = before.equals(FileStamp.ofEach(ownFiles));
            // The kernel may have killed a job to free memory, and the next may be luckier.
            boolean worthAnother = !stoodStill || (tries == 1 && result.report().found(Code.WORKER_KILLED));
            if (!worthAnother || tries == TRIES_MAX) {
                JobEvidence evidence = stoodStill
                        ? judge(tried, build, result)
                        : inDoubt(
                                tried,
                                build,
                                "UCX's own ucx.conf files kept changing while the trial job ran.",
                                "Find what keeps writing them.");
                snapshots.add(evidence);
                return evidence;
            }
        }
    }

    private Trial trial(UcxBuild ucx, Snapshot tried, Build build, UcxConfig lines, UcxConfig inForce) {
        ConfFile published = build.files().published();
        byte[] staged = resolvers.staged(published == null ? new byte[0] : published.bytes(), build.ucx(), lines);
        boolean confine = !RailUse.leftAlone(tried, build).isEmpty();
        return new Trial(
                ucx,
                staged,
                lines,
                inForce,
                confine ? tried.resolver(build).rails() : List.of(),
                tried.threads() == ThreadMode.SINGLE ? 1 : 2);
    }

    private JobEvidence judge(Snapshot tried, Build build, Trial.Result result) {
        JobReport report = result.report();
        String loaded = report.ucx() == null ? null : report.ucx().version();
        if (report.passed()
                && loaded != null
                && !UcxVersion.parse(loaded)
                        .equals(Optional.of(build.ucx().dialect().version()))) {
            return inDoubt(
                    tried,
                    build,
                    "The trial job loaded UCX %s, and %s is %s."
                            .formatted(loaded, build.ucx().path(), build.ucx().version()),
                    "Name that build by a libucp that the agent can load.");
        }
        for (ConfFile file : Stream.concat(build.files().before().stream(), build.files().after().stream())
                .toList()) {
            if (report.passed() && !report.read(Path.of(file.path()))) {
                return inDoubt(
                        tried,
                        build,
                        "The trial job did not read " + file.path() + ", which other jobs with this UCX do.",
                        "Let the agent read it, and give the agent the same UCX as the service.");
            }
        }
        String reason = result.outcome() == Outcome.PASSED
                ? null
                : result.findings().stream().map(Finding::message).findFirst().orElse(report.reason());
        List<UcxTrafficResult> traffic = report.traffic().stream()
                .flatMap(each -> Stream.of(Transport.values())
                        .filter(transport -> transport.word().equals(each.transport()))
                        .map(transport -> new UcxTrafficResult(
                                transport,
                                each.device().replaceFirst(":\\d+$", ""),
                                each.outcome(),
                                each.reason(),
                                tried.node().simulated(),
                                each.messages())))
                .toList();
        return evidence(
                tried, build, new UcxEndpoint(result.outcome(), reason, report.lanes()), traffic, result.findings());
    }

    private JobEvidence inDoubt(Snapshot tried, Build build, String reason, String fix) {
        return evidence(
                tried,
                build,
                new UcxEndpoint(Outcome.INCONCLUSIVE, reason, List.of()),
                List.of(),
                List.of(Finding.warning(Code.UNVERIFIED, reason, fix)));
    }

    private JobEvidence evidence(
            Snapshot tried, Build build, UcxEndpoint endpoint, List<UcxTrafficResult> traffic, List<Finding> findings) {
        return new JobEvidence(
                build.name(),
                tried.basis(build).digest(),
                endpoint,
                traffic,
                findings,
                clock.instant(),
                Boot.uptimeMs());
    }
}
