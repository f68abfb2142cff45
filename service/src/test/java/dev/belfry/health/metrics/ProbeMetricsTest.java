package dev.belfry.health.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.belfry.common.text.Json;
import dev.belfry.runs.probe.Probe;
import dev.belfry.testing.Scrape;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class ProbeMetricsTest {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final ProbeMetrics metrics = new ProbeMetrics(registry);

    @Test
    void theSumIsTheAgentsAndEachSampleStaysUnderItsOwnBound() {
        metrics.record(passedAt(100));
        metrics.record(passedAt(100));

        Scrape scrape = new Scrape(registry.scrape());
        String metric = "belfry_probe_latency_seconds";
        assertThat(scrape.text()).contains("# TYPE " + metric + " histogram");
        assertThat(scrape.sum(metric + "_sum")).isEqualTo(1.20180224);
        assertThat(scrape.sum(metric + "_count")).isEqualTo(1024);
        assertThat(scrape.sum(metric + "_max")).isEqualTo(0.6);
        Map.of("5.12E-7", 2, "1.024E-6", 2, "2.048E-6", 962, "4.096E-6", 1022, "0.016777216", 1022, "+Inf", 1024)
                .forEach((bound, count) -> assertThat(scrape.sum(metric + "_bucket", "le=" + bound))
                        .as(bound)
                        .isEqualTo((double) count));
    }

    @Test
    void aModeThatIsProbedAgainShowsItsLatestRateAndLogsNothing() {
        Logger micrometer = (Logger) LoggerFactory.getLogger("io.micrometer");
        ListAppender<ILoggingEvent> log = new ListAppender<>();
        log.start();
        micrometer.addAppender(log);
        try {
            metrics.record(passedAt(100));
            metrics.record(passedAt(250));
        } finally {
            micrometer.detachAppender(log);
        }

        assertThat(registry.scrape()).containsPattern("belfry_probe_messages_per_second\\S+ 250.0");
        assertThat(log.list).isEmpty();
    }

    private static Probe passedAt(int rate) {
        return Json.MAPPER.readValue("""
                {"outcome": "passed", "device": "mlx5_0", "transport": "rc_mlx5", "mmioMode": "db",
                 "bfCopyMode": "generic", "coverage": "quick", "messagesPerSecond": %d, "findings": [],
                 "latency": {"count": 512, "sumNs": 600901120, "minNs": 200, "p50Ns": 1700, "p90Ns": 1900,
                             "p99Ns": 2600, "maxNs": 600000000,
                             "buckets": [{"leNs": 256, "count": 1}, {"leNs": 2048, "count": 480},
                                         {"leNs": 4096, "count": 30}, {"leNs": 1073741824, "count": 1}]}}
                """.formatted(rate), Probe.class);
    }
}
