package dev.belfry.node.history;

import dev.belfry.common.text.LowerCaseEnum;
import java.time.Instant;
import java.util.List;

/**
 * A change on the node that no apply made.
 *
 * @param at when Belfry saw it, which for a change while the service was down is its next start
 * @param subject the file, device or library that changed
 * @param diff for a file, the lines that went and came, each after {@code -} or {@code +}
 */
public record Observation(Instant at, Kind kind, String subject, String summary, List<String> diff, boolean simulated) {
    public enum Kind implements LowerCaseEnum {
        /** Belfry's own part of a published file. */
        BLOCK,
        /** The other lines of a ucx.conf that every job reads. */
        SITE_LINES,
        CARD,
        FIRMWARE,
        LIBMLX5,
        UCX,
        KERNEL
    }
}
