package dev.belfry.runs;

import dev.belfry.agent.Outcome;
import dev.belfry.findings.Finding;
import dev.belfry.platform.Node;
import java.util.List;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A kind of run. Each bean of this type is a value of {@code kind} in {@code POST /runs}. */
public interface RunKind {
    String name();

    /** The record whose fields a request may have, for the API's description. */
    Class<?> parameters();

    /**
     * Checks a request at once, and gives the work that will be queued.
     *
     * @param parameters the request without its {@code kind}
     * @throws Refusal if the request is wrong, or cannot work on this node
     */
    Task prepare(JsonNode parameters, Node node);

    @FunctionalInterface
    interface Task {
        /** Tells {@code progress} the share done. An interrupt cancels it. */
        Verdict run(DoubleConsumer progress);
    }

    record Verdict(
            Outcome outcome,
            List<Finding> findings,
            @Nullable Object result) {
        static Verdict inconclusive(List<Finding> findings) {
            return new Verdict(Outcome.INCONCLUSIVE, findings, null);
        }
    }
}
