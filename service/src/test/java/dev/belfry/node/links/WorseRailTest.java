package dev.belfry.node.links;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belfry.shell.Cli;
import dev.belfry.testing.Command;
import dev.belfry.testing.Scrape;
import dev.belfry.testing.TestService;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.scheduling.TaskScheduler;
import tools.jackson.databind.JsonNode;

/** A node of two rails, of which the second gets worse. Its third port has no cable until a test gives it one. */
class WorseRailTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @TempDir
    static Path directory;

    private static TestService service;

    @BeforeAll
    static void start() throws IOException {
        Files.createFile(directory.resolve("uncabled"));
        Files.createFile(directory.resolve("unmanaged"));
        service = new TestService(
                        TestService.withUcx(),
                        "--belfry.simulation.options=--devices=3",
                        "--fault=half-rate-while=" + directory.resolve("half@mlx5_1"),
                        "--fault=narrow-pcie-while=" + directory.resolve("narrow@mlx5_1"),
                        "--fault=port-down-while=" + directory.resolve("down@mlx5_1"),
                        "--fault=port-down-while=" + directory.resolve("uncabled@mlx5_2"),
                        "--fault=no-subnet-manager-while=" + directory.resolve("unmanaged@mlx5_2"),
                        "--belfry.canary.enabled=true",
                        "--belfry.drift.interval=200ms",
                        "--belfry.links.interval=100ms",
                        "--belfry.links.init-grace=2s")
                .start();
        service.awaitVerdict("passed");
    }

    @AfterAll
    static void stop() throws IOException {
        service.close();
    }

    @Test
    void aLinkBelowItsOwnBestIsDegradedOverARestartUntilItIsAccepted() throws IOException {
        Files.createFile(directory.resolve("half"));
        awaitDegraded(true);
        service.stop();
        service.start();

        assertThat(messages(awaitDegraded(true)))
                .containsExactly(
                        "The link of mlx5_1:1 runs at 200 Gb/sec (2X NDR), and has run at 400 Gb/sec (4X NDR).");
        assertThat(check().ok()).startsWith("passed").contains(", degraded", "rail_degraded on mlx5_1");
        assertThat(check("--strict").status()).isOne();
        assertThat(Cli.of(service).type("status").out()).containsPattern("verdict +passed.*, degraded");
        assertThat(Scrape.of(service.admin()).sum("belfry_rail_degraded", "device=mlx5_1"))
                .isOne();

        Cli.of(service).type("devices accept").ok();

        check("--strict").ok();
        Files.delete(directory.resolve("half"));
    }

    @Test
    void aNarrowPcieLinkIsDegradedUntilItMends() throws IOException {
        Files.createFile(directory.resolve("narrow"));
        assertThat(messages(awaitDegraded(true)))
                .containsExactly(
                        "The PCIe link of mlx5_1 runs at 32.0 GT/s PCIe x8, and has run at 32.0 GT/s PCIe x16.");

        Files.delete(directory.resolve("narrow"));
        awaitDegraded(false);
    }

    @Test
    void aPortIsDegradedAtItsThirdDrop() throws IOException {
        drop();
        drop();
        await().during(Duration.ofMillis(500))
                .atMost(PATIENCE)
                .until(() -> !verdict().get("degraded").asBoolean());
        drop();

        assertThat(messages(awaitDegraded(true)))
                .singleElement()
                .asString()
                .contains("mlx5_1:1 has gone down at least 3 times");
        Cli.of(service).type("devices accept").ok();
        awaitDegraded(false);
    }

    @Test
    void aCabledPortThatNoSubnetManagerTakesFailsTheNodeAfterItsGraceAndMendsByItself() throws IOException {
        long cabledNs = System.nanoTime();
        Files.delete(directory.resolve("uncabled"));

        assertThat(service.awaitVerdict("failed").at("/findings/0/message").asString())
                .contains("mlx5_2:1 is up, and no subnet manager");
        assertThat(Duration.ofNanos(System.nanoTime() - cabledNs)).isGreaterThan(Duration.ofSeconds(2));

        Files.delete(directory.resolve("unmanaged"));
        service.awaitVerdict("passed");
    }

    @Test
    void aLookThatHangsLeavesTheSchedulerThreadsForTheOtherWatchers() {
        LinkWatch watch = service.bean(LinkWatch.class);
        // A look that hangs on a file holds this monitor.
        synchronized (watch) {
            for (int event = 0; event < 20; event++) {
                watch.nodeChanged();
            }
            Future<?> other = service.bean(TaskScheduler.class).schedule(() -> {}, Instant.now());
            assertThat(other).succeedsWithin(Duration.ofSeconds(10));
        }
    }

    private static void drop() throws IOException {
        Files.createFile(directory.resolve("down"));
        service.awaitPort("mlx5_1", "DOWN");
        Files.delete(directory.resolve("down"));
        service.awaitPort("mlx5_1", "ACTIVE");
    }

    /** A degraded rail never changes the outcome. */
    private static JsonNode awaitDegraded(boolean degraded) {
        return await().atMost(PATIENCE)
                .until(
                        WorseRailTest::verdict,
                        verdict -> verdict.get("degraded").asBoolean() == degraded
                                && verdict.get("outcome").asString().equals("passed"));
    }

    private static JsonNode verdict() {
        return service.reader().get("status").ok().get("verdict");
    }

    private static List<String> messages(JsonNode verdict) {
        return verdict.get("findings")
                .valueStream()
                .filter(finding -> finding.get("code").asString().equals("rail_degraded"))
                .map(finding -> finding.get("message").asString())
                .toList();
    }

    private static Command.Result check(String... options) {
        return Command.of(Tools.CHECKOUT.resolve("packaging/libexec/belfry-check"), List.of(options))
                .env("BELFRY_STATE_DIR", service.stateDir())
                .run();
    }
}
