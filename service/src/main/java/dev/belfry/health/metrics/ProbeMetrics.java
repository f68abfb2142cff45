package dev.belfry.health.metrics;

import dev.belfry.model.machine.Latency;
import dev.belfry.model.machine.Outcome;
import dev.belfry.runs.probe.Probe;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** The agent's own traffic, named {@code belfry_probe_} so that nobody takes it for jobs'. */
@Component
class ProbeMetrics {
    /** Every series has the same bounds, so that they can be summed: the agent's powers of two from 512 ns to 17 ms. */
    private static final Duration[] BOUNDS = IntStream.rangeClosed(9, 24)
            .mapToObj(bit -> Duration.ofNanos(1L << bit))
            .toArray(Duration[]::new);

    private final MeterRegistry registry;
    /** What each gauge of the message rate reads. */
    private final Map<Tags, AtomicReference<Double>> rates = new ConcurrentHashMap<>();

    ProbeMetrics(MeterRegistry registry) {
        this.registry = registry;
    }

    @EventListener
    void record(Probe probe) {
        if (probe.outcome() == Outcome.SKIPPED) {
            return;
        }
        Tags tags = Tags.of(
                        "device", probe.device(), "transport", probe.transport().word())
                .and("mmio_mode", probe.mmioMode().word())
                .and("bf_copy_mode", probe.bfCopyMode().word())
                .and("simulated", Boolean.toString(probe.simulated()));
        count("doorbells", "Doorbells rung by probes", tags, probe.doorbells());
        count("wqes", "Work requests posted by probes", tags, probe.posted());
        count("completions", "Work requests of probes that completed", tags, probe.completed());
        // A worker that crashed has counted nothing, but that is an error too.
        long errors = Math.max(probe.errors(), probe.outcome() == Outcome.FAILED ? 1 : 0);
        count("errors", "Lost doorbells, wrong payloads, error completions and crashes in probes", tags, errors);
        if (probe.latency() != null) {
            time(tags, probe.latency());
        }
        Double rate = probe.messagesPerSecond();
        if (probe.passed() && rate != null) {
            rates.computeIfAbsent(tags, absent -> rate(tags, rate)).set(rate);
        }
    }

    private AtomicReference<Double> rate(Tags tags, double first) {
        AtomicReference<Double> rate = new AtomicReference<>(first);
        Gauge.builder("belfry.probe.messages.per.second", rate::get)
                .description("Message rate of the last probe that passed")
                .tags(tags)
                .register(registry);
        return rate;
    }

    private void count(String name, String description, Tags tags, long amount) {
        Counter.builder("belfry.probe." + name)
                .description(description)
                .tags(tags)
                .register(registry)
                .increment((double) amount);
    }

    /**
     * A timer takes single samples, and the agent reports buckets. So each sample starts at the bottom of its bucket,
     * and the slowest are raised until the total is the agent's. The buckets, sum and maximum all come out exact.
     */
    private void time(Tags tags, Latency latency) {
        Timer timer = Timer.builder("belfry.probe.latency")
                .description("Time from post to completion in probes")
                .serviceLevelObjectives(BOUNDS)
                .tags(tags)
                .register(registry);
        long spareNs = latency.sumNs()
                - latency.buckets().stream()
                        .mapToLong(bucket -> bucket.count() * bottomNs(bucket))
                        .sum();
        for (int at = latency.buckets().size() - 1; at >= 0; at--) {
            Latency.Bucket bucket = latency.buckets().get(at);
            long roomNs = Math.min(bucket.leNs(), latency.maxNs()) - bottomNs(bucket);
            for (long sample = 0; sample < bucket.count(); sample++) {
                long raisedNs = Math.min(spareNs, roomNs);
                timer.record(bottomNs(bucket) + raisedNs, TimeUnit.NANOSECONDS);
                spareNs -= raisedNs;
            }
        }
    }

    private static long bottomNs(Latency.Bucket bucket) {
        return bucket.leNs() <= 1 ? 0 : bucket.leNs() / 2 + 1;
    }
}
