package dev.belfry.health.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belfry.shell.Cli;
import dev.belfry.testing.Api;
import dev.belfry.testing.Scrape;
import dev.belfry.testing.TestService;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** What a scraper sees of a node of two cards as it goes wrong and is mended. The first card loses BlueFlame posts. */
class VerdictMetricsTest {
    @TempDir
    static Path directory;

    private static TestService service;

    @BeforeAll
    static void start() {
        service = new TestService(
                        TestService.withUcx(),
                        "--belfry.simulation.options=--devices=2",
                        "--belfry.drift.interval=1s",
                        "--fault=lost-doorbell=blueflame@mlx5_0",
                        "--fault=port-down-while=" + directory.resolve("down") + "@mlx5_1")
                .start();
        assertThat(scrape().sum("belfry_verdict", "outcome=passed"))
                .as("before any probe")
                .isZero();
    }

    @AfterAll
    static void stop() throws IOException {
        service.close();
    }

    @BeforeEach
    void pass() {
        service.admin().put("config", "mmioMode: db").ok();
        awaitTrialJobs();
        eventually(scrape ->
                assertThat(scrape.sum("belfry_verdict", "outcome=passed")).isOne());
    }

    /** On each card, rc and dc have two paths and ud has one. */
    @Test
    void aLostRailIsNamedAndCountedUntilItIsBack() throws IOException {
        assertThat(scrape().series())
                .containsEntry("belfry_verdict_required", 10.0)
                .containsEntry("belfry_verdict_passed", 10.0)
                .containsEntry("belfry_verdict_stale", 0.0);
        assertThat(scrape().sum("belfry_verdict_missing")).isZero();

        Path down = Files.createFile(directory.resolve("down"));
        try {
            service.awaitPort("mlx5_1", "DOWN");
            service.admin().put("config", "mmioMode: db").ok();
            Scrape lost = scrape();
            assertThat(lost.sum("belfry_verdict", "outcome=failed")).isOne();
            assertThat(lost.sum("belfry_verdict_passed")).isEqualTo(5);
            assertThat(lost.sum("belfry_verdict_missing", "reason=rail_lost")).isEqualTo(5);
            assertThat(seriesOf(lost, "belfry_rail_lost", "belfry_verdict_fault"))
                    .containsExactly(
                            "belfry_rail_lost{device=\"mlx5_1\",port=\"1\"}",
                            "belfry_verdict_fault{code=\"device_lost\",device=\"mlx5_1\",transport=\"\"}");
            Instant since = Instant.parse(
                    service.admin().get("status").ok().at("/verdict/since").asString());
            assertThat(lost.sum("belfry_verdict_since_timestamp_seconds")).isEqualTo((double) since.getEpochSecond());
        } finally {
            Files.delete(down);
            service.awaitPort("mlx5_1", "ACTIVE");
        }
        pass();
        assertThat(seriesOf(scrape(), "belfry_rail_lost", "belfry_verdict_fault"))
                .isEmpty();
    }

    @Test
    void aFaultNamesItsDeviceAndTheRunbooksRemedyBeatsAnOverride() throws IOException {
        service.admin()
                .patch("config?verify=none", "transports: {dc_mlx5: {mmioMode: bf_post_mt}}")
                .ok();
        assertThat(Cli.of(service).type("probe --transport dc_mlx5").status()).isOne();
        // Drift is an error too, and no cause of the failure.
        edit("UCX_IB_MMIO_MODE=db", "UCX_IB_MMIO_MODE=auto");
        eventually(scrape -> assertThat(service.admin()
                        .get("status")
                        .ok()
                        .at("/verdict/findings")
                        .findValuesAsString("code"))
                .anyMatch(code -> code.startsWith("drift_")));
        assertThat(seriesOf(scrape(), "belfry_verdict_fault"))
                .containsExactly(
                        "belfry_verdict_fault{code=\"doorbell_lost\",device=\"mlx5_0\",transport=\"dc_mlx5\"}");

        Matcher remedy = Pattern.compile("`belfry (config set --mmio-mode db[^`]*)`")
                .matcher(Api.read(Tools.CHECKOUT.resolve("docs/runbook.md")));
        assertThat(remedy.find()).isTrue();
        awaitTrialJobs();
        Cli.of(service).type(remedy.group(1)).ok();
        assertThat(scrape().sum("belfry_verdict", "outcome=passed")).isOne();
    }

    @Test
    void theModesFollowALineAfterTheBlockAndAnEditInsideIt() throws IOException {
        Files.writeString(service.publishedFile(), "UCX_IB_MMIO_MODE=bf_post\n", StandardOpenOption.APPEND);
        awaitMode("bf_post");
        edit("UCX_IB_MMIO_MODE=bf_post\n", "");
        awaitMode("db");
        edit("UCX_IB_MMIO_MODE=db", "UCX_IB_MMIO_MODE=bf_post_mt");
        awaitMode("bf_post_mt");
    }

    @Test
    void theProbeCountersAddUpBothPaths() {
        String[] labels = {"device=mlx5_0", "transport=rc_mlx5", "mmio_mode=db"};
        double before = scrape().sum("belfry_probe_wqes_total", labels);
        JsonNode probes = Cli.of(service)
                .type("probe --device mlx5_0 --transport rc_mlx5 --json")
                .json()
                .at("/result/probes");

        assertThat(probes.findValuesAsString("path")).containsExactlyInAnyOrder("verbs", "devx");
        assertThat(scrape().sum("belfry_probe_wqes_total", labels) - before)
                .isEqualTo(probes.valueStream()
                        .mapToDouble(probe -> probe.path("posted").asDouble())
                        .sum());
        assertThat(scrape().text()).doesNotContain("path=");
    }

    /** A trial job that began under a BlueFlame mode fails seconds later, and that voids a newer job's pass. */
    private static void awaitTrialJobs() {
        service.awaitIdleCanary();
    }

    private static void awaitMode(String mode) {
        eventually(scrape -> assertThat(seriesOf(scrape, "belfry_configured_mode_info", "belfry_resolved_mode_info"))
                .filteredOn(series -> series.contains("rc_mlx5"))
                .hasSize(3)
                .allMatch(series -> series.contains("mmio_mode=\"" + mode + '"')));
    }

    private static void edit(String from, String to) throws IOException {
        Files.writeString(
                service.publishedFile(),
                Files.readString(service.publishedFile()).replace(from, to));
    }

    private static List<String> seriesOf(Scrape scrape, String... metrics) {
        return scrape.series().keySet().stream()
                .filter(series -> List.of(metrics).contains(series.split("\\{")[0]))
                .toList();
    }

    private static void eventually(Consumer<Scrape> check) {
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(300))
                .untilAsserted(() -> check.accept(scrape()));
    }

    private static Scrape scrape() {
        return Scrape.of(service.admin());
    }
}
