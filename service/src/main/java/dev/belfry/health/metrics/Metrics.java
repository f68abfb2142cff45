package dev.belfry.health.metrics;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/**
 * Metrics whose series come and go, such as a finding that clears or a counter that cannot be read. Each has a source
 * that lists its series as they are, and {@link #refresh} hands them to a {@link MultiGauge} or {@link MultiCounter}.
 */
abstract class Metrics implements MeterBinder {
    private final List<MeterBinder> declared = new ArrayList<>();
    private final List<Runnable> updates = new ArrayList<>();

    /** The series of one metric. Adding to a series twice sums the values. */
    record Rows(Map<Tags, Double> values) {
        void add(Tags tags, double value) {
            values.merge(tags, value, Double::sum);
        }

        void add(double value) {
            add(Tags.empty(), value);
        }

        void add(boolean value) {
            add(value ? 1 : 0);
        }
    }

    @Override
    public synchronized void bindTo(MeterRegistry registry) {
        declared.forEach(metric -> metric.bindTo(registry));
    }

    /** Prometheus shows a gauge whose name ends in {@code .info} as an info metric. */
    void gauge(String name, String description, Consumer<Rows> source) {
        declared.add(registry -> {
            MultiGauge gauge = MultiGauge.builder(name).description(description).register(registry);
            follow(source, values -> {
                List<MultiGauge.Row<?>> rows = new ArrayList<>();
                values.forEach((tags, value) -> rows.add(MultiGauge.Row.of(tags, value)));
                gauge.register(rows, true);
            });
        });
    }

    void counter(String name, String description, Consumer<Rows> source) {
        declared.add(registry -> follow(source, new MultiCounter(name, description, registry)::register));
    }

    synchronized void refresh() {
        updates.forEach(Runnable::run);
    }

    private void follow(Consumer<Rows> source, Consumer<Map<Tags, Double>> onChange) {
        AtomicReference<Rows> last = new AtomicReference<>();
        updates.add(() -> {
            Rows rows = new Rows(new HashMap<>());
            source.accept(rows);
            if (!rows.equals(last.getAndSet(rows))) {
                onChange.accept(rows.values());
            }
        });
    }
}
