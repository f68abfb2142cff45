package dev.belfry.health.verdict;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belfry.health.canary.Canary;
import dev.belfry.shell.Cli;
import dev.belfry.testing.Api;
import dev.belfry.testing.Command;
import dev.belfry.testing.TestService;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Each test makes a node of which "passed" would be untrue, and looks at it as an operator or a prolog does. */
class VerdictTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final String UCX = TestService.withUcx();
    private static final String PROBE = "{\"kind\": \"doorbell\"}";

    @TempDir
    Path directory;

    @Test
    void aRailThatUsedToWorkIsMissedOverRestartsUntilItsLossIsAccepted() throws IOException {
        Path down = directory.resolve("down");
        Path absent = directory.resolve("absent");
        try (TestService service = new TestService(
                        UCX,
                        "--belfry.simulation.options=--devices=4",
                        "--fault=port-down-while=" + down + "@mlx5_1",
                        "--fault=absent-while=" + absent + "@mlx5_2",
                        "--fault=port-down@mlx5_3")
                .start()) {
            assertThat(Cli.of(service).type("config set --mmio-mode db").ok())
                    .containsPattern("mlx5_\\[0-2] +rc_mlx5 +devx +db ")
                    .containsPattern("mlx5_\\[0-2] +gga_mlx5 +devx +skipped");
            assertThat(counts(service))
                    .as("a port that was never up is not required")
                    .isEqualTo("passed 15/15");

            Files.createFile(down);
            Files.createFile(absent);
            service.awaitPort("mlx5_1", "DOWN");
            service.awaitPort("mlx5_2", "gone");
            assertThat(Cli.of(service).type("config set --mmio-mode bf_post_mt").ok())
                    .contains(
                            "device_lost",
                            "proved in part",
                            "Not proved: 10 of 15 combinations",
                            "the port is down",
                            "the device is gone");
            assertThat(check(service).status()).isOne();
            assertThat(check(service).out())
                    .contains("5 of 15 passed", "device_lost on mlx5_1", "device_lost on mlx5_2");

            service.stop();
            Files.delete(service.stateDir().resolve("verdict"));
            Cli cli = Cli.of(service.start());
            cli.type("probe").ok();
            assertThat(cli.type("status").out()).containsPattern("verdict +failed since .*5 of 15");

            service.reader().post("devices/accept", null).refused(403, "forbidden");
            assertThat(cli.type("devices accept").ok()).contains("expects mlx5_0:1 (simulated)");
            service.awaitVerdict("passed");

            Files.delete(absent);
            service.awaitPort("mlx5_2", "ACTIVE");
            service.admin().put("config?dryRun=probe", "mmioMode: db").ok();
            assertThat(counts(service))
                    .as("a new card has proved nothing in this mode")
                    .isEqualTo("inconclusive 5/10");
            assertThat(cli.type("verdicts").ok())
                    .containsPattern("(?s)inconclusive +2 .*passed +2 .*failed +1 +device_lost.*passed +1 ");
            JsonNode page = service.reader().get("verdicts?limit=1&before=2").ok();
            assertThat(page.findValuesAsString("id")).containsExactly("1");
        }
    }

    @Test
    void namedRailsAreExpectedThoughTheyNeverWorked() throws IOException {
        try (TestService service = new TestService("--belfry.devices.expect=mlx5_0,mlx5_7:1").start()) {
            assertThat(service.admin().put("config", "mmioMode: db").codes()).contains("device_lost");
            assertThat(check(service).out()).startsWith("failed").contains("mlx5_7:1");
            service.admin().post("devices/accept", null).refused(422, "bad_value");
        }
    }

    @Test
    void whatWasNeverProbedIsMissingAndAFaultCountsThoughItCannotBeWritten() throws IOException {
        Path file = directory.resolve("verdict");
        try (TestService service = new TestService(
                        UCX, "--fault=corrupt-payload=4000000-9999999", "--belfry.canary.verdict-file=" + file)
                .start()) {
            Api api = service.admin();
            api.put("config", "mmioMode: db").ok();
            assertThat(api.put("config", "mmioMode: db").ok().get("verified").asBoolean())
                    .isTrue();

            api.patch("config?verify=none", "transports: {dc_mlx5: {mmioMode: bf_post_mt}}")
                    .ok();
            assertThat(counts(service)).isEqualTo("inconclusive 4/6");
            assertThat(verdict(service).get("missing"))
                    .filteredOn(each -> each.hasNonNull("transport"))
                    .extracting(each -> each.get("transport").asString() + " "
                            + each.get("path").asString() + " "
                            + each.get("mmioMode").asString())
                    .containsExactlyInAnyOrder("dc_mlx5 verbs bf_post_mt", "dc_mlx5 devx bf_post_mt");
            assertThat(check(service, "--file=" + file).ok()).contains("missing: dc_mlx5 on mlx5_0: not probed yet");
            assertThat(check(service, "--file=" + file, "--strict").status()).isOne();
            api.post("runs?wait=true", PROBE).ok();
            service.awaitVerdict("passed");
            assertThat(counts(service)).isEqualTo("passed 6/6");

            // As on a full disk: the new file cannot be made, and the old one can still be renamed.
            Files.createDirectories(directory.resolve(".verdict.belfry/in the way"));
            api.put("config?verify=full", "mmioMode: db").refused(422, "payload_mismatch");
            assertThat(check(service, "--file=" + file).status()).isOne();
            assertThat(check(service, "--file=" + file).out()).contains("cannot be written");
        }
    }

    @Test
    void aWorkerThatIsKilledFromOutsideProvesNoFault() throws IOException {
        try (TestService service = new TestService(
                        UCX, "--belfry.simulation.options=--devices=2", "--fault=crash=SIGKILL@mlx5_1")
                .start()) {
            assertThat(Cli.of(service).type("config set --mmio-mode db").ok())
                    .contains("proved in part", "Not proved: 5 of 10 combinations");

            assertThat(check(service).ok()).startsWith("inconclusive").contains("worker_killed");
        }
    }

    @Test
    void aPassGoesStaleWhileJobsHoldTheCanaryBackAndItsTurnIsMadeUp() throws IOException {
        try (TestService service =
                new TestService(UCX, "--belfry.canary.enabled=true").start("--belfry.canary.interval=1s")) {
            await().atMost(PATIENCE).until(() -> check(service, "--strict").status() == 0);
            Path inhibit = Files.createFile(service.stateDir().resolve("inhibit-canary"));
            await().atMost(PATIENCE)
                    .until(() -> verdict(service).get("stale").asBoolean()
                            && check(service, "--strict").status() == 1);
            assertThat(check(service).ok()).startsWith("passed");
            service.stop();

            service.start("--belfry.canary.interval=365d");
            await().atMost(PATIENCE).until(service.bean(Canary.class)::inhibited);
            Instant released = Instant.now();
            Files.delete(inhibit);
            await().atMost(PATIENCE)
                    .until(() -> Instant.parse(verdict(service).path("probedAt").asString("1970-01-01T00:00:00Z"))
                            .isAfter(released));
        }
    }

    private static JsonNode verdict(TestService service) {
        return service.reader().get("status").ok().get("verdict");
    }

    private static String counts(TestService service) {
        JsonNode verdict = verdict(service);
        return verdict.get("outcome").asString() + " " + verdict.get("passed") + "/" + verdict.get("required");
    }

    private static Command.Result check(TestService service, String... options) {
        return Command.of(Tools.CHECKOUT.resolve("packaging/libexec/belfry-check"), List.of(options))
                .env("BELFRY_STATE_DIR", service.stateDir())
                .run();
    }
}
