package dev.belfry.health.metrics;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Refusal;
import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code belfry.ports} properties.
 *
 * @param interval the least time between two reads of the ports' counters, which only a scrape starts; 0 leaves them to another exporter
 */
@ConfigurationProperties("belfry.ports")
record PortProperties(@DefaultValue("4500ms") Duration interval) {
    private static final Duration INTERVAL_MIN = Duration.ofMillis(100);

    PortProperties {
        if (!interval.isZero() && interval.compareTo(INTERVAL_MIN) < 0) {
            throw Refusal.of(
                    Code.BAD_VALUE,
                    "belfry.ports.interval cannot be " + interval.toMillis() + " ms.",
                    "Give 100ms or more, with its unit, as in 15s. 0 reads no counters.");
        }
    }
}
