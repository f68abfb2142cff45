package dev.belfry.runs.peer;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One rank of the trial job. It has either an address, or the reason why it has none.
 *
 * @param worker the address of its UCX worker, as the agent's protocol has it
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record OfferedJob(@Nullable String worker, @Nullable String reason) {
    private static final Pattern ADDRESS = Pattern.compile("[0-9a-f-]{1,65600}");

    public OfferedJob {
        Offer.require(worker == null ? reason != null : ADDRESS.matcher(worker).matches());
    }
}
