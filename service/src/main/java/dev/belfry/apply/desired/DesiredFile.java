package dev.belfry.apply.desired;

import dev.belfry.apply.Applier;
import dev.belfry.apply.ApplyRequest;
import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.input.Requests;
import dev.belfry.common.input.TypedText;
import dev.belfry.common.text.Text;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.SettingsPatch;
import dev.belfry.store.publish.PublishedFiles;
import dev.belfry.store.revisions.Revisions;
import dev.belfry.store.standing.StandingFindings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.event.ApplicationStartedEvent;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.stereotype.Component;

/**
 * Applies a settings file at start and whenever its contents change. It is read rather than watched, because inotify
 * sees neither a network filesystem nor a swapped link.
 */
@Component
final class DesiredFile {
    private static final String SOURCE = "desired-file";
    private static final Logger LOG = LoggerFactory.getLogger(DesiredFile.class);
    private static final Duration RETRY_MAX = Duration.ofMinutes(5);

    /**
     * Which file, and how often it is read.
     *
     * @param desiredFile when empty, there is none
     */
    @ConfigurationProperties("belfry")
    record Properties(
            @DefaultValue("") String desiredFile,
            @DefaultValue("2s") Duration desiredFileInterval) {
        Properties {
            Requests.atLeast("belfry.desired-file-interval", desiredFileInterval, 50);
        }
    }

    /** The file's bytes, or why there are none. */
    private record Reading(ByteBuffer bytes, List<Finding> unreadable) {}

    private final Properties properties;
    private final Path file;
    private final Applier applier;
    private final Revisions revisions;
    private final StandingFindings standing;
    private final RollbackHold hold;
    private final PublishedFiles published;
    private final TaskScheduler scheduler;

    private volatile @Nullable Future<?> looking;
    private @Nullable Reading seen;
    private @Nullable Reading tried;
    /** The file's settings, unless they were refused. */
    private @Nullable Settings wanted;

    private @Nullable Duration retryAfter;
    private long triedNs;

    DesiredFile(
            Properties properties,
            Applier applier,
            Revisions revisions,
            StandingFindings standing,
            RollbackHold hold,
            PublishedFiles published,
            TaskScheduler scheduler) {
        this.properties = properties;
        this.file = Path.of(properties.desiredFile()).toAbsolutePath();
        this.applier = applier;
        this.revisions = revisions;
        this.standing = standing;
        this.hold = hold;
        this.published = published;
        this.scheduler = scheduler;
    }

    /**
     * Applies the file before the service reports ready, so that whatever waits for the service finds the settings
     * published.
     */
    @EventListener(ApplicationStartedEvent.class)
    void start() {
        if (!properties.desiredFile().isEmpty()) {
            seen = read();
            look();
            Duration interval = properties.desiredFileInterval();
            looking = scheduler.scheduleWithFixedDelay(
                    this::look, scheduler.getClock().instant().plus(interval), interval);
        }
    }

    /** Interrupts an apply that is probing, so that the service stops at once. */
    @EventListener(ContextClosedEvent.class)
    void stop() {
        Future<?> task = looking;
        if (task != null) {
            task.cancel(true);
        }
    }

    private synchronized void look() {
        Reading now = read();
        // A half-written settings file is often valid, so contents count only when two reads in a row agree.
        boolean still = now.equals(seen);
        seen = now;
        if (still && !now.equals(tried)) {
            attempt(now, properties.desiredFileInterval());
        } else if (still && retryAfter != null && System.nanoTime() - triedNs > retryAfter.toNanos()) {
            attempt(now, Collections.min(List.of(retryAfter.multipliedBy(2), RETRY_MAX)));
        }
        compare();
    }

    private Reading read() {
        try {
            // A missing file is not opened either, since a FIFO that had just appeared there would block the open.
            if (!Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()) {
                throw Refusal.of(Code.UNREADABLE, "It is not a regular file.", "Name a settings file.");
            }
            return new Reading(ByteBuffer.wrap(TypedText.readBytes(file)), List.of());
        } catch (Refusal refusal) {
            return new Reading(ByteBuffer.allocate(0), refusal.findings());
        } catch (IOException e) {
            return new Reading(
                    ByteBuffer.allocate(0), TypedText.unreadable(file, e).findings());
        }
    }

    @SuppressWarnings("ByteBufferBackingArray") // read() wraps a whole array
    private void attempt(Reading reading, Duration nextRetry) {
        boolean atStart = tried == null;
        tried = reading;
        wanted = null;
        retryAfter = null;
        try {
            Refusal.onError(reading.unreadable());
            byte[] contents = reading.bytes().array();
            Settings settings = SettingsPatch.readSettings(contents);
            boolean held = hold.holds(contents, settings) && !historyIsLost();
            if (!held && !(atStart && wouldOnlyFillNewPlaces(settings))) {
                applier.apply(ApplyRequest.of(settings, SOURCE, "From " + Text.quote(file.toString())));
            }
            wanted = settings;
        } catch (Refusal refusal) {
            retryAfter = mayPass(refusal) ? nextRetry : null;
            refused(refusal.inFile(file.toString()).findings());
        } catch (CancellationException shutdown) {
            tried = null;
        } catch (RuntimeException e) {
            LOG.error("Cannot apply {}.", file, e);
            retryAfter = nextRetry;
            refused(List.of(Finding.internalError()));
        }
        triedNs = System.nanoTime();
    }

    /**
     * Whether an apply would do nothing but copy the settings in force to newly configured places. A mere restart must
     * not do that, since it would bring the settings to jobs that have never had them.
     */
    private boolean wouldOnlyFillNewPlaces(Settings settings) {
        return !published.places().waiting().isEmpty()
                && !historyIsLost()
                && settings.equals(revisions.current().settings());
    }

    /** Whether the history has lost the published revision. If so, the desired file replaces those settings. */
    private boolean historyIsLost() {
        return published.revision() > revisions.current().revision();
    }

    /**
     * Whether a retry may succeed with the same file. At boot, ports and their GIDs often come after the service, and
     * UCX can be slow to answer.
     */
    private static boolean mayPass(Refusal refusal) {
        return Set.of(Refusal.Kind.UNAVAILABLE, Refusal.Kind.BUSY, Refusal.Kind.HELD)
                        .contains(refusal.kind())
                || refusal.findings().stream()
                        .anyMatch(finding -> finding.is(
                                Code.NO_DEVICE,
                                Code.UNKNOWN_DEVICE,
                                Code.UCX_UNAVAILABLE,
                                Code.PUBLISH_UNWRITABLE,
                                Code.PUBLISH_CONFLICT));
    }

    private void refused(List<Finding> findings) {
        Finding cause = findings.get(0);
        Finding summary = Finding.error(
                        Code.DESIRED_FILE_REFUSED,
                        file + " was refused (" + cause.code() + "), so the last good settings stay: "
                                + cause.message(),
                        cause.fix())
                .at(cause.where().inFile(file.toString()));
        standing.report(SOURCE, List.of(summary));
    }

    /** A change that was made by other means is reported and left alone, so that an emergency rollback holds. */
    private void compare() {
        if (wanted == null) {
            return;
        }
        Finding differs = Finding.warning(
                        Code.DESIRED_FILE_DIFFERS,
                        "The settings no longer match " + file + ". It applies again when it changes or, unless a"
                                + " rollback has been forced, when the service restarts.",
                        "Put the change in that file, or undo it.")
                .inFile(file);
        standing.report(SOURCE, wanted.equals(revisions.current().settings()) ? List.of() : List.of(differs));
    }
}
