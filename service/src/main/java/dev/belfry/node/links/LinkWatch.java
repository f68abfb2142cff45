package dev.belfry.node.links;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.model.links.RailHistory;
import dev.belfry.model.links.RailLinks;
import dev.belfry.model.links.Speeds;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Rail;
import dev.belfry.node.platform.FailingFiles;
import dev.belfry.node.platform.Platform;
import dev.belfry.node.platform.PortStates;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.boot.context.event.ApplicationStartedEvent;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.event.EventListener;
import org.springframework.core.task.TaskRejectedException;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.stereotype.Component;

/**
 * Looks at each rail's links on a timer, and publishes {@link Changed} when they differ. Virtual functions are left
 * out, because their names are reused, and one that no pod holds stays in INIT though nothing is wrong.
 */
@Component
public final class LinkWatch {
    public record Changed() {}

    private final Platform platform;
    private final LinkFiles files;
    private final RailHistories histories;
    private final LinkProperties properties;
    private final TaskScheduler scheduler;
    private final ApplicationEventPublisher events;
    private final Clock clock;

    /** Each port's count of drops at the last look. The first look only sets it, so a reboot is no drop. */
    private final Map<Rail, Long> drops = new HashMap<>();

    private final Map<Rail, Long> waitingSinceNs = new HashMap<>();

    /** Whether a look for a change of the node has yet to begin. Further changes share that look. */
    private final AtomicBoolean lookQueued = new AtomicBoolean();

    private volatile List<RailLinks> latest = List.of();

    LinkWatch(
            Platform platform,
            PortStates ports,
            FailingFiles failing,
            RailHistories histories,
            LinkProperties properties,
            TaskScheduler scheduler,
            ApplicationEventPublisher events,
            Clock clock) {
        this.platform = platform;
        this.files = new LinkFiles(ports.directory(), failing);
        this.histories = histories;
        this.properties = properties;
        this.scheduler = scheduler;
        this.events = events;
        this.clock = clock;
    }

    /** As of the last look. Never waits. */
    public List<RailLinks> latest() {
        return latest;
    }

    /** Takes each link as it is now for its best, and forgets every drop. */
    public synchronized void accept() {
        histories.forget();
        drops.clear();
        look();
    }

    @EventListener(ApplicationStartedEvent.class)
    void start() {
        var unused = scheduler.scheduleWithFixedDelay(this::look, properties.interval());
    }

    /**
     * A port that comes back may have trained differently. A file can hang, so the caller does not wait for the look,
     * and only one look is queued, since each takes a thread of the shared scheduler.
     */
    @EventListener(Node.class)
    void nodeChanged() {
        if (lookQueued.getAndSet(true)) {
            return;
        }
        try {
            var unused =
                    scheduler.schedule(this::queuedLook, scheduler.getClock().instant());
        } catch (TaskRejectedException stopping) {
            // The next start looks again.
        }
    }

    private synchronized void queuedLook() {
        lookQueued.set(false);
        look();
    }

    private synchronized void look() {
        List<RailLinks> next = platform.lastRead().map(Node::devices).orElse(List.of()).stream()
                .filter(device -> !device.virtualFunction() && !device.managesSwitches())
                .flatMap(device -> device.ports().stream().map(port -> lookAt(device, port)))
                .toList();
        waitingSinceNs.keySet().retainAll(next.stream().map(RailLinks::rail).toList());
        if (!next.equals(latest)) {
            latest = next;
            events.publishEvent(new Changed());
        }
    }

    private RailLinks lookAt(Device device, Device.Port port) {
        Rail rail = new Rail(device.name(), port.number());
        Speeds speeds = files.speeds(rail);
        RailHistory history =
                histories.of(rail).after(speeds, newDrops(rail), clock.instant(), properties.flapWindow());
        histories.put(rail, history);
        return new RailLinks(rail, speeds, history, unmanaged(rail));
    }

    /**
     * How often the link has gone down since the last look. A count that has fallen was reset, as by a reload of the
     * driver, and adds none.
     */
    private long newDrops(Rail rail) {
        return files.drops(rail).stream()
                .map(count -> count - requireNonNullElse(drops.put(rail, count), count))
                .filter(added -> added > 0)
                .sum();
    }

    private boolean unmanaged(Rail rail) {
        if (!files.awaitsSubnetManager(rail)) {
            waitingSinceNs.remove(rail);
            return false;
        }
        long nowNs = System.nanoTime();
        return nowNs - waitingSinceNs.computeIfAbsent(rail, first -> nowNs)
                >= properties.initGrace().toNanos();
    }
}
