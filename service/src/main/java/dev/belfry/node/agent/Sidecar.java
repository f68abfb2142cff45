package dev.belfry.node.agent;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.jspecify.annotations.Nullable;

/**
 * Counts the restarts of an agent that something else runs, by when its socket was bound. The process id would not
 * tell, since in a container it is the same each time.
 */
final class Sidecar {
    private final Path socket;
    private @Nullable FileTime lastBound;
    private int restarts;

    Sidecar(Path socket) {
        this.socket = socket;
    }

    /** The restarts seen so far. Several restarts between two calls count as one. */
    synchronized int restarts() {
        try {
            FileTime bound = Files.getLastModifiedTime(socket);
            if (lastBound != null && !lastBound.equals(bound)) {
                restarts++;
            }
            lastBound = bound;
            return restarts;
        } catch (IOException away) {
            return restarts;
        }
    }
}
