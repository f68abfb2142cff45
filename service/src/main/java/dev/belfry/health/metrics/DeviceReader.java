package dev.belfry.health.metrics;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.belfry.node.platform.FailingFiles;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads the counters of one device's ports. Its files stay open, because finding and opening them costs several times
 * what reading them does. Not thread-safe.
 */
final class DeviceReader implements AutoCloseable {
    /** sysfs does not always change a directory's time when a driver adds a file to it. */
    private static final int READS_BETWEEN_OPENS = 64;

    private final File device;
    private final FailingFiles failing;
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(64);
    private final Map<PortFiles.Source, FileChannel> open = new LinkedHashMap<>();
    private final Map<File, Long> directories = new HashMap<>();
    private int readsLeft;

    DeviceReader(File device, FailingFiles failing) {
        this.failing = failing;
        this.device = device;
    }

    /** A file that is missing, fails or holds no number gives no value. A port's state and rate are always tried. */
    List<PortFiles.Value> read() {
        if (--readsLeft < 0
                || directories.entrySet().stream()
                        .anyMatch(each -> each.getKey().lastModified() != each.getValue())) {
            reopen();
        }
        List<PortFiles.Value> values = new ArrayList<>(open.size());
        open.forEach((source, channel) -> {
            boolean counter = source.family().counter;
            if (counter && failing.resting(source.file())) {
                return;
            }
            double value = source.parser().applyAsDouble(text(channel));
            if (counter) {
                failing.read(source.file(), !Double.isNaN(value));
            }
            if (!Double.isNaN(value)) {
                values.add(new PortFiles.Value(source, value));
            }
        });
        return values;
    }

    private void reopen() {
        close();
        readsLeft = READS_BETWEEN_OPENS;
        for (PortFiles.Source source :
                PortFiles.sources(device, directory -> directories.put(directory, directory.lastModified()))) {
            try {
                open.put(source, FileChannel.open(source.file()));
            } catch (IOException unreadable) {
                // It gives no sample.
            }
        }
    }

    /** A read at offset 0 makes sysfs fetch a fresh value from the driver. */
    private String text(FileChannel channel) {
        try {
            channel.read(buffer.clear(), 0);
            byte[] bytes = new byte[buffer.flip().remaining()];
            buffer.get(bytes);
            return new String(bytes, ISO_8859_1).trim();
        } catch (IOException unreadable) {
            return "";
        }
    }

    @Override
    public void close() {
        for (FileChannel channel : open.values()) {
            try {
                channel.close();
            } catch (IOException e) {
                // Nothing was written, so nothing is lost.
            }
        }
        open.clear();
        directories.clear();
    }
}
