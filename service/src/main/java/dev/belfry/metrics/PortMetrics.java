package dev.belfry.metrics;

import dev.belfry.platform.DeviceSelection;
import dev.belfry.state.Simulation;
import dev.belfry.state.StateDirectory;
import dev.belfry.state.Sysfs;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.context.event.ApplicationStartedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;

/**
 * The ports' counters. Reading one is a firmware command, which can hang, so they are read in the background and a
 * scrape takes the last values. A device that hangs loses its own samples and no other's.
 */
@Component
class PortMetrics implements MultiCollector, AutoCloseable {
    private static final int STALE_AFTER_INTERVALS = 3;

    private final File devices;
    private final DeviceSelection selection;
    private final Duration interval;
    private final Map<String, Reading> readings = new ConcurrentHashMap<>();
    private final Set<String> beingRead = ConcurrentHashMap.newKeySet();
    private final ScheduledExecutorService timer;
    /** Grows by one thread for each device that hangs. */
    private final ExecutorService readers;

    private List<Reading> exported = List.of();
    private MetricSnapshots snapshots = MetricSnapshots.of();

    private record Reading(String device, long atNs, List<PortFiles.Value> values) {}

    @Autowired
    PortMetrics(
            Sysfs sysfs,
            Simulation simulation,
            StateDirectory state,
            DeviceSelection selection,
            PortProperties properties,
            PrometheusRegistry registry) {
        this(sysfs.rdmaRoot(simulation, state), selection, properties.interval());
        registry.register(this);
    }

    PortMetrics(Path sysfsRoot, DeviceSelection selection, Duration interval) {
        this.devices = sysfsRoot.resolve("class/infiniband").toFile();
        this.selection = selection;
        this.interval = interval;
        CustomizableThreadFactory threads = new CustomizableThreadFactory("ports-");
        threads.setDaemon(true);
        timer = Executors.newSingleThreadScheduledExecutor(threads);
        readers = Executors.newCachedThreadPool(threads);
    }

    /** Not sooner, because the software NIC's tree is made when the agent starts. */
    @EventListener(ApplicationStartedEvent.class)
    void start() {
        if (!interval.isZero()) {
            var unused = timer.scheduleAtFixedRate(
                    () -> readers.execute(this::sweep), 0, interval.toNanos(), TimeUnit.NANOSECONDS);
        }
    }

    private void sweep() {
        List<File> present = PortFiles.entries(devices).stream()
                .filter(device -> selection.selects(device.getName()) && PortFiles.isMlx5(device))
                .toList();
        readings.keySet().retainAll(present.stream().map(File::getName).toList());
        for (File device : present) {
            String name = device.getName();
            if (beingRead.add(name)) {
                try {
                    readings.put(name, new Reading(name, System.nanoTime(), PortFiles.read(device)));
                } finally {
                    beingRead.remove(name);
                }
            }
        }
    }

    @Override
    public synchronized MetricSnapshots collect() {
        long oldestNs = System.nanoTime() - STALE_AFTER_INTERVALS * interval.toNanos();
        List<Reading> fresh = readings.values().stream()
                .filter(reading -> reading.atNs() - oldestNs > 0)
                .toList();
        if (!fresh.equals(exported)) {
            Samples samples = new Samples();
            for (Reading reading : fresh) {
                reading.values()
                        .forEach(each -> samples.add(each.family(), each.labels(reading.device()), each.value()));
            }
            snapshots = samples.snapshots();
            exported = fresh;
        }
        return snapshots;
    }

    @Override
    public void close() {
        timer.shutdownNow();
        readers.shutdownNow();
    }
}
