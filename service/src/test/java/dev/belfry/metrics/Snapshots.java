package dev.belfry.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belfry.testing.Scrape;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;

final class Snapshots {
    private Snapshots() {}

    static Scrape scrape(MetricSnapshots snapshots) throws IOException {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        PrometheusTextFormatWriter.create().write(text, snapshots);
        return new Scrape(text.toString(UTF_8));
    }
}
