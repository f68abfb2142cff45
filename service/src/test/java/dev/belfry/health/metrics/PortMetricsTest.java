package dev.belfry.health.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.belfry.node.platform.DeviceSelection;
import dev.belfry.node.platform.FailingFiles;
import dev.belfry.testing.Command;
import dev.belfry.testing.Daemon;
import dev.belfry.testing.Scrape;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;

class PortMetricsTest {
    private static final String PORT = "{device=\"mlx5_0\",port=\"1\"}";
    private static final DeviceSelection ALL = new DeviceSelection(List.of(), List.of(), List.of());

    @TempDir
    Path root;

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final AtomicLong nanoTime = new AtomicLong();
    private PortMetrics ports;

    @AfterEach
    void stop() {
        if (ports != null) {
            ports.close();
        }
    }

    @Test
    void valuesAgreeWithNodeExporters() throws IOException {
        Map<String, String> theirNames = Map.of(
                "state_id", "state_id",
                "physical_state_id", "physical_state_id",
                "rate_bytes_per_second", "rate_bytes_per_second",
                "transmitted_bytes_total", "port_data_transmitted_bytes_total",
                "received_bytes_total", "port_data_received_bytes_total",
                "transmitted_packets_total", "port_packets_transmitted_total",
                "received_packets_total", "port_packets_received_total",
                "transmit_wait_ticks_total", "port_transmit_wait_total");
        Stream.of("board_id", "fw_ver", "hca_type").forEach(name -> put("mlx5_0/" + name, "1"));
        put("mlx5_0/ports/1/state", "4: ACTIVE");
        put("mlx5_0/ports/1/phys_state", "5: LinkUp");
        put("mlx5_0/ports/1/rate", "2.5 Gb/sec (1X SDR)");
        put("mlx5_0/ports/1/counters/port_xmit_data", "3000000000007");
        put("mlx5_0/ports/1/counters/port_rcv_data", "11");
        put("mlx5_0/ports/1/counters/port_xmit_packets", "18446744073709551615");
        put("mlx5_0/ports/1/counters/port_rcv_packets", "13");
        put("mlx5_0/ports/1/counters/port_xmit_wait", "4294967295");
        put("mlx5_0/ports/1/counters/symbol_error", "17");
        Scrape ours = scrapeOnce(ALL, "mlx5_0");

        try (Daemon peer = Daemon.start(
                "prometheus-node-exporter",
                root,
                "/metrics",
                "--collector.disable-defaults",
                "--collector.infiniband",
                "--path.sysfs=" + root)) {
            Scrape theirs = new Scrape(peer.api().get("/metrics").body());
            theirNames.forEach((name, their) -> assertThat(ours.sum("belfry_port_" + name))
                    .as(name)
                    .isEqualTo(theirs.sum("node_infiniband_" + their)));
            assertThat(ours.sum("belfry_port_events_total", "counter=symbol_error"))
                    .isEqualTo(theirs.sum("node_infiniband_symbol_error_total"));
        }
    }

    @Test
    void whatCannotBeReadGivesNoSampleAndSparesTheRest() throws IOException {
        put("mlx5_0/ports/1/state", "1: DOWN");
        put("mlx5_0/ports/1/rate", "unknown");
        put("mlx5_0/ports/1/counters/port_xmit_data", "N/A (no PMA)");
        put("mlx5_0/ports/1/counters/port_rcv_data/fails-to-read", "1");
        put("mlx5_0/ports/1/counters/symbol_error", "");
        put("mlx5_0/ports/1/counters/link_downed", "-1");
        put("mlx5_0/ports/1/counters/a \"name\"\n", "1");
        put("mlx5_0/ports/1/hw_counters/lifespan", "10");
        put("mlx5_0/ports/1/hw_counters/out_of_buffer", "7");
        put("mlx5_0/ports/2/link_layer", "Ethernet");

        assertThat(scrapeOnce(ALL, "mlx5_0").series())
                .isEqualTo(Map.of(
                        "belfry_port_state_id" + PORT,
                        1.0,
                        "belfry_port_hw_events_total{counter=\"out_of_buffer\",device=\"mlx5_0\",port=\"1\"}",
                        7.0));
    }

