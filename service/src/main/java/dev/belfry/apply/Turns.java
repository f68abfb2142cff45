package dev.belfry.apply;

import dev.belfry.findings.Finding;
import dev.belfry.findings.Refusal;
import dev.belfry.web.Turnstile;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * Who may go next. An apply holds its turn while it probes, which can take minutes behind other runs, and the pen only
 * while it writes. A forced rollback needs just the pen, and so goes ahead of them all.
 */
final class Turns {
    private static final int WAITING_MAX = 64;
    private static final Duration WAIT_MAX = Duration.ofMinutes(2);
    private static final Finding BUSY = Finding.error(
            "busy",
            "Other applies are ahead of this one.",
            "Try again shortly. belfry runs shows any run that holds them up.");

    private final Turnstile turn = new Turnstile(WAITING_MAX, WAIT_MAX, BUSY);
    private final Turnstile pen = new Turnstile(WAITING_MAX, WAIT_MAX, BUSY);
    private volatile long lastForced;

    <T> T inTurn(Supplier<T> work) {
        return turn.pass(work);
    }

    <T> T withPen(Supplier<T> work) {
        return pen.pass(work);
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
}
