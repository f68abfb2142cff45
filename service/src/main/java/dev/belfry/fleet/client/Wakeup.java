package dev.belfry.fleet.client;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Wakes a reconciling thread. Signals that arrive while it works count as one. */
public final class Wakeup {
    private static final Duration STOP_MAX = Duration.ofSeconds(10);

    private final Semaphore signals = new Semaphore(0);

    public void signal() {
        signals.release();
    }

    /** Returns at a signal, or after {@code timeout}. */
    public void await(Duration timeout) throws InterruptedException {
        if (signals.tryAcquire(timeout.toNanos(), TimeUnit.NANOSECONDS)) {
            signals.drainPermits();
        }
    }

    /** Interrupts a reconciling thread, and waits for it to end. */
    public static void stop(Thread thread) {
        thread.interrupt();
        try {
            thread.join(STOP_MAX.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
