package dev.belfry.health.drift;

import dev.belfry.apply.Applier;
import dev.belfry.apply.ApplyEnded;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.health.verdict.DriftProperties;
import dev.belfry.health.verdict.Verdicts;
import dev.belfry.model.verdict.Drift;
import dev.belfry.model.verdict.Snapshot;
import dev.belfry.node.platform.Platform;
import dev.belfry.node.snapshot.Snapshots;
import dev.belfry.store.permissions.Permissions;
import dev.belfry.store.standing.StandingFindings;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.stereotype.Component;

/**
 * Has the files and the ports looked at every few seconds, and repairs drift where the site has asked for that. It runs
 * no probe and asks no UCX, so nothing that hangs can keep it from noticing an edit.
 */
@Component
final class DriftWatcher {
    private static final Logger LOG = LoggerFactory.getLogger(DriftWatcher.class);

    /** How long a look waits for the agent, so that a port that goes down fails the verdict in one step. */
    private static final Duration AGENT_PATIENCE = Duration.ofSeconds(2);

    private final DriftProperties properties;
    private final TaskScheduler scheduler;
    private final Snapshots snapshots;
    private final Platform platform;
    private final Applier applier;
    private final Verdicts verdicts;
    private final Permissions permissions;
    private final StandingFindings standing;
    private final Repairs repairs;
    private volatile Future<?> askingAgent = CompletableFuture.completedFuture(null);

    DriftWatcher(
            DriftProperties properties,
            TaskScheduler scheduler,
            Snapshots snapshots,
            Platform platform,
            Applier applier,
            Verdicts verdicts,
            Permissions permissions,
            StandingFindings standing) {
        this.properties = properties;
        this.scheduler = scheduler;
        this.snapshots = snapshots;
        this.platform = platform;
        this.applier = applier;
        this.verdicts = verdicts;
        this.permissions = permissions;
        this.standing = standing;
        this.repairs = new Repairs(properties);
    }

    @EventListener(ApplicationReadyEvent.class)
    @SuppressWarnings("FutureReturnValueIgnored") // the scheduler logs a failure, and goes on
    void start() {
        scheduler.scheduleWithFixedDelay(this::look, properties.interval());
        Duration interval = properties.nodeInterval();
        scheduler.scheduleWithFixedDelay(
                this::askAgent, scheduler.getClock().instant().plus(interval), interval);
    }

    @EventListener(ContextClosedEvent.class)
    void stop() {
        askingAgent.cancel(true);
    }

    @EventListener
    void applied(ApplyEnded apply) {
        if (apply.outcome() != ApplyEnded.Outcome.REFUSED) {
            repairs.reset();
            standing.report("repair", List.of());
        }
    }

    private void look() {
        if (platform.outdated()) {
            askAgent();
        }
        Snapshot now = snapshots.look();
        verdicts.stillWatching();
        standing.report("permissions", permissions.findings());
        unlessBusy(applier::checkDatabaseAndReserve);
        if (properties.repair()) {
            standing.report("repair", repair(Drift.of(now)));
        }
    }

    /** Repairs the files, and returns the reasons if the drift remains. */
    private List<Finding> repair(Drift drift) {
        if (!drift.repairable()) {
            return List.of();
        } else if (!repairs.take(System.nanoTime())) {
            return repairs.givenUp().map(List::of).orElseGet(() -> standing.from("repair"));
        }
        try {
            if (applier.republish()) {
                LOG.warn(
                        "{} Belfry has written it again.",
                        drift.findings().get(0).message());
            }
            return List.of();
        } catch (Refusal failed) {
            return failed.findings();
        }
    }

    private void askAgent() {
        if (!askingAgent.isDone()) {
            return;
        }
        askingAgent = scheduler.schedule(() -> unlessBusy(platform::readNow), Instant.EPOCH);
        try {
            askingAgent.get(AGENT_PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (TimeoutException | ExecutionException | CancellationException unanswered) {
            LOG.debug("The agent has not described the node yet.", unanswered);
        }
    }

    private static void unlessBusy(Runnable step) {
        try {
            step.run();
        } catch (Refusal | CancellationException busyOrStopping) {
            LOG.debug("A step of the look for drift is put off.", busyOrStopping);
        }
    }
}
