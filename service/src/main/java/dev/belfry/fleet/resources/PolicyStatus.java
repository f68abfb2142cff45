package dev.belfry.fleet.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.belfry.model.settings.Settings;
import io.fabric8.generator.annotation.Required;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a rollout stands. With the nodes' own objects, it is all that the next leader needs to carry on. */
public record PolicyStatus(
        long observedGeneration,
        @Required Phase phase,
        @Required String message,
        @Required String settingsDigest,
        int retry,
        int wave,

        @JsonPropertyDescription("Whether this rollout has ever finished, after which it is never reverted.")
        boolean completed,

        @JsonPropertyDescription(
                "Whether the policy became Invalid during or after a revert, which stands once the mistake is undone.")
        @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        boolean revertSuspended,

        @JsonPropertyDescription("The last settings whose rollout finished, which may be earlier ones.")
        @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable
        Completed lastCompleted,

        @Required Counts nodes,

        @JsonPropertyDescription("The first 20 nodes that failed, by name.") @Required
        List<Failure> failures,

        @JsonPropertyDescription("Ready, Progressing, Degraded, Conflict, Deferred and Witnessed.") @Required
        List<Condition> conditions) {

    public static final int FAILURES_MAX = 20;

    /** The condition that is false if some node proved the settings against no witness. */
    public static final String WITNESSED = "Witnessed";

    /** Whether a revert of these settings has begun, at this {@code retry}. */
    public boolean revertBegun() {
        return phase == Phase.REVERTING || phase == Phase.REVERTED || revertSuspended;
    }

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

    /** How many nodes are at each stage. The other counts add up to {@code selected}. */
    public record Counts(
            int selected,
            int updated,
            int progressing,
            int waiting,
            int failed,
            int reverted,
            int conflicted,
            int deferred) {}

    public record Failure(
            @Required String node,
            @Required String reason,
            @Required String message) {}

    /**
     * Settings whose rollout finished.
     *
     * @param simulated whether any node proved them on the software NIC
     * @param generation the policy's last generation that had them
     */
    public record Completed(@Required Settings settings, boolean simulated, long generation) {}
}
