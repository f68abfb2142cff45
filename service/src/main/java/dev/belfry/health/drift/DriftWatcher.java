package dev.belfry.health.drift;

import dev.belfry.apply.Applier;
import dev.belfry.apply.ApplyEnded;
import dev.belfry.apply.Ledger;
import dev.belfry.apply.ProvedNode;
import dev.belfry.common.files.FileStamp;
import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.findings.Severity;
import dev.belfry.health.verdict.Verdicts;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.node.platform.Platform;
import dev.belfry.node.ucx.InstalledUcx;
import dev.belfry.node.ucx.Resolvers;
import dev.belfry.node.ucx.UcxEndpoints;
import dev.belfry.store.publish.PublishedFiles;
import dev.belfry.store.revisions.Revision;
import dev.belfry.store.revisions.Revisions;
import dev.belfry.store.standing.StandingFindings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;

/** Keeps the {@code drift} and {@code node} standing findings true. While nothing changes, a look is a few calls of stat. */
@Component
final class DriftWatcher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DriftWatcher.class);

    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "drift"));
    private final DriftProperties properties;
    private final Applier applier;
    private final Ledger ledger;
    private final Revisions revisions;
    private final Platform platform;
    private final InstalledUcx ucx;
    private final PublishedFiles files;
    private final Resolvers resolvers;
    private final ProvedNode proved;
    private final StandingFindings standing;
    private final Repairs repairs;
    private final UcxEndpoints endpoints;
    private final Verdicts verdicts;
    private final PortStates ports;

    /** All that the last look depended on. */
    private volatile List<Object> judged = List.of();

    DriftWatcher(
            DriftProperties properties,
            Applier applier,
            Ledger ledger,
            Revisions revisions,
            Platform platform,
            InstalledUcx ucx,
            PublishedFiles files,
            Resolvers resolvers,
            ProvedNode proved,
            StandingFindings standing,
            UcxEndpoints endpoints,
            Verdicts verdicts,
            PortStates ports) {
        this.properties = properties;
        this.applier = applier;
        this.ledger = ledger;
        this.revisions = revisions;
        this.platform = platform;
        this.ucx = ucx;
        this.files = files;
        this.resolvers = resolvers;
        this.proved = proved;
        this.standing = standing;
        this.repairs = new Repairs(properties);
        this.endpoints = endpoints;
        this.verdicts = verdicts;
        this.ports = ports;
    }

    @EventListener(ApplicationReadyEvent.class)
    void start() {
        every(properties.interval(), Duration.ZERO, this::look);
        every(properties.nodeInterval(), properties.nodeInterval(), platform::tryReadCached);
    }

    /** At once, so that whoever has just mended something does not still see it reported. It never waits for UCX. */
    @EventListener
    @Order(0)
    void applied(ApplyEnded apply) {
        if (apply.outcome() != ApplyEnded.Outcome.REFUSED) {
            repairs.reset();
            judged = List.of();
            if (standing.drifted() || !standing.from(StandingFindings.NODE).isEmpty()) {
                Node node = platform.lastRead().orElse(null);
                safely(() ->
                        applier.withWriteLock(() -> judge(node == null ? UcxInstallation.NONE : node.ucx(), node)));
            }
        }
    }

    private void look() {
        safely(applier::checkDatabaseAndReserve);
        UcxInstallation installed = ucx.current();
        // A sidecar agent may not have been there when the service started.
        Node node = platform.lastRead().or(platform::tryReadCached).orElse(null);
        if (node != null && (ports.changed() || !node.ucx().equals(installed))) {
            safely(platform::readNow);
            node = platform.lastRead().orElseThrow().with(installed);
        }
        List<Object> inputs = new ArrayList<>(List.of(revisions.current().revision(), Optional.ofNullable(node)));
        files.paths().forEach(path -> inputs.add(FileStamp.of(path)));
        inputs.addAll(FileStamp.ofEach(installed.files()));
        for (InstalledUcx build : ucx.others()) {
            inputs.add(build.current());
            inputs.addAll(FileStamp.ofEach(build.current().files()));
        }
        if (!inputs.equals(judged)) {
            judged = review(installed, node) ? inputs : List.of();
        }
        verdicts.retrySaving();
    }

    /** UCX is asked outside the write lock, so that a slow one never holds up a forced rollback. */
    private boolean review(UcxInstallation installed, @Nullable Node node) {
        boolean settled = applier.withWriteLock(() -> judge(installed, node));
        if (node != null && endpoints.known(node).isEmpty()) {
            endpoints.ask(node);
        }
        verdicts.review();
        return settled;
    }

    /** Reports what has drifted. Tells whether that is settled, or a repair is still to come. */
    private boolean judge(UcxInstallation installed, @Nullable Node node) {
        Revision current = revisions.current();
        List<Finding> unrecorded = ledger.unrecorded();
        if (current.revision() == 0 || !unrecorded.isEmpty()) {
            standing.report(StandingFindings.DRIFT, unrecorded);
            return true;
        }
        FileDrift drift =
                FileDrift.find(current, files, resolvers.files(installed).asTheyAre(installed));
        List<Finding> findings = new ArrayList<>();
        if (drift.repairable() && repairs.take(System.nanoTime())) {
            try {
                applier.republish();
                LOG.warn(
                        "{} Belfry has written it again.",
                        drift.findings().get(0).message());
            } catch (Refusal failed) {
                findings.addAll(failed.findings());
            }
            drift = FileDrift.find(current, files, resolvers.files(installed).asTheyAre(installed));
        }
        findings.addAll(0, drift.findings());
        if (drift.repairable()) {
            repairs.givenUp().ifPresent(findings::add);
        }
        standing.report(StandingFindings.DRIFT, findings);
        if (node != null) {
            // A defeating line is drift, and has been reported as that.
            Stream<Finding> refusedNow = resolvers.of(current.settings(), node).findings().stream()
                    .filter(finding -> finding.severity() == Severity.ERROR && !finding.is(Code.SHADOWED));
            standing.report(
                    StandingFindings.NODE,
                    Stream.concat(refusedNow, proved.changes(current, node).stream())
                            .toList());
        }
        return !(drift.repairable() && repairs.pending());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // safely lets nothing escape
    private void every(Duration interval, Duration first, Runnable task) {
        timer.scheduleWithFixedDelay(() -> safely(task), first.toMillis(), interval.toMillis(), TimeUnit.MILLISECONDS);
    }

    private static void safely(Runnable task) {
        try {
            task.run();
        } catch (Refusal | CancellationException busyOrStopping) {
            LOG.debug("The look for drift is put off.", busyOrStopping);
        } catch (RuntimeException e) {
            LOG.error("The look for drift failed.", e);
        }
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
