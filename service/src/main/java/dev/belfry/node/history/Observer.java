package dev.belfry.node.history;

import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.ucxconf.PublishedFile;
import dev.belfry.model.verdict.Published;
import dev.belfry.model.verdict.Snapshot;
import dev.belfry.node.platform.Sysfs;
import dev.belfry.store.state.Simulation;
import dev.belfry.store.state.StateDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** Compares each snapshot of the node with what was seen before, and records what no apply changed. */
@Component
public final class Observer {
    private final Timeline timeline;
    private final Clock clock;
    private final boolean simulated;
    private final Path devices;
    private @Nullable Node lastNode;

    Observer(Timeline timeline, Clock clock, Sysfs sysfs, Simulation simulation, StateDirectory state) {
        this.timeline = timeline;
        this.clock = clock;
        this.simulated = simulation.enabled();
        this.devices = sysfs.rdmaRoot(simulation, state).resolve("class/infiniband");
    }

    /** Records edits to the published files at start-up, when the service repairs them before the first snapshot. */
    public synchronized void beforeRepair(List<PublishedFile> files, long revision) {
        note(Seen.blocks(files), revision);
    }

    @EventListener
    synchronized void changed(Snapshot now) {
        Published published = now.published();
        List<Seen> seen = new ArrayList<>(Seen.siteLines(now.builds()));
        // Files that hold a revision which the history has lost differ from it, though nobody has edited them.
        if (published.revision() > 0 && published.unrecorded().isEmpty()) {
            seen.addAll(Seen.blocks(published.files()));
        }
        seen.addAll(Seen.ucx(now.builds()));
        if (now.reading() != null && !now.node().equals(lastNode)) {
            lastNode = now.node();
            seen.addAll(Seen.machine(now.node(), this::guid));
        }
        note(seen, published.revision());
    }

    private void note(List<Seen> seen, long revision) {
        for (Seen each : seen) {
            String before = timeline.replace(each);
            if (!each.value().equals(before)) {
                each.changeFrom(before, clock.instant(), simulated).ifPresent(news -> timeline.add(news, revision));
            }
        }
        timeline.save();
    }

    /**
     * The card's GUID, or null if it cannot be read. A virtual function gets null too, because those come and go with
     * pods and virtual machines, which is no change of card.
     */
    private @Nullable String guid(Device device) {
        Path directory = devices.resolve(device.name());
        try {
            return Files.exists(directory.resolve("device/physfn"))
                    ? null
                    : Files.readString(directory.resolve("node_guid")).strip();
        } catch (IOException gone) {
            return null;
        }
    }
}
