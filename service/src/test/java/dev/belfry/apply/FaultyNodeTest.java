package dev.belfry.apply;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.belfry.testing.Api;
import dev.belfry.testing.Nodes;
import dev.belfry.testing.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Each test plants a fault in the node, and sees that nothing unproved goes live. */
class FaultyNodeTest {
    @Test
    void aLostDoorbellRefusesTheApplyButNotAForcedRollback() throws IOException {
        try (TestService service = new TestService("--fault", "lost-doorbell").start()) {
            Api api = service.admin();
            api.put("config?verify=none", "mmioMode: db").ok();
            String published = Files.readString(service.publishedFile());

            JsonNode finding = api.put("config", "mmioMode: bf_post_mt").refused(422, "doorbell_lost");

            assertThat(finding.get("message").asString()).contains("bf_post_mt");
            assertThat(finding.get("where")).hasToString("{\"transport\":\"rc_mlx5\",\"device\":\"mlx5_0\"}");
            assertThat(service.publishedFile()).hasContent(published);
            assertThat(api.get("revisions").ok().get("items")).hasSize(1);
            api.post("revisions/0/restore", null).refused(422, "doorbell_lost");
            api.post("revisions/0/restore?force=true", null).ok();
        }
    }

    @Test
    void aForcedRollbackOvertakesAppliesThatAreStuckBehindARun() throws Exception {
        try (TestService service = new TestService("--fault", "slow-store=blueflame:1000").start()) {
            Api api = service.admin();
            api.put("config?verify=none", "mmioMode: db").ok();
            api.put("config?verify=none", "mmioMode: bf_post_mt").ok();
            String run = "runs/"
                    + api.post("runs", "{\"kind\": \"doorbell\", \"messages\": 10000000}")
                            .json()
                            .get("id");
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> api.get(run).ok().get("progress").asDouble() > 0);
            List<FutureTask<ApplyResult>> applies = new ArrayList<>();
            for (String settings : List.of("bfCopyMode: generic", "mmioMode: auto")) {
                applies.add(new FutureTask<>(() ->
                        service.bean(Applier.class).apply(ApplyRequest.of(Nodes.settings(settings), "admin", null))));
                Thread thread = new Thread(applies.get(applies.size() - 1));
                thread.start();
                await().atMost(Duration.ofMinutes(1))
                        .until(() -> isProbing(thread) || thread.getState() == Thread.State.TIMED_WAITING);
            }

            api.post("revisions/1/restore?force=true", null).ok();
            assertThat(applies).noneMatch(FutureTask::isDone);

            api.send("DELETE", run, null);
            assertThat(applies)
                    .allSatisfy(
                            apply -> assertThatThrownBy(apply::get).hasMessageContaining("forced rollback was made"));
            assertThat(service.publishedFile()).content().contains("UCX_IB_MMIO_MODE=db\n");
        }
    }

    private static boolean isProbing(Thread thread) {
        return Stream.of(thread.getStackTrace())
                .anyMatch(frame -> frame.getClassName().endsWith(".Prober"));
    }

    @Test
    void everySelectedDeviceIsProbedAndOnlyThose() throws IOException {
        try (TestService service = new TestService(
                "--belfry.simulation.options=--devices=3",
                "--fault=corrupt-payload@mlx5_1",
                "--fault=port-down@mlx5_0")) {
            JsonNode finding =
                    service.start().admin().put("config", "mmioMode: db").refused(422, "payload_mismatch");
            assertThat(finding.at("/where/device").asString()).isEqualTo("mlx5_1");
            assertThat(service.publishedFile()).doesNotExist();
            service.stop();

            JsonNode result = service.start("--belfry.devices.exclude=*_1")
                    .admin()
                    .put("config", "mmioMode: db")
                    .ok();
            assertThat(result.get("probes")
                            .valueStream()
                            .filter(probe -> probe.get("transport").asString().equals("rc_mlx5"))
                            .map(probe -> probe.get("device").asString() + " "
                                    + probe.get("outcome").asString()))
                    .containsExactly("mlx5_0 skipped", "mlx5_2 passed", "mlx5_2 passed");
            service.stop();

            finding = service.start("--belfry.devices.include=mlx5_0")
                    .admin()
                    .put("config", "mmioMode: auto")
                    .refused(422, "no_device");
            assertThat(finding.get("message").asString()).contains("mlx5_0", "down");
        }
    }

    @Test
    void withoutBlueFlameAutoIsProvedByDoorbellAndBlueFlameIsRefused() throws IOException {
        try (TestService service = new TestService("--simulate=no-blueflame").start()) {
            service.admin().put("config", "mmioMode: bf_post_mt").refused(422, "blueflame_unavailable");
            assertThat(ApplyTest.passed(
                            service.admin().put("config", "mmioMode: auto").ok()))
                    .contains("rc_mlx5 verbs db_lock", "ud_mlx5 verbs db_lock")
                    .noneMatch(probe -> probe.contains("bf_post"));
        }
    }

    @Test
    void dmaCopyIsProvedOnBlueField3AndFullVerificationPassesTheIndexWrap() throws IOException {
        try (TestService service = new TestService("--simulate=bluefield3").start()) {
            JsonNode result = service.admin()
                    .put("config?verify=full", "mmioMode: bf_post_mt")
                    .ok();
            assertThat(ApplyTest.passed(result)).hasSize(6).contains("gga_mlx5 devx bf_post_mt");
            assertThat(result.get("probes"))
                    .allMatch(probe -> probe.get("posted").asLong() > 65_536);
        }
    }
}
