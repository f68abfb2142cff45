package dev.belfry.canary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.belfry.testing.Command;
import dev.belfry.testing.Scrape;
import dev.belfry.testing.TestService;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
        try (TestService service = new TestService("--belfry.canary.enabled=true")) {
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
            assertThat(check(service).ok()).startsWith("passed");
            assertThat(service.admin().get("runs").ok().path("items")).isEmpty();
        }
    }

    @Test
    void withTheCanaryOffOtherProbesStillKeepTheVerdict() throws IOException {
        try (TestService service = new TestService(
                        "--fault=lost-doorbell=blueflame",
                        "--belfry.simulation.options=--strict",
                        "--belfry.canary.interval=1s")
                .start()) {
            assertThat(check(service).ok()).startsWith("unknown");
            service.admin()
                    .post(
                            "runs?wait=true",
                            "{\"kind\": \"doorbell\", \"transport\": \"rc_mlx5\", \"mmioMode\": \"bf_post\"}")
                    .ok();
            assertThat(check(service).out()).startsWith("failed").contains("doorbell_lost");

            service.admin().put("config", "mmioMode: db").ok();
            assertThat(check(service).ok()).startsWith("passed: revision 1");
            service.admin().put("config", "mmioMode: bf_post_mt").refused(422, "doorbell_lost");
            assertThat(check(service).ok()).startsWith("passed: revision 1");
            assertThat(Scrape.of(service.admin()).sum("belfry_canary_interval_seconds"))
                    .isZero();
        }
    }

    private static Command.Result check(TestService service) {
        return Command.of(Tools.CHECKOUT.resolve("packaging/libexec/belfry-check"))
                .env("BELFRY_STATE_DIR", service.stateDir())
                .run();
    }
}
