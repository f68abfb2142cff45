package dev.belfry.fleet.client;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Runs a reconciler's passes on a scheduler of its own: one at a time, when woken and when the last pass asked to be.
 * Wake-ups that arrive during a pass count as one.
 */
public final class Passes implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Passes.class);
    private static final Duration AFTER_A_FAULT = Duration.ofSeconds(5);
    private static final int STOP_SECONDS_MAX = 10;

    private final ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler();
    private final AtomicBoolean woken = new AtomicBoolean();
    private volatile @Nullable Supplier<Duration> pass;
    private @Nullable Future<?> timer;

    public Passes(String threadName) {
        scheduler.setThreadNamePrefix(threadName + "-");
        scheduler.setRemoveOnCancelPolicy(true);
        scheduler.setAwaitTerminationSeconds(STOP_SECONDS_MAX);
        scheduler.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardPolicy());
        scheduler.initialize();
    }

    /** Starts running {@code each}, which returns how long to wait for a wake-up before the next. */
    public void start(Supplier<Duration> each) {
        pass = each;
        wake();
    }

    public void wake() {
        if (woken.compareAndSet(false, true)) {
            scheduler.execute(this::run);
        }
    }

    private void run() {
        woken.set(false);
        Supplier<Duration> each = pass;
        if (each == null) {
            return;
        } else if (timer != null) {
            timer.cancel(false);
        }
        Duration pause = AFTER_A_FAULT;
        try {
            pause = each.get();
        } catch (RuntimeException e) {
            LOG.error("Reconciling failed. Trying again.", e);
        }
        timer = scheduler.schedule(this::wake, scheduler.getClock().instant().plus(pause));
    }

    /** Interrupts the pass that is running, and waits for it to end. */
    @Override
    public void close() {
        scheduler.shutdown();
    }
}
