package dev.belfry.health.verdict;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.Text;
import dev.belfry.model.verdict.Assessment;
import dev.belfry.model.verdict.Drift;
import dev.belfry.model.verdict.Snapshot;
import dev.belfry.model.verdict.Verdict;
import dev.belfry.model.verdict.VerdictChange;
import dev.belfry.node.platform.Boot;
import dev.belfry.node.platform.PortStates;
import dev.belfry.node.snapshot.Snapshots;
import dev.belfry.node.ucx.InstalledUcx;
import dev.belfry.node.ucx.UcxBuild;
import dev.belfry.store.revisions.Revision;
import dev.belfry.store.standing.StandingFindings;
import dev.belfry.store.state.Simulation;
import dev.belfry.store.state.StateDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.event.ApplicationStartedEvent;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.annotation.Order;
import org.springframework.dao.DataAccessException;
import org.springframework.stereotype.Component;

/**
 * Judges each new snapshot, and shows the result everywhere: in the verdict file, the history and the standing
 * findings, and as an event. It holds no rule; {@link Assessment} does.
 */
@Component
public final class Verdicts {
    private static final String SOURCE = "probe";
    private static final Logger LOG = LoggerFactory.getLogger(Verdicts.class);

    /** A verdict, and all that it was made from. */
    record Judged(Snapshot snapshot, Assessment assessment, Verdict verdict, OptionalLong staleAtUptimeMs) {}

    private final Snapshots snapshots;
    private final InstalledUcx installed;
    private final VerdictFile file;
    private final Lease lease;
    private final @Nullable Duration freshFor;
    private final VerdictHistory history;
    private final StandingFindings standing;
    private final ApplicationEventPublisher events;
    private final Clock clock;
    private volatile @Nullable Judged latest;
    private boolean written = true;
    private boolean recorded = true;
    private boolean stopped;

    Verdicts(
            CanaryProperties properties,
            DriftProperties drift,
            StateDirectory state,
            Simulation simulation,
            Snapshots snapshots,
            InstalledUcx installed,
            PortStates ports,
            VerdictHistory history,
            StandingFindings standing,
            ApplicationEventPublisher events,
            Clock clock) {
        this.snapshots = snapshots;
        this.installed = installed;
        this.file = new VerdictFile(properties.verdictPath(state), ports.directory());
        this.lease = new Lease(file.path(), drift.interval());
        this.freshFor = properties.freshFor();
        this.history = history;
        this.standing = standing;
        this.events = events;
        this.clock = clock;
        lease.end();
        snapshots.restore(file.evidence(simulation.enabled()));
    }

    /** The verdict as of the last look at the files. It never waits. */
    public Verdict latest() {
        Judged judged = latest;
        if (judged == null) {
            return Verdict.UNKNOWN;
        }
        return judged.staleAtUptimeMs().orElse(Long.MAX_VALUE) < Boot.uptimeMs()
                ? judged.verdict().asStale()
                : judged.verdict();
    }

    /** The verdict after a new look at the files and the ports. It waits for neither the agent nor UCX. */
    public Verdict now() {
        snapshots.look();
        // The lock keeps a caller from seeing a verdict that the file and the findings do not have yet.
        synchronized (this) {
            return latest();
        }
    }

    /** The errors that fail the latest verdict. Its other errors only keep it from passing. */
    public List<Finding> faults() {
        Judged judged = latest;
        return judged == null ? List.of() : judged.assessment().faults();
    }

    /** Whether a probe has passed for the revision, when it was applied or since. */
    public boolean verifies(Revision revision) {
        Judged judged = latest;
        return revision.verified()
                || (judged != null
                        && judged.verdict().revision() == revision.revision()
                        && judged.assessment().verifies(judged.snapshot().published()));
    }

    /**
     * Makes the first verdict. It waits for each UCX to describe itself, because a saved trial job counts only for a
     * build whose version is known.
     */
    @EventListener(ApplicationStartedEvent.class)
    void start() {
        installed.builds().forEach(UcxBuild::current);
        snapshots.look();
    }

    @EventListener
    @Order(0)
    synchronized void judge(Snapshot snapshot) {
        if (snapshot.reading() == null) {
            // The verdict file of the service's last run is left as it is. A failure in it still counts, and a pass
            // does not, since its lease has run out.
            standing.report(StandingFindings.DRIFT, Drift.of(snapshot).findings());
            return;
        }
        Assessment assessment = Assessment.of(snapshot);
        Instant since = history.last()
                .filter(change -> change.outcome() == assessment.outcome())
                .map(VerdictChange::at)
                .orElseGet(clock::instant);
        OptionalLong oldest = assessment.oldestUptimeMs();
        Judged before = latest;
        Judged judged = new Judged(
                snapshot,
                assessment,
                Verdict.of(snapshot, assessment, since),
                freshFor == null || oldest.isEmpty()
                        ? OptionalLong.empty()
                        : OptionalLong.of(oldest.getAsLong() + freshFor.toMillis()));
        latest = judged;
        write(judged);
        record(judged.verdict());
        report(assessment);
        if (before == null || !before.verdict().equals(judged.verdict())) {
            events.publishEvent(judged.verdict());
        }
    }

    /** Tells {@code belfry check} that the files have just been looked at, and saves what could not be saved before. */
    public synchronized void stillWatching() {
        Judged judged = latest;
        if (judged == null) {
            return;
        }
        if (!recorded) {
            record(judged.verdict());
        }
        if (!written || !Files.exists(file.path())) {
            write(judged);
        } else if (!stopped) {
            lease.renew();
        }
    }

    @EventListener(ContextClosedEvent.class)
    synchronized void stop() {
        stopped = true;
        lease.end();
    }

    private void report(Assessment assessment) {
        List<Finding> drift = assessment.drift().findings();
        standing.report(StandingFindings.DRIFT, drift);
        standing.report(StandingFindings.NODE, assessment.aboutNode());
        standing.report(
                SOURCE,
                assessment.findings().stream()
                        .filter(finding -> !drift.contains(finding)
                                && !assessment.aboutNode().contains(finding))
                        .toList());
    }

    private void write(Judged judged) {
        try {
            file.write(judged.verdict(), judged.staleAtUptimeMs(), judged.snapshot());
            written = true;
            if (!stopped) {
                lease.renew();
            }
        } catch (IOException e) {
            if (written) {
                LOG.error("Cannot write {}: {}.", file.path(), Text.cause(e));
            }
            written = false;
            lease.end();
            file.markInstead(judged.verdict().outcome());
        }
    }

    private void record(Verdict verdict) {
        try {
            history.note(verdict);
            recorded = true;
        } catch (DataAccessException e) {
            if (recorded) {
                LOG.error("Cannot write the history of verdicts: {}.", Text.cause(e));
            }
            recorded = false;
        }
    }
}
