package dev.belfry.health.metrics;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.HashMap;
import java.util.Map;

/** Totals that something else keeps, such as the kernel. Micrometer has {@code MultiGauge}, and no such counter. */
final class MultiCounter {
    private final String name;
    private final String description;
    private final MeterRegistry registry;
    private final Map<Tags, FunctionCounter> meters = new HashMap<>();
    private volatile Map<Tags, Double> totals = Map.of();

    MultiCounter(String name, String description, MeterRegistry registry) {
        this.name = name;
        this.description = description;
        this.registry = registry;
    }

    /** Replaces every series. One that goes is removed first, so that a scrape never reads it as 0. */
    void register(Map<Tags, Double> next) {
        meters.entrySet().removeIf(meter -> !next.containsKey(meter.getKey()) && remove(meter.getValue()));
        totals = next;
        next.keySet().forEach(tags -> meters.computeIfAbsent(tags, this::meter));
    }

    private FunctionCounter meter(Tags tags) {
        return FunctionCounter.builder(name, this, counter -> counter.totals.getOrDefault(tags, Double.NaN))
                .description(description)
                .tags(tags)
                .register(registry);
    }

    private boolean remove(FunctionCounter meter) {
        registry.remove(meter);
        return true;
    }
}
