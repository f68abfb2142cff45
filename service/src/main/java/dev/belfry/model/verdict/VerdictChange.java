package dev.belfry.model.verdict;

import java.time.Instant;

/** The verdict came to {@code outcome} at this time, under this revision. */
public record VerdictChange(
        long id,
        Instant at,
        Verdict.Outcome outcome,
        Verdict.Outcome previous,
        long revision,
        boolean simulated,
        String cause) {}
