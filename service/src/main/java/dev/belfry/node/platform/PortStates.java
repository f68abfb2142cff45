package dev.belfry.node.platform;

import dev.belfry.model.machine.Rail;
import dev.belfry.store.state.Simulation;
import dev.belfry.store.state.StateDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Reads from sysfs, without waking the agent, which ports there are and whether each is up. */
@Component
public final class PortStates {
    private final Path directory;

    PortStates(Sysfs sysfs, Simulation simulation, StateDirectory state) {
        this.directory = sysfs.rdmaRoot(simulation, state).resolve("class/infiniband");
    }

    /** The directory that has one entry for each device. */
    public Path directory() {
        return directory;
    }

    /** Each port's state, such as {@code 4: ACTIVE}. */
    public Map<Rail, String> read() {
        Map<Rail, String> states = new TreeMap<>();
        for (String device : names(directory)) {
            Path ports = directory.resolve(device).resolve("ports");
            names(ports).stream()
                    .filter(port -> port.matches("\\d{1,3}"))
                    .forEach(port -> states.put(new Rail(device, Integer.parseInt(port)), state(ports.resolve(port))));
        }
        return states;
    }

    private static List<String> names(Path directory) {
        return Stream.ofNullable(directory.toFile().list()).flatMap(Stream::of).toList();
    }

    private static String state(Path port) {
        try {
            return Files.readString(port.resolve("state")).strip();
        } catch (IOException gone) {
            return "";
        }
    }
}
