package dev.belfry.fleet.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.fabric8.generator.annotation.Required;
import org.jspecify.annotations.Nullable;

/**
 * The node's verdict, less the time of its probes, which would cost a write each time that the periodic canary probe
 * runs.
 *
 * @param degraded whether a rail is worse than it has been
 * @param cause why it has this outcome, in a line
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record NodeVerdict(
        @Required String outcome,
        @Nullable String since,
        boolean stale,
        boolean degraded,
        int required,
        int passed,
        @Required String cause) {
    public static final String PASSED = "passed";
    public static final String UNKNOWN = "unknown";

    /** What is left of a verdict once nothing watches the node. */
    static NodeVerdict unknown(String cause) {
        return new NodeVerdict(UNKNOWN, null, false, false, 0, 0, cause);
    }

    public boolean hasPassed() {
        return outcome.equals(PASSED);
    }

    public boolean skipped() {
        return outcome.equals("skipped");
    }

    public boolean failed() {
        return outcome.equals("failed");
    }
}
