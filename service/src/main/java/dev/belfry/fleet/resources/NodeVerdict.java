package dev.belfry.fleet.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * The node's verdict, less the time of its probes, which would cost a write at every turn of the canary.
 *
 * @param cause why it has this outcome, in a line
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record NodeVerdict(
        String outcome, @Nullable String since, boolean stale, int required, int passed, String cause) {
    public boolean failed() {
        return outcome.equals("failed");
    }
}
