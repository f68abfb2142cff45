package dev.belfry.shell.client;

import static java.util.Objects.requireNonNull;

import dev.belfry.store.state.StateLocations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds whether a service is running by reading /proc/locks. Trying to take the service's lock would be worse: it needs
 * write access to the file, it could make a starting service fail, and on a network filesystem it would find a service
 * on another host.
 */
public final class FileLocks {
    private static final Pattern WRITE_LOCK =
            Pattern.compile("\\d+: POSIX +ADVISORY +WRITE (\\d+) (\\p{XDigit}+):(\\p{XDigit}+):(\\d+) .*");

    private FileLocks() {}

    /** Whether a service on this host is using {@code stateDir}. */
    public static boolean isRunning(Path stateDir) {
        try {
            return isHeld(stateDir.resolve(StateLocations.LOCK_FILE));
        } catch (IOException neverStarted) {
            return false;
        }
    }

    /** Whether a process on this host holds {@code file} locked. */
    private static boolean isHeld(Path file) throws IOException {
        Map<String, Object> stat = Files.readAttributes(file, "unix:dev,ino,uid");
        for (String line : Files.readAllLines(Path.of("/proc/locks"))) {
            Matcher lock = WRITE_LOCK.matcher(line);
            if (lock.matches() && lock.group(4).equals(Long.toUnsignedString((Long) requireNonNull(stat.get("ino"))))) {
                long device = device(Long.parseLong(lock.group(2), 16), Long.parseLong(lock.group(3), 16));
                // On Btrfs and overlayfs, stat and /proc/locks give different device numbers. There the lock counts if
                // the inode matches and its holder owns the file.
                if (Objects.equals(stat.get("dev"), device) || Objects.equals(stat.get("uid"), owner(lock.group(1)))) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Combines the two numbers as makedev(3) does. */
    private static long device(long major, long minor) {
        return (minor & 0xff) | (major << 8) | ((minor & ~0xffL) << 12);
    }

    private static @Nullable Object owner(String pid) {
        try {
            return Files.getAttribute(Path.of("/proc", pid), "unix:uid");
        } catch (IOException gone) {
            return null;
        }
    }
}
