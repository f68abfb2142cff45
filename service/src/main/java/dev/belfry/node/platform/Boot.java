package dev.belfry.node.platform;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The node's boot ID and uptime. Belfry dates evidence by these because, unlike the wall clock, nobody can set them,
 * and a shell script can read them without starting another program.
 */
public final class Boot {
    private Boot() {}

    public static String id() {
        return read("/proc/sys/kernel/random/boot_id").strip();
    }

    public static long uptimeMs() {
        return Math.round(Double.parseDouble(read("/proc/uptime").split(" ")[0]) * 1000);
    }

    private static String read(String file) {
        try {
            return Files.readString(Path.of(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
