package dev.belfry.apply;

import dev.belfry.common.findings.Finding;
import java.util.Optional;

/** Something that owns this node's settings, such as a fleet policy. It does not stop dry runs or forced restores. */
public interface Hold {
    /** Why {@code author} may not change the settings now, if that is so. */
    Optional<Finding> objection(String author);
}
