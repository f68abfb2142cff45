package dev.belfry.node.ucx;

import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.node.agent.Agent;
import dev.belfry.store.state.Installation;
import dev.belfry.store.state.Simulation;
import dev.belfry.store.state.StateDirectory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** The builds of UCX that jobs use on this node. Every question to UCX goes through here. */
@Component
public final class InstalledUcx {
    private final UcxProperties properties;
    private final List<UcxBuild> builds;

    InstalledUcx(
            UcxProperties properties,
            StateDirectory state,
            Simulation simulation,
            Installation installation,
            Agent agent) {
        Sandbox sandbox = new Sandbox(state.scratch(), properties.timeout());
        List<String> launcher = simulation.offTheNetwork().wrap(installation, List.of());
        this.properties = properties;
        this.builds = Stream.concat(Stream.of(properties.info()), properties.also().stream())
                .distinct()
                .map(name -> new UcxBuild(name, sandbox, launcher, agent))
                .toList();
        // Ask each build for its description now, so that it answers while the rest of the service starts.
        builds.forEach(UcxBuild::known);
    }

    /**
     * Describes a UCX for a command that has no service to ask. {@code info} is in the form of {@code belfry.ucx.info}.
     */
    public static UcxInstallation ask(String info) {
        Sandbox sandbox = new Sandbox(Path.of(System.getProperty("java.io.tmpdir")), Duration.ofSeconds(20));
        return UcxInfo.find(info)
                .map(program ->
                        new UcxInfo(program, sandbox, List.of()).describe().installation())
                .orElse(UcxInstallation.NONE);
    }

    /** The one that {@code belfry.ucx.info} names, then those in {@code belfry.ucx.also}. */
    public List<UcxBuild> builds() {
        return builds;
    }

    public List<UcxBuild> others() {
        return builds.subList(1, builds.size());
    }

    public UcxBuild build(String name) {
        return builds.stream()
                .filter(build -> build.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** The first build. See {@link UcxBuild#current}. */
    public UcxInstallation current() {
        return builds.get(0).current();
    }

    public boolean allowsUnsafe(String name) {
        return properties.allowUnsafe().contains(name);
    }
}
