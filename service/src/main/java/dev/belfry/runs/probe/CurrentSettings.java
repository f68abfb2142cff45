package dev.belfry.runs.probe;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Refusal;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.effective.ThreadMode;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.settings.Settings;
import dev.belfry.node.conf.Resolvers;
import dev.belfry.store.revisions.Revisions;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The modes of a run: those that jobs get from the settings and the node's files, unless its caller names others. */
@Component
public final class CurrentSettings {
    private final Revisions revisions;
    private final Resolvers resolvers;

    CurrentSettings(Revisions revisions, Resolvers resolvers) {
        this.revisions = revisions;
        this.resolvers = resolvers;
    }

    /**
     * The settings in force with the named modes on top. Refuses a mode that cannot work on {@code devices}. Thread
     * safety is not checked, since the agent's own traffic is safe in every mode.
     */
    public Resolver overriddenBy(
            Node node, List<Device> devices, @Nullable MmioMode mmioMode, @Nullable BfCopyMode bfCopyMode) {
        Settings named = new Settings(mmioMode, bfCopyMode, Map.of());
        Refusal.onError(new Resolver(named, node, ThreadMode.SINGLE)
                .effective().findings().stream()
                        .filter(finding -> finding.is(Code.ST64B_UNSUPPORTED, Code.BLUEFLAME_UNAVAILABLE))
                        .filter(finding -> finding.where().device() == null
                                || devices.stream()
                                        .anyMatch(device -> device.name()
                                                .equals(finding.where().device())))
                        .toList());
        return resolvers.of(revisions.current().settings(), node).overriddenBy(named);
    }
}
