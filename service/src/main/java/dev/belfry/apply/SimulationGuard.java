package dev.belfry.apply;

import static java.util.Objects.requireNonNull;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Refusal;
import dev.belfry.model.machine.Node;
import dev.belfry.store.publish.Place;
import dev.belfry.store.publish.PublishedFiles;
import dev.belfry.store.publish.Publishing;
import dev.belfry.store.revisions.Revision;
import dev.belfry.store.state.Simulation;
import dev.belfry.store.state.StateDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Keeps a simulated proof from ever reaching a real node's jobs. */
@Component
class SimulationGuard {
    private final Simulation simulation;
    private final Publishing.Properties publishing;
    private final PublishedFiles files;
    private final StateDirectory state;

    SimulationGuard(
            Simulation simulation, Publishing.Properties publishing, PublishedFiles files, StateDirectory state) {
        this.simulation = simulation;
        this.publishing = publishing;
        this.files = files;
        this.state = state;
    }

    boolean simulated(@Nullable Node node) {
        return simulation.enabled() || (node != null && node.simulated());
    }

    /** Refuses if this node must not continue {@code current}'s history, or write the published file. */
    void check(@Nullable Node node, Revision current) {
        boolean simulated = simulated(node);
        if (current.revision() > 0 && current.simulated() != simulated) {
            throw Refusal.of(
                    Code.SIMULATED_STATE,
                    simulated
                            ? "The history in " + state.path() + " is a real node's, and this service is simulated."
                            : "The history in " + state.path()
                                    + " was proved on the software NIC, and this service is real.",
                    "Give each its own --state-dir.");
        }
        Path outside = files.places().all().stream()
                .map(Place::conf)
                .filter(conf -> !simulation.enabled() || !isInsideState(conf))
                .findFirst()
                .orElse(null);
        if (simulated && outside != null && !publishing.allowSimulated()) {
            throw Refusal.of(
                    Code.SIMULATED_STATE,
                    "The devices are simulated, and real jobs may read " + outside + ".",
                    "Use --simulate with no belfry.publish.file or belfry.publish.also, and no symbolic link out of the state directory, or set belfry.publish.allow-simulated=true.");
        }
    }

    /**
     * Whether the file is in the state directory both by its name and with links followed, since jobs may read it by
     * either path.
     */
    private boolean isInsideState(Path conf) {
        Path existing = requireNonNull(conf.getParent());
        while (!Files.exists(existing, LinkOption.NOFOLLOW_LINKS)) {
            existing = requireNonNull(existing.getParent());
        }
        try {
            return conf.startsWith(state.path())
                    && existing.toRealPath().startsWith(state.path().toRealPath());
        } catch (IOException danglingLink) {
            return false;
        }
    }
}
