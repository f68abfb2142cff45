package dev.belfry.apply;

import dev.belfry.findings.Finding;
import dev.belfry.findings.Refusal;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * Who may go next. An apply holds its turn while it probes, which can take minutes behind other runs, and the pen only
 * while it writes. A forced rollback needs just the pen, and so goes ahead of them all.
 */
final class Turns {
    private static final int WAITING_MAX = 64;
    private static final Duration WAIT_MAX = Duration.ofMinutes(2);

    private final ReentrantLock turn = new ReentrantLock(true);
    private final ReentrantLock pen = new ReentrantLock(true);
    private volatile long lastForced;

    <T> T inTurn(Supplier<T> work) {
        return holding(turn, work);
    }

    <T> T withPen(Supplier<T> work) {
        return holding(pen, work);
    }

    /** Call it with the pen. */
    void forced(long revision) {
        lastForced = revision;
    }

    /** An apply that was asked for before an emergency rollback must not undo it. */
    void refuseIfForcedAfter(long revision) {
        if (lastForced > revision) {
            throw new Refusal(
                    Refusal.Kind.STALE,
                    Finding.error(
                            "stale_revision",
                            "A forced rollback made revision " + lastForced + " while this apply was under way.",
                            "See why with belfry history, and apply again if you still mean to."));
        }
    }

    private static <T> T holding(ReentrantLock lock, Supplier<T> work) {
        try {
            if ((!lock.isHeldByCurrentThread() && lock.getQueueLength() >= WAITING_MAX)
                    || !lock.tryLock(WAIT_MAX.toSeconds(), TimeUnit.SECONDS)) {
                throw new Refusal(
                        Refusal.Kind.BUSY,
                        Finding.error(
                                "busy",
                                "Other applies are ahead of this one.",
                                "Try again shortly. belfry runs shows any run that holds them up."));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        }
        try {
            return work.get();
        } finally {
            lock.unlock();
        }
    }
}
