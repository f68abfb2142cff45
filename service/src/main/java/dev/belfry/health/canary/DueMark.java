package dev.belfry.health.canary;

import dev.belfry.common.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The file {@code VERDICT.due}, which exists while the canary has a round to begin or to finish. It tells a scheduler's
 * scripts when to let the canary run, and {@code belfry check --wait} how long to wait. It holds the inhibit file's path.
 */
final class DueMark {
    private static final Logger LOG = LoggerFactory.getLogger(DueMark.class);

    private final Path file;
    private final Path inhibitFile;

    DueMark(Path verdictFile, Path inhibitFile) {
        this.file = verdictFile.resolveSibling(verdictFile.getFileName() + ".due");
        this.inhibitFile = inhibitFile.toAbsolutePath();
    }

    void set(boolean due) {
        try {
            if (!due) {
                Files.deleteIfExists(file);
            } else if (!Files.exists(file)) {
                Files.writeString(file, inhibitFile + "\n");
            }
        } catch (IOException e) {
            LOG.debug("Cannot keep {}: {}", file, Text.cause(e));
        }
    }
}
