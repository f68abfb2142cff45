package dev.belfry.health.metrics;

import static java.util.Objects.requireNonNull;

import dev.belfry.apply.ApplyEnded;
import dev.belfry.model.machine.Outcome;
import dev.belfry.runs.Run;
import dev.belfry.runs.RunKind;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Meter.MeterProvider;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** How runs and applies ended. Every series starts at 0, so that {@code increase} sees the first of each. */
@Component
class OutcomeMetrics {
    private final MeterProvider<Counter> applies;
    private final MeterProvider<Counter> runs;
    private final Counter applySeconds;

    OutcomeMetrics(MeterRegistry registry, List<RunKind> kinds) {
        applies = Counter.builder("belfry.applies")
                .description("Applies and restores, dry runs aside")
                .withRegistry(registry);
        runs = Counter.builder("belfry.runs")
                .description("Runs that have ended")
                .withRegistry(registry);
        applySeconds = Counter.builder("belfry.apply.seconds")
                .description("Time spent in applies")
                .register(registry);
        Stream.of(ApplyEnded.Outcome.values()).forEach(this::applies);
        kinds.forEach(kind -> Stream.of(Outcome.values()).forEach(outcome -> runs(kind.name(), outcome)));
    }

    @EventListener
    void record(ApplyEnded apply) {
        applies(apply.outcome()).increment();
        applySeconds.increment((double) apply.duration().toNanos() / 1e9);
    }

    @EventListener
    void record(Run run) {
        runs(run.kind(), requireNonNull(run.outcome())).increment();
    }

    private Counter applies(ApplyEnded.Outcome outcome) {
        return applies.withTag("outcome", outcome.word());
    }

    private Counter runs(String kind, Outcome outcome) {
        return runs.withTags("kind", kind, "outcome", outcome.word());
    }
}
