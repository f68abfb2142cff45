package dev.belfry.runs;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.input.Requests;
import dev.belfry.http.web.BodyKind;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Outcome;
import java.util.List;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A kind of run. Each bean of this type is a value of {@code kind} in {@code POST /runs}. */
public abstract class RunKind<P> extends BodyKind<P> {
    protected RunKind(String name, Class<P> parameters) {
        super(name, parameters);
    }

    /**
     * Checks a request, and returns the work to queue. Throws a refusal if the request is wrong, or cannot work on this
     * node.
     */
    protected abstract Task prepare(P asked, Node node);

    /** Binds and prepares a request, from which the caller has removed {@code kind}. */
    Task read(JsonNode request, Node node) {
        return prepare(Requests.bind(request, parameters()), node);
    }

    @FunctionalInterface
    public interface Task {
        /** Tells {@code progress} the share done. An interrupt cancels it. */
        Result run(DoubleConsumer progress);
    }

    public record Result(
            Outcome outcome,
            List<Finding> findings,
            @Nullable Object report) {
        static Result inconclusive(List<Finding> findings) {
            return new Result(Outcome.INCONCLUSIVE, findings, null);
        }
    }
}
