package dev.belfry.node.limits;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.model.checks.LockedMemory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The limit on locked memory, which RDMA queues and buffers count against. */
public final class Memlock {
    private static final Pattern LIMIT = Pattern.compile("Max locked memory +(\\d{1,18}) ");

    private static final Pattern CAPABILITIES = Pattern.compile("(?m)^CapEff:\\s++(\\p{XDigit}{16})$");
    private static final long CAP_IPC_LOCK = 1L << 14;
    private static final Path HOST_USER_NAMESPACE = Path.of("user:[4026531837]");

    private Memlock() {}

    /**
     * The limit, in bytes, of the process whose directory in /proc this is. Empty if it has no limit, or that cannot be
     * read.
     */
    public static Optional<Long> of(Path proc) {
        try {
            Matcher limit = LIMIT.matcher(Files.readString(proc.resolve("limits")));
            return limit.find() && !isExempt(proc) ? Optional.of(Long.parseLong(limit.group(1))) : Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** CAP_IPC_LOCK lifts the limit, but not for the root of a rootless container. */
    private static boolean isExempt(Path proc) throws IOException {
        Matcher effective = CAPABILITIES.matcher(Files.readString(proc.resolve("status"), ISO_8859_1));
        Path users = proc.resolve("ns/user");
        return effective.find()
                && (Long.parseUnsignedLong(effective.group(1), 16) & CAP_IPC_LOCK) != 0
                && (!Files.isSymbolicLink(users)
                        || Files.readSymbolicLink(users).equals(HOST_USER_NAMESPACE));
    }

    /** For a process whose cards are not known, which needs at least enough for one. */
    public static Optional<Finding> check(String who, long limitBytes) {
        return check(who, limitBytes, 1);
    }

    /** A warning if the limit is too low for a UCX job on that many rails. A negative limit means unlimited. */
    public static Optional<Finding> check(String who, long limitBytes, int rails) {
        return limitBytes < 0 || limitBytes >= LockedMemory.ENOUGH_BYTES * Math.max(rails, 1)
                ? Optional.empty()
                : Optional.of(
                        Finding.warning(
                                Code.MEMLOCK_LIMIT,
                                who + " may lock only " + limitBytes / 1024 + " KiB, and a UCX job needs about "
                                        + (LockedMemory.ENOUGH_BYTES >> 20) + " MiB for each card that it uses.",
                                "Raise it: LimitMEMLOCK=infinity in its unit (slurmd's, for jobs), or memlock in limits.conf."));
    }
}
