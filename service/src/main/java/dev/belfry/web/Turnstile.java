package dev.belfry.web;

import dev.belfry.findings.Finding;
import dev.belfry.findings.Refusal;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Bounds what a costly reader's route can take: a few calls at a time, and a short wait for the rest. */
public final class Turnstile {
    private static final Duration WAIT_MAX = Duration.ofSeconds(10);
    private static final int WAITING_MAX = 16;

    private final Semaphore places;

    public Turnstile(int places) {
        this.places = new Semaphore(places, true);
    }

    public <T> T pass(Supplier<T> work) {
        try {
            if (places.getQueueLength() >= WAITING_MAX || !places.tryAcquire(WAIT_MAX.toSeconds(), TimeUnit.SECONDS)) {
                throw new Refusal(
                        Refusal.Kind.BUSY,
                        Finding.error(
                                "busy", "Other calls of this route are ahead of this one.", "Try again shortly."));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        }
        try {
            return work.get();
        } finally {
            places.release();
        }
    }
}
