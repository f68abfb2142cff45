package dev.belfry.runs;

import dev.belfry.agent.Outcome;
import dev.belfry.findings.Finding;
import dev.belfry.text.Json;
import dev.belfry.text.Word;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One run. Published as an event when it ends.
 *
 * @param outcome null until it ends
 * @param progress the share done, from 0 to 1
 * @param result its shape depends on {@code kind}; left out of lists
 */
public record Run(
        long id,
        String kind,
        State state,
        @Nullable Outcome outcome,
        boolean simulated,
        double progress,
        String author,
        Instant createdAt,
        @Nullable Instant finishedAt,
        List<Finding> findings,
        @Nullable JsonNode result) {
    public enum State implements Word {
        QUEUED,
        RUNNING,
        FINISHED,
        CANCELLED
    }

    public boolean ended() {
        return state == State.FINISHED || state == State.CANCELLED;
    }

    Run running(double done) {
        return new Run(id, kind, State.RUNNING, null, simulated, done, author, createdAt, null, findings, null);
    }

    Run end(State how, RunKind.Verdict verdict, Instant now) {
        JsonNode tree = verdict.result() == null ? null : Json.MAPPER.valueToTree(verdict.result());
        double done = how == State.FINISHED ? 1 : progress;
        return new Run(
                id, kind, how, verdict.outcome(), simulated, done, author, createdAt, now, verdict.findings(), tree);
    }
}
