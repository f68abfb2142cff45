package dev.belfry.fleet.client;

import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * Tracks when one watch is known to have been alive. A quiet watch and a dead one look alike, so the only proof is its
 * renewal: one that comes on time, at the first try, shows that the watch was alive since the renewal before.
 */
final class Freshness {
    private static final Duration GRACE = Duration.ofSeconds(5);

    private final long lifeMinNs;
    private final long silenceMaxNs;
    private final LongSupplier clockNs;
    private long heardNs;
    private long unbrokenSinceNs;
    private int attempts;

    Freshness(Duration watchTimeout, LongSupplier clockNs) {
        this.lifeMinNs = watchTimeout.dividedBy(2).toNanos();
        this.silenceMaxNs = watchTimeout.plus(GRACE).toNanos();
        this.clockNs = clockNs;
        listed();
    }

    /** Records a fresh list. Changes before it may have been missed, so the unbroken period starts again. */
    synchronized void listed() {
        heardNs = clockNs.getAsLong();
        unbrokenSinceNs = heardNs;
    }

    synchronized void watchRequested() {
        attempts++;
    }

    synchronized void watchOpened() {
        // A server may accept each watch, and end it at once with an error.
        boolean endedEarly = clockNs.getAsLong() - heardNs < lifeMinNs;
        if (attempts > 1 || endedEarly || silent()) {
            listed();
        }
        attempts = 0;
        heardNs = clockNs.getAsLong();
    }

    /** Whether a renewal is overdue. */
    synchronized boolean silent() {
        return clockNs.getAsLong() - heardNs > silenceMaxNs;
    }

    /**
     * For how long after {@code startNs} the watch is known to have been alive, with no break since. An outage that
     * broke this watch may have broken the nodes' watches too, so the time that the nodes need to reconnect is not
     * counted.
     */
    synchronized Duration knownSince(long startNs) {
        long recoveredNs = unbrokenSinceNs + silenceMaxNs + GRACE.toNanos();
        return Duration.ofNanos(Math.max(0, Math.min(heardNs - startNs, heardNs - recoveredNs)));
    }
}
