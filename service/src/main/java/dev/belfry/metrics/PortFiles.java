package dev.belfry.metrics;

import static dev.belfry.metrics.Samples.Type.COUNTER;
import static dev.belfry.metrics.Samples.Type.GAUGE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.belfry.metrics.Samples.Family;
import io.prometheus.metrics.model.snapshots.Labels;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one device under {@code class/infiniband}. A file that is missing, fails or holds no number gives no sample. */
final class PortFiles {
    private static final int ENTRIES_MAX = 256;
    private static final int FILE_BYTES_MAX = 64;
    private static final Pattern NAME = Pattern.compile("[\\w.:-]{1,64}");
    private static final Pattern STATE_ID = Pattern.compile("(\\d{1,2}): .*");
    private static final Pattern GIGABITS = Pattern.compile("(\\d{1,6}(?:\\.\\d{1,3})?) Gb/sec.*");
    private static final double OCTETS_PER_DATA_UNIT = 4;

    private static final Family STATE =
            new Family(GAUGE, "belfry_port_state_id", "The port's state: 1 down, 2 init, 3 armed, 4 active");
    private static final Family PHYSICAL = new Family(
            GAUGE, "belfry_port_physical_state_id", "The link's state: 2 polling, 3 disabled, 5 up, 6 recovering");
    private static final Family RATE =
            new Family(GAUGE, "belfry_port_rate_bytes_per_second", "The link's signalling rate");
    private static final Family EVENTS =
            new Family(COUNTER, "belfry_port_events", "The port's other counters, by file name");
    private static final Family HW_EVENTS =
            new Family(COUNTER, "belfry_port_hw_events", "The port's hw_counters, by file name");
    private static final Map<String, Family> TRAFFIC = Map.of(
            "port_xmit_data",
                    new Family(COUNTER, "belfry_port_transmitted_bytes", "Data sent by the port, for all its users"),
            "port_rcv_data",
                    new Family(COUNTER, "belfry_port_received_bytes", "Data received by the port, for all its users"),
            "port_xmit_packets", new Family(COUNTER, "belfry_port_transmitted_packets", "Packets sent by the port"),
            "port_rcv_packets", new Family(COUNTER, "belfry_port_received_packets", "Packets received by the port"),
            "port_xmit_wait",
                    new Family(
                            COUNTER,
                            "belfry_port_transmit_wait_ticks",
                            "Ticks in which the port had data and sent none"));

    /** @param counter the file's name, in the families that are labelled with it */
    record Value(Family family, String port, @Nullable String counter, double value) {
        Labels labels(String device) {
            return counter == null
                    ? Labels.of("device", device, "port", port)
                    : Labels.of("counter", counter, "device", device, "port", port);
        }
    }

    private PortFiles() {}

    /** udev may rename a device to something like {@code ibp1s0}, and then only its driver tells. */
    static boolean isMlx5(File device) {
        try {
            return device.getName().startsWith("mlx5")
                    || Files.readSymbolicLink(device.toPath().resolve("device/driver"))
                            .getFileName()
                            .toString()
                            .startsWith("mlx5");
        } catch (IOException noDriver) {
            return false;
        }
    }

    static List<Value> read(File device) {
        List<Value> values = new ArrayList<>();
        for (File port : entries(new File(device, "ports"))) {
            String number = port.getName();
            leading(STATE_ID, new File(port, "state")).ifPresent(id -> values.add(new Value(STATE, number, null, id)));
            leading(STATE_ID, new File(port, "phys_state"))
                    .ifPresent(id -> values.add(new Value(PHYSICAL, number, null, id)));
            leading(GIGABITS, new File(port, "rate"))
                    .ifPresent(rate -> values.add(new Value(RATE, number, null, rate * 1e9 / 8)));
            for (File file : entries(new File(port, "counters"))) {
                count(file).ifPresent(count -> values.add(counter(number, file.getName(), count)));
            }
            for (File file : entries(new File(port, "hw_counters"))) {
                // lifespan is the driver's cache period in milliseconds.
                if (!file.getName().equals("lifespan")) {
                    count(file).ifPresent(count -> values.add(new Value(HW_EVENTS, number, file.getName(), count)));
                }
            }
        }
        return values;
    }

    static List<File> entries(File directory) {
        List<File> entries = new ArrayList<>();
        for (String name : requireNonNullElse(directory.list(), new String[0])) {
            if (entries.size() < ENTRIES_MAX && NAME.matcher(name).matches()) {
                entries.add(new File(directory, name));
            }
        }
        return entries;
    }

    private static Value counter(String port, String name, double count) {
        Family family = TRAFFIC.get(name);
        return family == null
                ? new Value(EVENTS, port, name, count)
                : new Value(family, port, null, name.endsWith("_data") ? count * OCTETS_PER_DATA_UNIT : count);
    }

    private static Optional<Double> count(File file) {
        try {
            long count = Long.parseUnsignedLong(text(file));
            return Optional.of(count >= 0 ? (double) count : (double) count + 0x1p64);
        } catch (NumberFormatException notAvailable) {
            return Optional.empty();
        }
    }

    private static Optional<Double> leading(Pattern pattern, File file) {
        Matcher matcher = pattern.matcher(text(file));
        return matcher.matches() ? Optional.of(Double.parseDouble(matcher.group(1))) : Optional.empty();
    }

    /** One read, since sysfs gives a whole attribute at once and a second call would only find the end. */
    private static String text(File file) {
        try (InputStream in = new FileInputStream(file)) {
            byte[] bytes = new byte[FILE_BYTES_MAX];
            return new String(bytes, 0, Math.max(0, in.read(bytes)), ISO_8859_1).strip();
        } catch (IOException unreadable) {
            return "";
        }
    }
}
