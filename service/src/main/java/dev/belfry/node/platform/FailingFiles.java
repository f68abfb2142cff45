package dev.belfry.node.platform;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.stereotype.Component;

/**
 * The counter files that have failed, and when each may be tried again. On some systems a counter always fails, and
 * every read of it writes a line to the kernel's log. So a file rests for a minute, then eight times as long after
 * each further failure, up to a day.
 */
@Component
public final class FailingFiles {
    private static final long FIRST_REST_NS = Duration.ofMinutes(1).toNanos();
    private static final long LONGEST_REST_NS = Duration.ofDays(1).toNanos();
    private static final int GROWTH = 8;

    private record Rest(long fromNs, long lengthNs) {}

    private final Map<Path, Rest> rests = new ConcurrentHashMap<>();
    private final LongSupplier nanoTime;

    @Autowired
    FailingFiles() {
        this(System::nanoTime);
    }

    public FailingFiles(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
    }

    public boolean resting(Path file) {
        Rest rest = rests.get(file);
        return rest != null && nanoTime.getAsLong() - rest.fromNs() < rest.lengthNs();
    }

    /** Records how a read of the file ended. */
    public void read(Path file, boolean succeeded) {
        if (succeeded) {
            rests.remove(file);
        } else {
            long nowNs = nanoTime.getAsLong();
            rests.merge(
                    file,
                    new Rest(nowNs, FIRST_REST_NS),
                    (last, first) -> new Rest(nowNs, Math.min(GROWTH * last.lengthNs(), LONGEST_REST_NS)));
        }
    }
}
