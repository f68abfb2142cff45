package dev.belfry.runs.tuning;

import dev.belfry.model.machine.Outcome;
import dev.belfry.model.settings.Change;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.Transport;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of a {@code tune} run.
 *
 * @param device null where the node has none
 * @param unit of each candidate's value
 * @param seed replays the order of the rounds
 * @param recommendation null unless a change is both measurably better and safe
 */
public record Tuning(
        @Nullable String device,
        boolean simulated,
        Objective objective,
        String unit,
        int rounds,
        int seed,
        List<Comparison> transports,
        String summary,
        @Nullable Recommendation recommendation) {
    /**
     * One transport.
     *
     * @param conclusion what was found, or why nothing was
     * @param cpu the core that the agent was pinned to
     * @param nearDevice whether that core is on the device's NUMA node; null if unknown
     */
    public record Comparison(
            Transport transport,
            Outcome outcome,
            String conclusion,
            @Nullable Integer cpu,
            @Nullable Boolean nearDevice,
            List<Contender> candidates) {}

    /** Whole settings, the {@code changes} that they make, and the {@code file} to give to {@code belfry config apply}. */
    public record Recommendation(Settings settings, List<Change> changes, String file) {}
}
