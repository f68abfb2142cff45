package dev.belfry.metrics;

import dev.belfry.agent.Latency;
import dev.belfry.agent.Outcome;
import dev.belfry.probe.Probe;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.stream.IntStream;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** The agent's own traffic, named {@code belfry_probe_} so that nobody takes it for jobs'. */
@Component
class ProbeMetrics {
    private static final Duration[] BOUNDS = IntStream.rangeClosed(9, 24)
            .mapToObj(bit -> Duration.ofNanos(1L << bit))
            .toArray(Duration[]::new);

    private final MeterRegistry registry;

    ProbeMetrics(MeterRegistry registry) {
        this.registry = registry;
    }

    @EventListener
    void record(Probe probe) {
        if (probe.outcome() == Outcome.SKIPPED) {
            return;
        }
        Tags tags = Tags.of(
                "device", probe.device(),
                "transport", probe.transport().word(),
                "mmio_mode", probe.mmioMode().word(),
                "bf_copy_mode", probe.bfCopyMode().word(),
                "simulated", Boolean.toString(probe.simulated()));
        count("doorbells", "Doorbells rung by probes", tags, probe.doorbells());
        count("wqes", "Work requests posted by probes", tags, probe.posted());
        count("completions", "Work requests of probes that completed", tags, probe.completed());
        count("errors", "Errors met by probes", tags, probe.errors());
        if (probe.latency() != null) {
            Timer latency = Timer.builder("belfry.probe.latency")
                    .description("Time from post to completion in probes")
                    .serviceLevelObjectives(BOUNDS)
                    .tags(tags)
                    .register(registry);
            for (Latency.Bucket bucket : probe.latency().buckets()) {
                for (long sample = 0; sample < bucket.count(); sample++) {
                    latency.record(Duration.ofNanos(bucket.leNs()));
                }
            }
        }
    }

    private void count(String name, String description, Tags tags, long amount) {
        Counter.builder("belfry.probe." + name)
                .description(description)
                .tags(tags)
                .register(registry)
                .increment((double) amount);
    }
}
