package dev.belfry.shell.tables;

import dev.belfry.common.text.Ranges;
import dev.belfry.model.machine.Latency;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.verdict.UcxEndpoint;
import dev.belfry.model.verdict.UcxTrafficResult;
import dev.belfry.node.ucx.ReadBack;
import dev.belfry.runs.probe.Probe;
import dev.belfry.shell.terminal.Style;
import dev.belfry.shell.terminal.Table;
import dev.belfry.shell.terminal.Units;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Probes, as tables. */
public final class ProbeTables {
    private static final int HISTOGRAM_WIDTH = 40;

    private ProbeTables() {}

    /** Shows an apply's probes, and what the installed UCX read back. Devices with the same result share a row. */
    public static Table proof(List<Probe> probes, Map<Transport, ReadBack.Reading> readBack) {
        Table table = new Table("DEVICE", "TRANSPORT", "PATH", "MMIO", "COPY", ">MESSAGES", "PROBE", "UCX READ-BACK");
        for (List<Probe> devices : group(probes, probe -> List.of(probe.transport(), probe.path(), cells(probe)))) {
            Probe probe = devices.get(0);
            ReadBack.Reading reading = readBack.get(probe.transport());
            row(table, devices(devices, Probe::device), probe, reading == null ? null : reading.status());
        }
        return table;
    }

    /**
     * Shows the installed UCX's endpoint and its traffic. Devices and transports with the same outcome and reason share
     * a row.
     */
    public static Table ucx(@Nullable UcxEndpoint endpoint, List<UcxTrafficResult> traffic) {
        Table table = new Table();
        if (endpoint != null && !endpoint.lanes().isEmpty()) {
            table.row(
                    "UCX endpoint",
                    endpoint.outcome(),
                    group(endpoint.lanes(), UcxEndpoint.Lane::transport).stream()
                            .map(lanes -> lanes.get(0).transport() + " on "
                                    + lanes.stream()
                                            .map(UcxEndpoint.Lane::device)
                                            .sorted()
                                            .collect(Collectors.joining(", ")))
                            .collect(Collectors.joining("; ")));
        }
        for (List<UcxTrafficResult> alike :
                group(traffic, each -> List.of(each.outcome(), String.valueOf(each.reason())))) {
            UcxTrafficResult first = alike.get(0);
            table.row(
                    "Trial job",
                    first.outcome(),
                    alike.stream()
                                    .map(each -> each.transport().word())
                                    .distinct()
                                    .collect(Collectors.joining(", "))
                            + " on " + devices(alike, UcxTrafficResult::device)
                            + (first.reason() == null ? "" : ": " + first.reason()));
        }
        return table;
    }

    public static Table timings(List<Probe> probes) {
        Table table = new Table(
                "DEVICE", "TRANSPORT", "PATH", "MMIO", "COPY", ">MESSAGES", "PROBE", ">POST", ">P50", ">P99", ">RATE");
        // Only skipped probes share a row, because timings differ from card to card.
        for (List<Probe> devices : group(
                probes,
                probe -> probe.outcome() == Outcome.SKIPPED
                        ? List.of(probe.transport(), probe.path(), cells(probe))
                        : probe)) {
            Probe probe = devices.get(0);
            Optional<Latency> latency = Optional.ofNullable(probe.latency()).filter(each -> each.count() > 0);
            row(
                    table,
                    devices(devices, Probe::device),
                    probe,
                    probe.postCostNs() == null ? null : Units.nanos(probe.postCostNs()),
                    latency.map(each -> Units.nanos(each.p50Ns())).orElse(null),
                    latency.map(each -> Units.nanos(each.p99Ns())).orElse(null),
                    probe.messagesPerSecond() == null ? null : Units.rate(probe.messagesPerSecond()));
        }
        return table;
    }

    private static <T> Collection<List<T>> group(List<T> items, Function<T, Object> key) {
        return items.stream()
                .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()))
                .values();
    }

    private static <T> String devices(List<T> items, Function<T, String> device) {
        return Ranges.fold(items.stream().map(device).distinct().toList());
    }

    private static List<@Nullable Object> cells(Probe probe) {
        // A worker that crashed or timed out has reported no count.
        String messages = probe.posted() == 0 ? null : Units.count(probe.completed());
        return probe.outcome() == Outcome.SKIPPED
                ? List.of(Style.FAINT.of("skipped: " + anonymous(probe)))
                : Arrays.asList(probe.mmioMode(), probe.bfCopyMode(), messages, probe.outcome());
    }

    /** Returns the probe's reason without the device's name, so that cards with the same reason can share a row. */
    private static String anonymous(Probe probe) {
        return String.valueOf(probe.reason()).replace(probe.device(), "the device");
    }

    private static void row(Table table, String devices, Probe probe, @Nullable Object... more) {
        List<@Nullable Object> row = new ArrayList<>(List.<Object>of(devices, probe.transport(), probe.path()));
        row.addAll(cells(probe));
        if (probe.outcome() != Outcome.SKIPPED) {
            row.addAll(Arrays.asList(more));
        }
        table.row(row.toArray());
    }

    /** Draws one histogram of the samples in all of {@code latencies}. */
    public static Table histogram(List<Latency> latencies) {
        TreeMap<Long, Long> counts = new TreeMap<>();
        latencies.stream()
                .flatMap(latency -> latency.buckets().stream())
                .forEach(bucket -> counts.merge(bucket.leNs(), bucket.count(), Long::sum));
        Table table = new Table(">UP TO", ">SAMPLES", ">SHARE", "");
        if (counts.isEmpty()) {
            return table;
        }
        // The agent leaves out empty buckets. They are put back, at each power of two, so that gaps show.
        for (long bound = counts.firstKey(); bound > 0 && bound < counts.lastKey(); bound *= 2) {
            counts.putIfAbsent(bound, 0L);
        }
        double total = counts.values().stream().mapToDouble(Long::doubleValue).sum();
        double most = Collections.max(counts.values()).doubleValue();
        counts.forEach((bound, count) -> table.row(
                Units.nanos(bound),
                Units.count(count),
                Units.percent(count / total),
                Units.bar(count / most, HISTOGRAM_WIDTH)));
        return table;
    }
}