    @Test
    void aRenamedMlx5DeviceIsFoundByItsDriverAndOthersAreLeftOut() throws IOException {
        Stream.of("mlx4_0", "hfi1_0", "mlx5_9", "ibp1s0")
                .forEach(device -> put(device + "/ports/1/state", "4: ACTIVE"));
        Path pci = Files.createDirectory(root.resolve("class/infiniband/ibp1s0/device"));
        Files.createSymbolicLink(pci.resolve("driver"), Path.of("../../../bus/pci/drivers/mlx5_core"));
        start(new DeviceSelection(List.of(), List.of("mlx5_9"), List.of()));

        await().during(Duration.ofMillis(300))
                .atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(scrape().series())
                        .containsOnlyKeys("belfry_port_state_id{device=\"ibp1s0\",port=\"1\"}"));
    }

    @Test
    void aDeviceThatHangsLosesItsOwnSamplesAndNoOthers() throws IOException {
        put("mlx5_0/ports/1/state", "4: ACTIVE");
        put("mlx5_1/ports/1/state", "4: ACTIVE");
        scrapeOnce(ALL, "mlx5_1");
        Path hangs = root.resolve("class/infiniband/mlx5_1/ports/1/rate");
        Command.of("mkfifo", hangs).run().ok();
        put("mlx5_0/ports/1/state", "1: DOWN");

        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(
                        () -> assertThat(scrape().series()).isEqualTo(Map.of("belfry_port_state_id" + PORT, 1.0)));
        try (FileChannel answer = FileChannel.open(hangs, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            Files.delete(hangs);
            answer.write(ByteBuffer.wrap("25 Gb/sec\n".getBytes(UTF_8)));
        }
        await().atMost(Duration.ofMinutes(1)).until(() -> scrape().text().contains("mlx5_1"));
    }

    @Test
    void aFileThatIsRewrittenReplacedOrAddedIsReadAgain() throws IOException {
        put("mlx5_0/ports/1/counters/port_rcv_packets", "1000");
        scrapeOnce(ALL, "mlx5_0");
        String series = "belfry_port_received_packets_total" + PORT;
        put("mlx5_0/ports/1/counters/port_rcv_packets", "2");
        await().atMost(Duration.ofMinutes(1)).until(() -> scrape().series().equals(Map.of(series, 2.0)));

        Files.delete(root.resolve("class/infiniband/mlx5_0/ports/1/counters/port_rcv_packets"));
        put("mlx5_0/ports/1/counters/port_rcv_packets", "3");
        put("mlx5_0/ports/1/hw_counters/out_of_buffer", "4");
        await().atMost(Duration.ofMinutes(1))
                .until(() -> Set.copyOf(scrape().series().values()).equals(Set.of(3.0, 4.0)));
    }

    /** A file that has come right gives a sample as soon as it is read, so having none shows that it was not read. */
    @Test
    void aCounterThatFailsRestsForLongerEachTime() {
        String counter = "mlx5_0/ports/1/counters/symbol_error";
        put("mlx5_0/ports/1/state", "1: DOWN");
        put(counter, "N/A (no PMA)");
        scrapeOnce(ALL, "mlx5_0");
        passTime(Duration.ofMinutes(1), 2);

        put(counter, "5");
        assertThat(passTime(Duration.ofMinutes(7), 3).text()).doesNotContain("symbol_error");
        assertThat(passTime(Duration.ofMinutes(1), 4).text()).contains("symbol_error");
    }

    @Test
    void nothingIsReadUntilSomeoneScrapes() {
        put("mlx5_0/ports/1/state", "4: ACTIVE");
        Path pipe = root.resolve("class/infiniband/mlx5_0/ports/1/rate");
        Command.of("mkfifo", pipe).run().ok();
        // Writing to a pipe waits for a reader, so this ends only when the file is opened.
        Command writer = Command.of("sh", "-c", "echo 25 Gb/sec >\"$0\"", pipe);
        CompletableFuture<Command.Result> opened = CompletableFuture.supplyAsync(writer::run);
        start(ALL);

        await().during(Duration.ofMillis(500)).until(() -> !opened.isDone());
        scrape();
        assertThat(opened).succeedsWithin(Duration.ofMinutes(1));
    }

    @Test
    void aDeviceThatGoesAwayLeavesNoSamples() throws IOException {
        put("mlx5_0/ports/1/state", "4: ACTIVE");
        scrapeOnce(ALL, "mlx5_0");
        FileSystemUtils.deleteRecursively(root.resolve("class"));
        await().atMost(Duration.ofMinutes(1)).until(() -> scrape().text().isEmpty());
    }

    @Test
    void anIntervalWithNoUnitIsRefusedRatherThanTakenForMilliseconds() {
        assertThatThrownBy(() -> new PortProperties(Duration.ofMillis(15)))
                .hasMessageContaining("belfry.ports.interval");
    }

    private void start(DeviceSelection selection) {
        ports = new PortMetrics(root, selection, new FailingFiles(nanoTime::get), Duration.ofMillis(100));
        ports.bindTo(registry);
    }

    private Scrape scrapeOnce(DeviceSelection selection, String device) {
        start(selection);
        return await().atMost(Duration.ofMinutes(1))
                .until(this::scrape, scrape -> scrape.text().contains(device));
    }

    /** Moves the clock on, and gives the first scrape of a whole sweep after that. */
    private Scrape passTime(Duration time, int marker) {
        nanoTime.addAndGet(time.toNanos());
        put("mlx5_0/ports/1/state", marker + ": MARKER");
        return await().atMost(Duration.ofMinutes(1))
                .until(
                        this::scrape,
                        scrape -> Double.valueOf(marker).equals(scrape.series().get("belfry_port_state_id" + PORT)));
    }

    private Scrape scrape() {
        ports.refresh();
        return new Scrape(registry.scrape());
    }

    private void put(String name, String value) {
        try {
            Path file = root.resolve("class/infiniband").resolve(name);
            Files.createDirectories(file.getParent());
            Files.writeString(file, value + "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
