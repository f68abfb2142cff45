package dev.belfry.health.canary;

import dev.belfry.common.findings.Refusal;
import dev.belfry.health.verdict.CanaryProperties;
import dev.belfry.model.verdict.Build;
import dev.belfry.model.verdict.Due;
import dev.belfry.model.verdict.Snapshot;
import dev.belfry.node.platform.Boot;
import dev.belfry.node.platform.Platform;
import dev.belfry.node.snapshot.Snapshots;
import dev.belfry.node.ucx.InstalledUcx;
import dev.belfry.node.ucx.UcxBuild;
import dev.belfry.runs.job.TrialJobs;
import dev.belfry.runs.probe.ProbeRequest;
import dev.belfry.runs.probe.Prober;
import dev.belfry.store.state.StateDirectory;
import jakarta.annotation.PostConstruct;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.stereotype.Component;

/**
 * Does the slow work that keeps the verdict true. It proves everything again at start, and then at each multiple of the
 * interval on the wall clock: a parallel job waits for its slowest node, so its nodes should all pay at the same moment.
 * In between, it tries whatever a change has left untried, and tries again what did not pass. It adds nothing to the run
 * history. Where it is turned off it runs no probe, but still runs a trial job when a file or a UCX changes.
 */
@Component
public final class Canary {
    private static final Logger LOG = LoggerFactory.getLogger(Canary.class);
    private static final Duration INHIBIT_POLL = Duration.ofMillis(500);
    private static final Duration FIRST_RETRY = Duration.ofSeconds(30);
    private static final Duration LAST_RETRY = Duration.ofMinutes(15);

    private final CanaryProperties properties;
    private final Path inhibitFile;
    private final DueMark dueMark;
    private final TaskScheduler scheduler;
    private final Snapshots snapshots;
    private final Platform platform;
    private final InstalledUcx installed;
    private final Prober prober;
    private final TrialJobs jobs;
    private volatile boolean inhibited;

    /** The largest scope of round that has been asked for and has not begun. */
    private Due.@Nullable Scope wanted;

    /**
     * When the last periodic round fell due, on the boot's clock. If that round is interrupted, it resumes with the
     * evidence that is older than this.
     */
    private volatile long turnUptimeMs;

    private boolean started;
    private @Nullable Future<?> working;
    private @Nullable Future<?> retry;
    private Duration retryAfter = FIRST_RETRY;

    Canary(
            CanaryProperties properties,
            StateDirectory state,
            TaskScheduler scheduler,
            Snapshots snapshots,
            Platform platform,
            InstalledUcx installed,
            Prober prober,
            TrialJobs jobs) {
        this.properties = properties;
        this.inhibitFile = properties.inhibitPath(state);
        this.scheduler = scheduler;
        this.snapshots = snapshots;
        this.platform = platform;
        this.installed = installed;
        this.prober = prober;
        this.jobs = jobs;
        this.dueMark = new DueMark(properties.verdictPath(state), inhibitFile);
    }

    /** The time between periodic rounds, or zero if the canary is turned off. */
    public Duration interval() {
        return properties.enabled() ? properties.interval() : Duration.ZERO;
    }

    /** Whether the inhibit file is holding back a round. Never waits. */
    public boolean inhibited() {
        return inhibited;
    }

    /**
     * Marks a round as due before the first verdict is written, so that nobody takes that verdict for the first round's
     * result.
     */
    @PostConstruct
    void announceFirstRound() {
        dueMark.set(true);
    }

    @EventListener(ApplicationReadyEvent.class)
    @SuppressWarnings("FutureReturnValueIgnored") // the scheduler ends it
    synchronized void start() {
        started = true;
        if (!properties.enabled()) {
            ask(Due.Scope.UNPASSED);
        } else {
            turn();
            // A timer can fire a little early. The 50 ms keep it from then being set for the same moment again.
            scheduler.schedule(
                    this::turn,
                    context -> nextAfter(context.getClock().instant().plusMillis(50), properties.interval()));
        }
    }

