package dev.belfry.health.metrics;

import dev.belfry.node.platform.DeviceSelection;
import dev.belfry.node.platform.FailingFiles;
import dev.belfry.node.platform.Sysfs;
import dev.belfry.store.state.Simulation;
import dev.belfry.store.state.StateDirectory;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;

/**
 * The ports' counters. Reading one is a firmware command, so only a scrape has them read. A command can hang, so
 * another thread reads them, and a device that hangs loses its own samples and no other's.
 */
@Component
class PortMetrics extends Metrics implements AutoCloseable {
    /** How long a scrape waits for fresh values before it takes the last ones. */
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private final File devices;
    private final DeviceSelection selection;
    private final FailingFiles failing;
    private final Duration interval;
    private final Map<String, Reading> readings = new ConcurrentHashMap<>();
    /**
     * Each device's reader. A sweep removes the reader while it uses it, so later sweeps skip a device whose read has
     * hung.
     */
    private final Map<String, AtomicReference<@Nullable DeviceReader>> idle = new ConcurrentHashMap<>();

    /** Grows by one thread for each device that hangs. */
    private final ExecutorService readers;

    private long sweeps;
    private long sweptNs;
    /** What the meters show, so that a scrape that finds the same readings does no work. */
    private List<Reading> shown = List.of();

    private record Reading(long sweep, List<PortFiles.Value> values) {}

    @Autowired
    PortMetrics(
            Sysfs sysfs,
            Simulation simulation,
            StateDirectory state,
            DeviceSelection selection,
            FailingFiles failing,
            PortProperties properties) {
        this(sysfs.rdmaRoot(simulation, state), selection, failing, properties.interval());
    }

    PortMetrics(Path sysfsRoot, DeviceSelection selection, FailingFiles failing, Duration interval) {
        this.devices = sysfsRoot.resolve("class/infiniband").toFile();
        this.selection = selection;
        this.failing = failing;
        this.interval = interval;
        CustomizableThreadFactory threads = new CustomizableThreadFactory("ports-");
        threads.setDaemon(true);
        readers = Executors.newCachedThreadPool(threads);
        for (PortFamily family : PortFamily.values()) {
            if (family.counter) {
                counter(family.meter, family.description, rows -> add(rows, family));
            } else {
                gauge(family.meter, family.description, rows -> add(rows, family));
            }
        }
    }

    @Override
    synchronized void refresh() {
        if (!interval.isZero() && (sweeps == 0 || System.nanoTime() - sweptNs >= interval.toNanos())) {
            long number = ++sweeps;
            sweptNs = System.nanoTime();
            CompletableFuture.runAsync(() -> sweep(number), readers)
                    .completeOnTimeout(null, PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        }
        // A slow device keeps its values from the previous sweep. One that has missed two sweeps has hung, and gives no
        // values.
        List<Reading> current = readings.values().stream()
                .filter(reading -> reading.sweep() >= sweeps - 1)
                .toList();
        if (!current.equals(shown)) {
            shown = current;
            super.refresh();
        }
    }

    private void sweep(long number) {
        List<File> present = PortFiles.entries(devices).stream()
                .filter(device -> selection.selects(device.getName()) && PortFiles.isMlx5(device))
                .toList();
        List<String> names = present.stream().map(File::getName).toList();
        readings.keySet().retainAll(names);
        idle.keySet().stream().filter(name -> !names.contains(name)).forEach(this::forget);
        for (File device : present) {
            String name = device.getName();
            var place = idle.computeIfAbsent(name, absent -> new AtomicReference<>(new DeviceReader(device, failing)));
            DeviceReader reader = place.getAndSet(null);
            if (reader != null) {
                try {
                    readings.put(name, new Reading(number, reader.read()));
                } finally {
                    place.set(reader);
                }
            }
        }
    }

    /** A reader that is in use is left for a later sweep. */
    private void forget(String name) {
        idle.computeIfPresent(name, (same, place) -> {
            DeviceReader reader = place.getAndSet(null);
            if (reader == null) {
                return place;
            }
            reader.close();
            return null;
        });
    }

    private void add(Rows rows, PortFamily family) {
        shown.stream()
                .flatMap(reading -> reading.values().stream())
                .filter(value -> value.source().family() == family)
                .forEach(value -> rows.add(value.source().tags(), value.value()));
    }

    @Override
    public void close() {
        readers.shutdownNow();
        idle.keySet().forEach(this::forget);
    }
}
