package dev.belfry.store.state;

import java.nio.file.Path;
import java.util.Map;

/** Where state lives by default, and the names in it that commands rely on. */
public final class StateLocations {
    /** Holds the service's base URL while it runs. */
    public static final String URL_FILE = "url";

    /** The running service's Unix socket, in a directory that only its user and root can enter. */
    public static final String SOCKET_FILE = "scratch/api.sock";

    /** The history, in SQLite. */
    public static final String DATABASE_FILE = "belfry.db";

    /** Locked by the running service, and holds its process id. */
    public static final String LOCK_FILE = "lock";

    /** Holds the path of each ucx.conf that the service publishes to, one a line. */
    public static final String PUBLISHED_FILE = "published";

    /** The package's state directory. */
    public static final Path SYSTEM = Path.of("/var/lib/belfry");

    private StateLocations() {}

    /** A simulated service has a directory of its own, so that its proofs never reach real jobs. */
    public static Path byDefault(Map<String, String> env, boolean simulated) {
        String xdg = env.getOrDefault("XDG_STATE_HOME", "");
        String home = env.getOrDefault("HOME", "");
        Path base = xdg.isEmpty()
                ? Path.of(home.isEmpty() ? System.getProperty("user.home") : home, ".local", "state")
                : Path.of(xdg);
        return base.resolve(simulated ? "belfry-simulated" : "belfry");
    }

    public static Path defaultPublishFile(Path stateDir) {
        return stateDir.resolve("ucx").resolve("ucx.conf");
    }
}