    @EventListener(ContextClosedEvent.class)
    synchronized void stop() {
        started = false;
        Stream.of(working, retry).filter(Objects::nonNull).forEach(task -> task.cancel(true));
        dueMark.set(false);
    }

    @EventListener
    void changed(Snapshot snapshot) {
        boolean undescribed =
                snapshot.builds().stream().anyMatch(build -> build.ucx().error() != null);
        if (undescribed || isDue(snapshot, Due.Scope.UNPASSED)) {
            ask(Due.Scope.UNTRIED);
        }
    }

    static Instant nextAfter(Instant now, Duration interval) {
        long periodMs = interval.toMillis();
        return Instant.ofEpochMilli((Math.floorDiv(now.toEpochMilli(), periodMs) + 1) * periodMs);
    }

    private void turn() {
        turnUptimeMs = Boot.uptimeMs();
        ask(Due.Scope.EVERYTHING);
    }

    private synchronized void ask(Due.Scope scope) {
        want(scope);
        if (started && working == null) {
            dueMark.set(true);
            working = scheduler.schedule(this::work, Instant.EPOCH);
        }
    }

    private synchronized void want(Due.Scope scope) {
        wanted = wanted == null || wanted.compareTo(scope) < 0 ? scope : wanted;
    }

    private synchronized Due.@Nullable Scope take() {
        Due.Scope scope = wanted;
        wanted = null;
        return scope;
    }

    private void work() {
        Due.Scope scope = take();
        boolean unpassed = true;
        try {
            if (scope != null && !round(scope)) {
                want(scope);
            }
            unpassed = !inhibited && isDue(snapshots.look(), Due.Scope.UNPASSED);
        } catch (CancellationException stopping) {
            return;
        } catch (Refusal agentAway) {
            LOG.warn("The canary was cut short: {}", agentAway.getMessage());
        } catch (RuntimeException e) {
            LOG.error("The canary failed unexpectedly", e);
        }
        planNext(unpassed);
    }

    /**
     * Schedules the next round if one is wanted, and a retry if something has not passed. Retries come at growing
     * intervals, so that a fault that has gone does not keep the node drained until the next periodic round.
     */
    private synchronized void planNext(boolean unpassed) {
        if (!started) {
            return;
        }
        Instant now = scheduler.getClock().instant();
        working = wanted == null ? null : scheduler.schedule(this::work, inhibited ? now.plus(INHIBIT_POLL) : now);
        dueMark.set(working != null);
        if (!unpassed) {
            retryAfter = FIRST_RETRY;
        } else if (retry == null || retry.isDone()) {
            retry = scheduler.schedule(() -> ask(Due.Scope.UNPASSED), now.plus(retryAfter));
            retryAfter = Collections.min(List.of(retryAfter.multipliedBy(2), LAST_RETRY));
        }
    }

    /**
     * Runs one round, and returns whether it finished. It stops when the inhibit file appears, so that a user's job
     * waits for one probe or trial job at most.
     */
    private boolean round(Due.Scope scope) {
        if (checkInhibited()) {
            return false;
        } else if (scope != Due.Scope.UNTRIED) {
            platform.readNow();
        }
        installed.builds().forEach(UcxBuild::current);
        Snapshot now = snapshots.look();
        List<ProbeRequest> plan = properties.enabled()
                ? Due.of(now, scope, turnUptimeMs).probes().stream()
                        .map(way -> ProbeRequest.disproving(
                                way, now.evidence().probes().get(way)))
                        .toList()
                : List.of();
        if (!plan.isEmpty()) {
            prober.until(this::checkInhibited, now.node(), plan);
        }
        for (Build build : Due.of(snapshots.look(), scope, turnUptimeMs).jobs()) {
            if (!checkInhibited()) {
                jobs.inForce(build.name());
            }
        }
        return !inhibited;
    }

    private boolean isDue(Snapshot snapshot, Due.Scope scope) {
        Due due = Due.of(snapshot, scope);
        return !due.jobs().isEmpty() || (properties.enabled() && !due.probes().isEmpty());
    }

    private boolean checkInhibited() {
        inhibited = Files.exists(inhibitFile, LinkOption.NOFOLLOW_LINKS);
        return inhibited;
    }
}
