package dev.belfry.shell.command;

import dev.belfry.shell.client.Client;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.jline.utils.Signals;

/** Turns Ctrl-C into an interrupt, which {@link #pause} and {@link Client} throw as a CancellationException. */
public final class Interrupts {
    private Interrupts() {}

    /** Runs {@code work} so that Ctrl-C interrupts its thread, instead of ending the process. */
    public static <T> T during(Supplier<T> work) {
        Object previous = Signals.register("INT", Thread.currentThread()::interrupt);
        try {
            return work.get();
        } finally {
            Signals.unregister("INT", previous);
            Thread.interrupted();
        }
    }

    public static void pause(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            throw new CancellationException();
        }
    }
}
