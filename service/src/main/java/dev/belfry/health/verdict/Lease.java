package dev.belfry.health.verdict;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.belfry.common.files.WholeFile;
import dev.belfry.node.platform.Boot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The file beside the verdict that tells {@code belfry check} that a service still watches the node. It names the
 * service's process, so that its death shows at once. It also runs out, so that a service that hangs, or that can no
 * longer write, stops vouching too.
 */
final class Lease {
    private static final Logger LOG = LoggerFactory.getLogger(Lease.class);
    private static final Duration TERM_MIN = Duration.ofSeconds(30);
    private static final int LOOKS_A_TERM = 3;

    /** In /proc/PID/stat, counted from the field after the program's name. */
    private static final int START_TIME_FIELD = 19;

    private final Path path;
    private final Duration term;
    private @Nullable String process;

    Lease(Path verdict, Duration betweenLooks) {
        this.path = verdict.resolveSibling(verdict.getFileName() + ".watched");
        this.term = Collections.max(List.of(TERM_MIN, betweenLooks.multipliedBy(LOOKS_A_TERM)));
    }

    void renew() {
        write(Boot.uptimeMs() / 1000 + term.toSeconds());
    }

    void end() {
        if (Files.exists(path)) {
            write(0);
        }
    }

    /**
     * Overwrites the lease in place and at a fixed length, so that it needs no new space on a full disk. It is not
     * synced, because it need not outlast a crash.
     */
    private void write(long untilUptime) {
        try {
            byte[] bytes = "%-79s%n".formatted(untilUptime + " " + process()).getBytes(US_ASCII);
            if (Files.exists(path)) {
                Files.write(path, bytes, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
            } else {
                WholeFile.write(path, bytes, WholeFile.READABLE);
            }
        } catch (IOException e) {
            LOG.debug("Cannot write {}, so belfry check will know nothing once it has run out.", path, e);
        }
    }

    /** This process's id, start time and PID namespace, which no other process shares. */
    private String process() throws IOException {
        if (process == null) {
            String stat = Files.readString(Path.of("/proc/self/stat"));
            process = "%s %s %s"
                    .formatted(
                            stat.substring(0, stat.indexOf(' ')),
                            stat.substring(stat.lastIndexOf(") ") + 2).split(" ")[START_TIME_FIELD],
                            Files.getAttribute(Path.of("/proc/self/ns/pid"), "unix:ino"));
        }
        return process;
    }
}
