package dev.belfry.node.cxl;

import dev.belfry.common.findings.Refusal;
import dev.belfry.node.platform.Sysfs;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.stereotype.Component;

/**
 * Scans for CXL devices once as the service starts, and then on request, at most once in 5 s. That limits the load that
 * readers can put on the PCI bus.
 */
@Component
public final class CxlScans {
    private static final Logger LOG = LoggerFactory.getLogger(CxlScans.class);
    private static final Duration FRESH_FOR = Duration.ofSeconds(5);

    private final Path root;
    private final TaskScheduler scheduler;
    private volatile @Nullable Inventory last;
    private long lastNs;

    CxlScans(Sysfs sysfs, TaskScheduler scheduler) {
        this.scheduler = scheduler;
        this.root = sysfs.root();
    }

    synchronized Inventory recent() {
        Inventory known = last;
        if (known == null || System.nanoTime() - lastNs > FRESH_FOR.toNanos()) {
            known = Inventory.read(root);
            last = known;
            lastNs = System.nanoTime();
        }
        return known;
    }

    /**
     * The current error totals of each device and port of the last scan, by address. They come from the kernel's own
     * counters, so no device is read.
     */
    public Map<String, Errors> errors() {
        Map<String, Errors> errors = new TreeMap<>();
        Stream.ofNullable(last)
                .flatMap(known -> Stream.concat(
                        known.devices().stream().map(CxlDevice::address),
                        known.bridges().stream().map(Inventory.Bridge::address)))
                .forEach(address -> errors.put(
                        address,
                        Errors.read(new Attributes(root.resolve(Inventory.PCI).resolve(address)))));
        return errors;
    }

    @EventListener(ApplicationReadyEvent.class)
    @SuppressWarnings("FutureReturnValueIgnored") // the scheduler logs a failure
    void scanInBackground() {
        var unused = scheduler.schedule(
                () -> {
                    try {
                        recent();
                    } catch (Refusal unreadable) {
                        LOG.warn("No CXL inventory: {}", unreadable.getMessage());
                    }
                },
                Instant.now());
    }
}
