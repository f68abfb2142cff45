package dev.belfry.runs;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Text;
import dev.belfry.model.machine.Node;
import dev.belfry.node.platform.Platform;
import java.time.Clock;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.dao.DataAccessException;
import org.springframework.stereotype.Component;
import tools.jackson.databind.node.ObjectNode;

/** Queues runs, and carries them out one at a time so that they do not disturb each other's timings. */
@Component
public final class Runs {
    static final int QUEUE_MAX = 32;

    private static final Logger LOG = LoggerFactory.getLogger(Runs.class);

    private final Map<String, RunKind<?>> kinds = new TreeMap<>();
    private final Map<Long, Active> active = new ConcurrentHashMap<>();
    /** Runs whose end could not be saved, as on a full disk. The store has them as queued. */
    private final Map<Long, Run> unrecorded = new ConcurrentHashMap<>();

    private final ThreadPoolExecutor executor = new ThreadPoolExecutor(
            1, 1, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(QUEUE_MAX), task -> new Thread(task, "runs"));
    private final RunStore store;
    private final Platform platform;
    private final ApplicationEventPublisher events;
    private final Clock clock;

    Runs(List<RunKind<?>> kinds, RunStore store, Platform platform, ApplicationEventPublisher events, Clock clock) {
        kinds.forEach(kind -> this.kinds.put(kind.name(), kind));
        this.store = store;
        this.platform = platform;
        this.events = events;
        this.clock = clock;
        store.unfinished().forEach(run -> recordEnd(cancelled(run, "The service stopped during this run.")));
    }

    /** Queues the run that {@code request} describes, or refuses it at once. */
    public Run start(ObjectNode request, String author) {
        String name = request.path("kind").asString("").toLowerCase(Locale.ROOT);
        RunKind<?> kind = kinds.get(name);
        if (kind == null) {
            throw Refusal.of(Finding.badValue("kind", name, kinds.keySet()));
        }
        requireRoom();
        Node node = platform.readNow();
        RunKind.Task task = kind.read(request.deepCopy().without("kind"), node);
        synchronized (this) {
            Active queued = record(name, node, author, task);
            Run run = queued.run;
            executor.execute(queued.work);
            return run;
        }
    }

    /**
     * Starts a run that must not wait in the queue, since another node keeps step with it. The caller must limit how
     * many of these run at once.
     *
     * @param release runs after the task, on its thread, even if the run is cancelled before the task begins
     */
    public synchronized Run startNow(String kind, Node node, String author, RunKind.Task task, Runnable release) {
        Active started = record(kind, node, author, task);
        started.advance(0);
        Runnable work = () -> {
            try {
                started.work.run();
            } finally {
                release.run();
            }
        };
        new Thread(work, "run-" + started.run.id()).start();
        return started.run;
    }

    private Active record(String kind, Node node, String author, RunKind.Task task) {
        requireRoom();
        Run run = new Run(
                store.nextId(),
                kind,
                Run.State.QUEUED,
                null,
                node.simulated(),
                0,
                author,
                clock.instant(),
                null,
                List.of(),
                null);
        store.save(run);
        Active recorded = new Active(run, task);
        active.put(run.id(), recorded);
        return recorded;
    }

    public Optional<Run> lastPassed(String kind) {
        return store.lastPassed(kind);
    }

    public Run get(long id) {
        Active running = active.get(id);
        return running != null
                ? running.current()
                : Optional.ofNullable(unrecorded.get(id))
                        .or(() -> store.find(id))
                        .orElseThrow(() -> Refusal.Kind.NOT_FOUND.refusal(
                                Code.NOT_FOUND,
                                "There is no run " + id + ".",
                                "Only the last " + RunStore.KEPT + " are kept."));
    }

    /** The run once it has ended. */
    public Run await(long id) {
        Active running = active.get(id);
        return running != null ? running.ended.join() : get(id);
    }

    public Run cancel(long id) {
        Active running = active.get(id);
        if (running != null) {
            running.cancel("The run was cancelled.");
        }
        return await(id);
    }

    /** Newest first, without their results. */
    public List<Run> before(long id, int limit) {
        return store.before(id, limit).stream()
                .map(run -> run.ended() ? run : get(run.id()))
                .toList();
    }

    /**
     * Cancels all runs as soon as the service begins to stop. Otherwise the web server's graceful stop would wait for
     * the callers who are waiting for them.
     */
    @EventListener(ContextClosedEvent.class)
    void stop() {
        active.values().forEach(running -> running.cancel("The service stopped during this run."));
        executor.shutdownNow();
    }

    private void recordEnd(Run last) {
        try {
            store.save(last);
        } catch (DataAccessException e) {
            LOG.error("Could not record run {}: {}", last.id(), Text.cause(e.getMostSpecificCause()));
            unrecorded.put(last.id(), last);
            unrecorded.keySet().removeIf(id -> id <= last.id() - RunStore.KEPT);
        }
    }

    private void requireRoom() {
        if (active.size() >= QUEUE_MAX || executor.isShutdown()) {
            throw Refusal.Kind.BUSY.refusal(
                    Code.BUSY, QUEUE_MAX + " runs are already waiting.", "Try again shortly, or cancel some.");
        }
    }

    private Run cancelled(Run run, String why) {
        Finding finding = Finding.info(Code.CANCELLED, why, "Start it again for a result.");
        return run.end(Run.State.CANCELLED, RunKind.Result.inconclusive(List.of(finding)), clock.instant());
    }

    private final class Active {
        private final CompletableFuture<Run> ended = new CompletableFuture<>();
        private final FutureTask<Boolean> work;
        private volatile Run run;

        Active(Run run, RunKind.Task task) {
            this.run = run;
            this.work = new FutureTask<>(() -> carryOut(task), true);
        }

        /** Waits while the run is ending, so that whoever sees its end also finds it counted, saved and off the queue. */
        synchronized Run current() {
            return run;
        }

        private void carryOut(RunKind.Task task) {
            RunKind.Result ended;
            try {
                advance(0);
                ended = task.run(this::advance);
            } catch (CancellationException e) {
                return;
            } catch (Refusal refusal) {
                ended = RunKind.Result.inconclusive(refusal.findings());
            } catch (RuntimeException e) {
                LOG.error("Run {} failed unexpectedly", run.id(), e);
                ended = RunKind.Result.inconclusive(List.of(Finding.internalError()));
            }
            end(run.end(Run.State.FINISHED, ended, clock.instant()));
        }

        private synchronized void advance(double done) {
            if (!run.ended()) {
                run = run.running(Math.min(1, Math.max(run.progress(), done)));
            }
        }

        synchronized void cancel(String why) {
            executor.remove(work);
            end(cancelled(run, why));
            work.cancel(true);
        }

        private synchronized void end(Run last) {
            if (run.ended()) {
                return;
            }
            run = last;
            try {
                events.publishEvent(last);
                recordEnd(last);
            } finally {
                active.remove(last.id());
                ended.complete(last);
            }
        }
    }
}
