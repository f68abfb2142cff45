package dev.belfry.health.canary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.belfry.health.verdict.CanaryProperties;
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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class CanaryTest {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    @ParameterizedTest
    @CsvSource({
        "2026-03-01T10:00:00.001Z, 2026-03-01T10:15:00Z",
        "2026-03-01T10:14:59.999Z, 2026-03-01T10:15:00Z",
        "2026-03-01T10:15:00Z,     2026-03-01T10:30:00Z"
    })
    void nodesThatStartedAtDifferentTimesAreDueTogether(Instant now, Instant due) {
        assertThat(Canary.nextAfter(now, Duration.ofMinutes(15))).isEqualTo(due);
    }

    @Test
    void anIntervalWithNoUnitIsRefusedRatherThanTakenForMilliseconds() {
        assertThatThrownBy(() -> new CanaryProperties(true, Duration.ofMillis(900), "", ""))
                .hasMessageContaining("belfry.canary.interval");
    }

    @Test
    void aFaultIsNoticedAtStartAndStandsUntilTheCanaryIsLetBackAndPasses() throws IOException {
        try (TestService service = new TestService(TestService.withUcx(), "--belfry.canary.enabled=true")) {
            service.start("--fault=corrupt-payload", "--belfry.canary.interval=365d");
            await().atMost(PATIENCE)
                    .until(() -> service.admin().get("status").codes().contains("payload_mismatch"));
            assertThat(check(service).status()).isOne();
            assertThat(check(service).out()).contains("simulated", "payload_mismatch on mlx5_0");
            service.stop();

            Path inhibit = Files.createFile(service.stateDir().resolve("inhibit-canary"));
            service.start("--belfry.canary.interval=1s");
            await().atMost(PATIENCE).until(service.bean(Canary.class)::inhibited);
            await().during(Duration.ofMillis(1500))
                    .atMost(PATIENCE)
                    .until(() -> !Scrape.of(service.admin()).text().contains("belfry_probe_"));
            assertThat(service.admin().get("status").codes()).contains("payload_mismatch");
            assertThat(check(service).status()).isOne();

            Files.delete(inhibit);
            await().atMost(PATIENCE)
                    .until(() -> !service.admin().get("status").codes().contains("payload_mismatch"));
            service.awaitVerdict("passed");
            assertThat(service.admin().get("runs").ok().path("items")).isEmpty();
        }
    }

    @Test
    void probesAndTheVerdictFollowTheNodesOtherLinesAsAnApplyDoes() throws IOException {
        try (TestService service =
                new TestService("--fault=lost-doorbell=blueflame", "--belfry.simulation.options=--strict").start()) {
            service.admin()
                    .put("config?verify=none", "transports: {gga_mlx5: {mmioMode: db}}")
                    .ok();
            assertThat(Scrape.of(service.admin()).text()).doesNotContain("mmio_mode=\"db_lock\"");
            Path file = service.publishedFile();
            // No UCX reads the second line, so it is no fault of this x86 node's.
            Files.writeString(
                    file,
                    "UCX_RC_MMIO_MODE=db_lock\nUCX_IB_BF_COPY_MODE=st64b\nUCX_UD_MLX5_MMIO_MODE=db_lock\nUCX_IB_MLX5_DEVX=no\n"
                            + Files.readString(file));

            JsonNode run = service.admin()
                    .post("runs?wait=true", "{\"kind\": \"doorbell\"}")
                    .ok();

            assertThat(run.get("outcome").asString()).isEqualTo("passed");
            assertThat(run.at("/result/probes/0/mmioMode").asString()).isEqualTo("db_lock");
            assertThat(service.reader()
                            .get("status")
                            .ok()
                            .at("/verdict/missing")
                            .findValuesAsString("cause"))
                    .containsExactly("no_job");
            assertThat(Scrape.of(service.admin()).text().lines())
                    .anyMatch(line -> line.startsWith("belfry_configured_mode") && line.contains("db_lock"));
            assertThat(service.admin()
                            .post("runs?wait=true", "{\"kind\": \"doorbell\", \"mmioMode\": \"db\"}")
                            .ok()
                            .at("/result/mmioMode")
                            .asString())
                    .isEqualTo("db");
        }
    }

    @Test
    void withTheCanaryOffOtherProbesStillKeepTheVerdict() throws IOException {
        try (TestService service = new TestService(
                        TestService.withUcx(),
                        "--fault=lost-doorbell=blueflame",
                        "--belfry.simulation.options=--strict",
                        "--belfry.canary.interval=1s")
                .start()) {
            assertThat(check(service).out()).doesNotStartWith("passed");
            service.admin()
                    .post(
                            "runs?wait=true",
                            "{\"kind\": \"doorbell\", \"transport\": \"rc_mlx5\", \"mmioMode\": \"bf_post\"}")
                    .ok();
            assertThat(check(service).out()).startsWith("failed").contains("doorbell_lost");

            service.admin().put("config", "mmioMode: db").ok();
            assertThat(check(service).ok()).startsWith("passed: revision 1");
            service.admin().put("config", "mmioMode: bf_post_mt").refused(422, "doorbell_lost");
            // If the candidate's trial job fails before its probe does, the job in force must run again.
            assertThat(check(service, "--wait=120").ok()).startsWith("passed: revision 1");
            assertThat(Scrape.of(service.admin()).sum("belfry_canary_interval_seconds"))
                    .isZero();
        }
    }

    private static Command.Result check(TestService service, String... options) {
        return Command.of(Tools.CHECKOUT.resolve("packaging/libexec/belfry-check"), List.of(options))
                .env("BELFRY_STATE_DIR", service.stateDir())
                .run();
    }
}
