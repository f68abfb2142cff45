package dev.belfry.fleet.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.belfry.model.settings.Settings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a rollout stands. With the nodes' own objects, it is all that the next leader needs to carry on.
 *
 * @param completed whether these settings have ever reached every node, after which they are never reverted
 * @param lastCompleted the last settings that did, which may be earlier ones
 * @param failures at most {@link #FAILURES_MAX} of the nodes that failed, by name
 */
public record PolicyStatus(
        long observedGeneration,
        Phase phase,
        String message,
        String settingsDigest,
        int retry,
        int wave,
        boolean completed,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Completed lastCompleted,
        Counts nodes,
        List<Failure> failures,
        List<Condition> conditions) {

    public static final int FAILURES_MAX = 20;

    /** The condition that is false if some node proved the settings against no witness. */
    public static final String WITNESSED = "Witnessed";

    public enum Phase implements CamelCaseEnum {
        INVALID,
        NO_NODES,
        PROGRESSING,
        PAUSED,
        STOPPED,
        REVERTING,
        REVERTED,
        /** Nothing is left to do, but some nodes that can start jobs lack the settings. */
        DEGRADED,
        COMPLETE;

        public boolean needsAttention() {
            return this != PROGRESSING && this != PAUSED && this != COMPLETE && this != NO_NODES;
        }
    }

    /** The last seven add up to {@code selected}. */
    public record Counts(
            int selected,
            int updated,
            int progressing,
            int waiting,
            int failed,
            int reverted,
            int conflicted,
            int deferred) {}

    public record Failure(String node, String reason, String message) {}

    /** {@code simulated} is whether any node proved them on the software NIC. */
    public record Completed(Settings settings, boolean simulated) {}
}
