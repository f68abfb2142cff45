package dev.belfry.platform;

import dev.belfry.agent.Agent;
import dev.belfry.agent.AgentInfo;
import dev.belfry.agent.Device;
import dev.belfry.findings.Refusal;
import dev.belfry.ucx.InstalledUcx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Looks at the node through the agent, and remembers what it saw. */
@Component
public final class Platform {
    private static final Duration FRESH_FOR = Duration.ofSeconds(5);

    private final Agent agent;
    private final InstalledUcx ucx;
    private final DeviceSelection selection;
    private volatile @Nullable Node last;
    private long lastNs;

    Platform(Agent agent, InstalledUcx ucx, DeviceSelection selection) {
        this.agent = agent;
        this.ucx = ucx;
        this.selection = selection;
    }

    /** The node now. Refuses if the agent is away. */
    public synchronized Node inspect() {
        AgentInfo info = agent.info();
        List<Device> devices = info.devices().stream()
                .filter(device -> selection.selects(device.name()))
                .toList();
        Node node = Node.of(hostname(), info, ucx.current(), agent.status()).with(devices);
        last = node;
        lastNs = System.nanoTime();
        return node;
    }

    /**
     * The node at most 5 s ago, which bounds what readers can cost the devices. While the agent is away, the node as
     * last seen. Refuses only if it has never been seen.
     */
    public synchronized Node recent() {
        Optional<Node> known = lastKnown();
        if (known.isPresent() && System.nanoTime() - lastNs < FRESH_FOR.toNanos()) {
            return known.get();
        }
        try {
            return inspect();
        } catch (Refusal away) {
            lastNs = System.nanoTime();
            return lastKnown().orElseThrow(() -> away);
        }
    }

    /** As {@link #recent}, but empty where that refuses. */
    public Optional<Node> ifKnown() {
        try {
            return Optional.of(recent());
        } catch (Refusal neverSeen) {
            return Optional.empty();
        }
    }

    /** The node as last seen. Never waits. */
    public Optional<Node> lastKnown() {
        return Optional.ofNullable(last).map(node -> node.with(agent.status()));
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
