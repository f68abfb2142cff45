package dev.belfry.node.platform;

import dev.belfry.common.findings.Refusal;
import dev.belfry.model.machine.AgentInfo;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Rail;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.verdict.NodeReading;
import dev.belfry.node.agent.Agent;
import dev.belfry.node.ucx.InstalledUcx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.stereotype.Component;

/** Looks at the node through the agent, and remembers what it saw. A node that has changed is published as an event. */
@Component
public final class Platform {
    private static final Duration FRESH_FOR = Duration.ofSeconds(5);
    /** How long a reader waits for a look that another caller has begun. */
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private final Agent agent;
    private final InstalledUcx ucx;
    private final DeviceSelection selection;
    private final PortStates ports;
    private final ApplicationEventPublisher events;
    private final ReentrantLock looking = new ReentrantLock();
    private volatile @Nullable NodeReading last;
    /** When the last look ended, well or badly. */
    private volatile long lookedNs;
    /** Why the last look failed, or null if it succeeded. */
    private @Nullable Refusal refused;

    Platform(
            Agent agent,
            InstalledUcx ucx,
            DeviceSelection selection,
            PortStates ports,
            ApplicationEventPublisher events) {
        this.ports = ports;
        this.agent = agent;
        this.ucx = ucx;
        this.selection = selection;
        this.events = events;
    }

    /** The node now. Refuses if the agent is away, and callers who waited together for it share one refusal. */
    public Node readNow() {
        long askedNs = System.nanoTime();
        looking.lock();
        try {
            if (refused != null && lookedNs - askedNs > 0) {
                throw refused;
            }
            return look();
        } finally {
            looking.unlock();
        }
    }

    /**
     * The node at most 5 s ago, which bounds what readers can cost the devices. While the agent is away or slow, the
     * node as last seen. Refuses only if it has never been seen.
     */
    public Node readCached() {
        if (last == null) {
            return readNow();
        } else if (stale() && takeTurn()) {
            try {
                if (stale()) {
                    return look();
                }
            } catch (Refusal away) {
                // The node as last seen is returned, and its agent's status shows the failure.
            } finally {
                looking.unlock();
            }
        }
        return lastRead().orElseThrow();
    }

    /** As {@link #readCached}, but empty where that refuses. */
    public Optional<Node> tryReadCached() {
        try {
            return Optional.of(readCached());
        } catch (Refusal neverSeen) {
            return Optional.empty();
        }
    }

    /** The node as last seen. Never waits. */
    public Optional<Node> lastRead() {
        return Optional.ofNullable(last).map(reading -> reading.node().with(agent.status()));
    }

    /** The same, with what sysfs says of the ports now. */
    public Optional<NodeReading> reading() {
        return Optional.ofNullable(last)
                .map(reading -> new NodeReading(
                        reading.node().with(agent.status()),
                        reading.leftAlone(),
                        reading.ports(),
                        !reading.ports().equals(ports.read())));
    }

    /** Whether there is reason to think that the agent would now describe the node otherwise. It does not wake the agent. */
    public boolean outdated() {
        UcxInstallation installed = ucx.builds().get(0).known().installation();
        return reading()
                .map(reading -> reading.portsChanged()
                        || !reading.node().agent().up()
                        || !reading.node().ucx().equals(installed))
                .orElse(true);
    }

    private boolean stale() {
        return System.nanoTime() - lookedNs > FRESH_FOR.toNanos();
    }

    private boolean takeTurn() {
        try {
            return looking.tryLock(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private Node look() {
        refused = null;
        try {
            Map<Rail, String> states = ports.read();
            AgentInfo info = agent.info();
            List<Device> devices = info.devices().stream()
                    .filter(device -> selection.selects(device.name()))
                    .toList();
            Node node = Node.of(hostname(), info, ucx.current(), agent.status()).with(devices);
            List<Device> leftAlone = info.devices().stream()
                    .filter(device -> !selection.selects(device.name()))
                    .toList();
            NodeReading before = last;
            last = new NodeReading(node, leftAlone, states, false);
            if (!last.equals(before)) {
                events.publishEvent(node);
            }
            return node;
        } catch (Refusal away) {
            refused = away;
            throw away;
        } finally {
            lookedNs = System.nanoTime();
        }
    }

    /** From the kernel, since asking the resolver can block. */
    private static String hostname() {
        try {
            return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
        } catch (IOException e) {
            return "unknown";
        }
    }
}
