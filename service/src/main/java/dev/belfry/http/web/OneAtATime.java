package dev.belfry.http.web;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** Runs callers' work one at a time and in order, with a bounded queue and wait. It is reentrant. */
public final class OneAtATime {
    private static final Duration WAIT_MAX = Duration.ofSeconds(10);
    private static final int WAITING_MAX = 16;

    private final ReentrantLock lock = new ReentrantLock(true);
    private final int waitingMax;
    private final Duration waitMax;
    private final Finding busy;

    /** For a costly route that a reader may call: its calls take turns, with the default limits. */
    public OneAtATime() {
        this(Finding.error(Code.BUSY, "Other calls of this route are ahead of this one.", "Try again shortly."));
    }

    OneAtATime(Finding busy) {
        this(WAITING_MAX, WAIT_MAX, busy);
    }

    public OneAtATime(int waitingMax, Duration waitMax, Finding busy) {
        this.waitingMax = waitingMax;
        this.waitMax = waitMax;
        this.busy = busy;
    }

    public <T> T run(Supplier<T> work) {
        try {
            boolean full = !lock.isHeldByCurrentThread() && lock.getQueueLength() >= waitingMax;
            if (full || !lock.tryLock(waitMax.toSeconds(), TimeUnit.SECONDS)) {
                throw new Refusal(Refusal.Kind.BUSY, busy);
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
