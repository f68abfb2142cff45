package dev.belfry.platform;

import dev.belfry.findings.Finding;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The limit on locked memory, which RDMA queues and buffers count against. */
public final class Memlock {
    /** The kernel's default since 5.16. Before that it was 64 KiB, under which UCX cannot make its queues. */
    private static final long ENOUGH_BYTES = 8 << 20;

    private static final Pattern LIMIT = Pattern.compile("Max locked memory +(\\d{1,18}) ");

    private Memlock() {}

    /** Of the process whose directory in /proc this is. Empty if it has no limit, or that cannot be read. */
    public static Optional<Long> of(Path proc) {
        try {
            Matcher limit = LIMIT.matcher(Files.readString(proc.resolve("limits")));
            return limit.find() ? Optional.of(Long.parseLong(limit.group(1))) : Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** A negative limit is none. */
    public static Optional<Finding> check(String who, long limitBytes) {
        return limitBytes < 0 || limitBytes >= ENOUGH_BYTES
                ? Optional.empty()
                : Optional.of(
                        Finding.warning(
                                "memlock_limit",
                                who + " may lock only " + limitBytes / 1024 + " KiB, so creating queues can fail.",
                                "Raise it: LimitMEMLOCK=infinity in its unit (slurmd's, for jobs), or memlock in limits.conf."));
    }
}
