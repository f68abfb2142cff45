package dev.belfry.apply;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.http.web.OneAtATime;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * An apply holds the apply lock while it probes, which can take minutes behind other runs, and the write lock only while
 * it writes. A forced rollback takes just the write lock, and so goes ahead of the others.
 */
final class ApplyLocks {
    private static final int WAITING_MAX = 64;
    private static final Duration WAIT_MAX = Duration.ofMinutes(2);
    private static final Finding BUSY = Finding.error(
            Code.BUSY,
            "Other applies are ahead of this one.",
            "Try again shortly. belfry runs shows any run that holds them up.");

    private final OneAtATime applyLock = new OneAtATime(WAITING_MAX, WAIT_MAX, BUSY);
    private final OneAtATime writeLock = new OneAtATime(WAITING_MAX, WAIT_MAX, BUSY);
    private final AtomicLong forcedRollbacks = new AtomicLong();

    <T> T withApplyLock(Supplier<T> work) {
        return applyLock.run(work);
    }

    <T> T withWriteLock(Supplier<T> work) {
        return writeLock.run(work);
    }

    /** The number of forced rollbacks so far, whether or not they changed anything. */
    long forcedRollbacks() {
        return forcedRollbacks.get();
    }

    /** The caller must hold the write lock, so that no apply publishes between the rollback and its count. */
    void countForcedRollback() {
        forcedRollbacks.incrementAndGet();
    }

    /** An apply that was asked for before an emergency rollback must not undo it. */
    void refuseIfForcedSince(long count) {
        if (forcedRollbacks.get() > count) {
            throw new Refusal(
                    Refusal.Kind.STALE,
                    Finding.error(
                            Code.STALE_REVISION,
                            "A forced rollback was made while this apply was under way.",
                            "See why with belfry history, and apply again if you still mean to."));
        }
    }
}
