package dev.belfry.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Prometheus's text format: each series, spelt as it is there, with its value. */
public record Scrape(String text) {
    public static Scrape of(Api service) {
        Api.Response response = service.get("/actuator/prometheus");
        assertThat(response.status()).as(response.body()).isEqualTo(200);
        return new Scrape(response.body());
    }

    public Map<String, Double> series() {
        Map<String, Double> series = new TreeMap<>();
        text.lines().filter(line -> !line.startsWith("#")).forEach(line -> {
            int space = line.lastIndexOf(' ');
            series.put(line.substring(0, space), Double.parseDouble(line.substring(space + 1)));
        });
        return series;
    }

    /** The total of a metric's series that have every one of the labels, each given as {@code name=value}. */
    public double sum(String metric, String... labels) {
        List<Double> values = series().entrySet().stream()
                .filter(each -> each.getKey().split("\\{")[0].equals(metric))
                .filter(each ->
                        Stream.of(labels).allMatch(label -> each.getKey().contains(label.replace("=", "=\"") + '"')))
                .map(Map.Entry::getValue)
                .toList();
        assertThat(values).as("series of %s with %s", metric, List.of(labels)).isNotEmpty();
        return values.stream().mapToDouble(Double::doubleValue).sum();
    }

    public List<String> metrics() {
        return text.lines()
                .filter(line -> line.startsWith("# TYPE "))
                .map(line -> line.split(" ")[2])
                .toList();
    }
}
