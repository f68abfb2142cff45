package dev.belfry.health.verdict;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belfry.shell.Cli;
import dev.belfry.testing.Command;
import dev.belfry.testing.PrivateUcx;
import dev.belfry.testing.TestService;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Nodes on which every probe passes, and of which {@code passed} would still be untrue. */
class EarnedVerdictTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @TempDir
    Path directory;

    @Test
    void withNoUcxTheVerdictIsInconclusiveAndOnlyTheModesCanBeProved() throws IOException {
        try (TestService service = new TestService().start()) {
            assertThat(Cli.of(service).type("config set --mmio-mode db").ok())
                    .contains("proved in part", "a real job cannot be run: belfry.ucx.info is none");
            assertThat(check(service).ok()).startsWith("inconclusive").contains("missing: a real job cannot be run");

            JsonNode finding =
                    service.admin().patch("config", "ucx: {RNDV_THRESH: 16k}").refused(422, "ucx_unavailable");

            assertThat(finding.get("fix").asString()).contains("verify=none");
            service.admin()
                    .patch("config?verify=none", "ucx: {RNDV_THRESH: 16k}")
                    .ok();
            service.admin().patch("config", "mmioMode: auto").ok();
        }
    }

    @Test
    void withNoUcxInfoTheAgentsOwnUcxStillFindsASiteLineThatStopsJobs() throws IOException {
        Tools.system("ucx_info");
        try (TestService service = new TestService("--belfry.ucx.info=agent").start()) {
            service.admin().put("config", "mmioMode: db").ok();
            assertThat(check(service, "--strict").ok()).startsWith("passed");
            Path file = service.publishedFile();

            Files.writeString(file, "UCX_TLS=rc_mlx5,self\n" + Files.readString(file));

            assertThat(check(service).ok()).as("before the service has looked").startsWith("unknown");
            JsonNode finding = service.awaitVerdict("failed").at("/findings/0");
            assertThat(finding.get("code").asString()).isEqualTo("ucx_cannot_start");
            assertThat(finding.at("/where/line").asInt()).isOne();

            Files.writeString(file, "# A line that moves it\n" + Files.readString(file));

            await().atMost(PATIENCE)
                    .until(() -> service.awaitVerdict("failed")
                                    .at("/findings/0/where/line")
                                    .asInt()
                            == 2);
        }
    }

    @Test
    void aCardThatIsLeftAloneIsMissingUntilJobsAreKeptOffIt() throws IOException {
        try (TestService service = new TestService(
                        TestService.withUcx(),
                        "--belfry.simulation.options=--devices=2",
                        "--fault=lost-doorbell@mlx5_0",
                        "--belfry.devices.exclude=mlx5_0")
                .start()) {
            assertThat(Cli.of(service).type("config set --mmio-mode db").ok())
                    .contains(
                            "proved in part",
                            "mlx5_0: belfry.devices leaves it alone",
                            "UCX_NET_DEVICES=mlx5_1:1 would");
            assertThat(check(service).ok()).startsWith("inconclusive").contains("UCX_NET_DEVICES=mlx5_1:1");

            service.admin().patch("config", "ucx: {NET_DEVICES: 'mlx5_1:1'}").ok();

            assertThat(check(service, "--strict").ok()).startsWith("passed: revision 2");
        }
    }

    @Test
    void aTrialThatIsKeptOffACardStillConnectsRcThroughTcp() throws IOException {
        try (TestService service = new TestService(
                        "--belfry.ucx.info=" + Tools.tool("ucx-1.22", "ucx_info"),
                        "--belfry.simulation.options=--devices=2",
                        "--fault=lost-doorbell@mlx5_0",
                        "--belfry.devices.exclude=mlx5_0")
                .start()) {
            JsonNode job = service.admin()
                    .put("config", "ucx: {TLS: 'rc_mlx5,tcp'}")
                    .ok()
                    .get("ucxEndpoint");

            assertThat(job.get("outcome").asString()).isEqualTo("passed");
            assertThat(job.at("/lanes/0/device").asString()).isEqualTo("mlx5_1:1");
        }
    }

    @Test
    void noTrialJobRunsWhereJobsMayUseOnlyACardThatIsLeftAlone() throws IOException {
        try (TestService service = new TestService(
                        TestService.withUcx(),
                        "--belfry.simulation.options=--devices=2",
                        "--belfry.devices.exclude=mlx5_0")
                .start()) {
            Files.createDirectories(service.publishedFile().getParent());
            Files.writeString(service.publishedFile(), "UCX_NET_DEVICES=mlx5_0:1\n");

            JsonNode job = service.admin().put("config", "mmioMode: db").ok().get("ucxEndpoint");

            assertThat(job.get("lanes")).isEmpty();
            assertThat(job.get("reason").asString()).contains("belfry.devices");
            service.awaitVerdict("inconclusive");
        }
    }

    @Test
    void anEditIsSeenAtOnceWhileUcxHangsAndAPassEndsWithItsService() throws IOException {
        PrivateUcx ucx = PrivateUcx.in(directory);
        try (TestService service =
                new TestService("--belfry.ucx.info=" + ucx.info(), "--belfry.drift.interval=50ms").start()) {
            service.admin().put("config", "mmioMode: db").ok();
            String published = Files.readString(service.publishedFile());
            Path gate = Files.createFile(directory.resolve("gate"));
            ucx.firstRun("while [ -e '" + gate + "' ]; do sleep 0.1; done");

            Files.writeString(service.publishedFile(), published.replace("=db", "=auto"));

            await().atMost(PATIENCE).until(() -> check(service).out().contains("drift_edited"));
            Files.writeString(service.publishedFile(), published);
            assertThat(service.reader()
                            .get("status")
                            .ok()
                            .at("/verdict/outcome")
                            .asString())
                    .isEqualTo("inconclusive");
            Files.delete(gate);
            service.awaitVerdict("passed");
            assertThat(check(service, "--strict").ok()).startsWith("passed");

            service.stop();

            assertThat(check(service).ok()).startsWith("unknown").contains("not running");
        }
    }

    @Test
    void aNodeThatMendsReturnsToPassedByItselfAndOneWithNoActiveRailFails() throws IOException {
        Path down = Files.createFile(directory.resolve("down"));
        try (TestService service = new TestService(
                        TestService.withUcx(),
                        "--fault=port-down-while=" + down,
                        "--belfry.canary.enabled=true",
                        "--belfry.drift.interval=100ms")
                .start()) {
            assertThat(service.awaitVerdict("failed").at("/findings/0/code").asString())
                    .isEqualTo("port_down");

            Files.delete(down);

            service.awaitVerdict("passed");
            service.admin().put("config?verify=none", "mmioMode: db").ok();
            assertThat(service.awaitVerdict("passed").get("revision").asInt()).isOne();
            assertThat(service.reader().get("status").ok().get("verified").asBoolean())
                    .isTrue();
        }
    }

    private static Command.Result check(TestService service, String... options) {
        return Command.of(Tools.CHECKOUT.resolve("packaging/libexec/belfry-check"), List.of(options))
                .env("BELFRY_STATE_DIR", service.stateDir())
                .run();
    }
}
