package dev.belfry.node.platform;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** This boot of the node. Nobody can set its clock, and a shell script can read it with no other program. */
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
