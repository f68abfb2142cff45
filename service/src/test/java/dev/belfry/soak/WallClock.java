package dev.belfry.soak;

import dev.belfry.testing.Command;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Sets a service's time of day, through clock_jumps.c. The machine's own clock stays as it is. */
record WallClock(Path library, Path offset) {

    static WallClock in(Path directory) throws IOException {
        Path library = directory.resolve("clock.so");
        Path source = Tools.CHECKOUT.resolve("service/src/test/c/clock_jumps.c");
        Command.of(Tools.system("gcc"), "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library, source)
                .run()
                .ok();
        return new WallClock(library, Files.write(directory.resolve("clock-offset"), new byte[Long.BYTES]));
    }

    /** For a service that has the disk's faults too. */
    Map<String, String> environment(DiskFaults faults) {
        Map<String, String> environment = new HashMap<>(faults.environment());
        environment.put("LD_PRELOAD", faults.library() + " " + library);
        environment.put("CLOCK_OFFSET_FILE", offset.toString());
        return environment;
    }

    void set(Duration ahead) throws IOException {
        byte[] seconds = ByteBuffer.allocate(Long.BYTES)
                .order(ByteOrder.nativeOrder())
                .putLong(ahead.toSeconds())
                .array();
        Files.write(offset, seconds, StandardOpenOption.WRITE);
    }
}
