package dev.belfry.probe;

import dev.belfry.agent.Device;
import dev.belfry.effective.Resolver;
import dev.belfry.effective.Resolvers;
import dev.belfry.effective.ThreadMode;
import dev.belfry.findings.Refusal;
import dev.belfry.platform.Node;
import dev.belfry.revisions.Revisions;
import dev.belfry.settings.BfCopyMode;
import dev.belfry.settings.MmioMode;
import dev.belfry.settings.Settings;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The modes of a run: those that jobs get from the settings and the node's files, unless its caller names others. */
@Component
public final class CurrentSettings {
    private static final Set<String> IMPOSSIBLE = Set.of("st64b_unsupported", "blueflame_unavailable");

    private final Revisions revisions;
    private final Resolvers resolvers;

    CurrentSettings(Revisions revisions, Resolvers resolvers) {
        this.revisions = revisions;
        this.resolvers = resolvers;
    }

    /** Refuses a named mode that cannot work on {@code devices}. The agent's own traffic is never thread-unsafe. */
    public Resolver overriddenBy(
            Node node, List<Device> devices, @Nullable MmioMode mmioMode, @Nullable BfCopyMode bfCopyMode) {
        Settings named = new Settings(mmioMode, bfCopyMode, Map.of());
        Refusal.onError(new Resolver(named, node, ThreadMode.SINGLE)
                .effective().findings().stream()
                        .filter(finding -> IMPOSSIBLE.contains(finding.code()))
                        .filter(finding -> finding.where().device() == null
                                || devices.stream()
                                        .anyMatch(device -> device.name()
                                                .equals(finding.where().device())))
                        .toList());
        return resolvers.of(revisions.current().settings(), node).overriddenBy(named);
    }
}
