package dev.belfry.apply.desired;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belfry.common.files.WholeFile;
import dev.belfry.testing.Api;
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
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

class DesiredFileTest {
    @TempDir
    Path directory;

    private TestService serviceFor(Path file) {
        return new TestService("--belfry.desired-file=" + file, "--belfry.desired-file-interval=100ms");
    }

    @Test
    void theFileIsAppliedAtStartAndAtEachChangeAndABadOneChangesNothing() throws IOException {
        Path file = Files.writeString(directory.resolve("settings.yaml"), "mmioMode: db\n");
        try (TestService service = serviceFor(file).start()) {
            Api api = service.admin();
            assertThat(Api.read(service.publishedFile())).contains("UCX_IB_MMIO_MODE=db\n");
            assertThat(api.get("revisions/1").ok().path("author").asString()).isEqualTo("desired-file");

            replace(file, "# typed in haste\nmmioMode: bf_psot\n");
            JsonNode refusal = awaitFinding(api, "desired_file_refused", "bad_value");
            assertThat(refusal.path("fix").asString()).contains("Did you mean bf_post?");
            assertThat(refusal.path("where").toString()).contains(file.toString(), "\"line\":2");
            replace(file, "bfCopyMode: st64b\n");
            awaitFinding(api, "desired_file_refused", "st64b_unsupported");
            replace(file, "");
            awaitFinding(api, "desired_file_refused", "empty");
            Files.delete(file);
            awaitFinding(api, "desired_file_refused", "no such file");
            Command.of("mkfifo", file).run().ok();
            awaitFinding(api, "desired_file_refused", "not a regular file");
            assertThat(revision(api)).isEqualTo(1);

            replace(file, "\uFEFFmmioMode: BF_POST_MT\r\n");
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> revision(api) == 2 && findings(api).isEmpty());
            assertThat(Api.read(service.publishedFile())).contains("UCX_IB_MMIO_MODE=bf_post_mt\n");

            api.post("revisions/1/restore?force=true", null).ok();
            awaitFinding(api, "desired_file_differs", file.toString());
            assertThat(revision(api)).as("the rollback is not undone").isEqualTo(3);

            service.stop();
            service.start();
            awaitFinding(service.admin(), "desired_file_differs", file.toString());
            assertThat(revision(service.admin())).as("nor by a restart").isEqualTo(3);

            // Release 0.2.0 kept no record of the file.
            service.bean(JdbcClient.class).sql("DELETE FROM desired_file").update();
            service.stop();
            service.start();
            assertThat(revision(service.admin())).as("nor by an upgrade").isEqualTo(3);

            service.stop();
            replace(file, "mmioMode: bf_post_mt # the card has been replaced\n");
            service.start();
            assertThat(revision(service.admin())).isEqualTo(4);
            service.stop();

            Path place = directory.resolve("etc/ucx.conf");
            service.start("--belfry.publish.also=" + place, "--belfry.publish.allow-simulated=true");
            assertThat(place).as("a new place waits for a change").doesNotExist();
        }
    }

    @Test
    void aFileThatArrivesBeforeTheAgentIsAppliedWhenItComes() throws IOException {
        Path file = Files.writeString(directory.resolve("settings.yaml"), "mmioMode: db\n");
        Path socket = directory.resolve("agent.sock");
        try (TestService service = serviceFor(file).start("--belfry.agent.socket=" + socket)) {
            awaitFinding(service.admin(), "desired_file_refused", "agent_unavailable");
            Process agent = Tools.sidecarAgent(socket);
            try {
                await().atMost(Duration.ofMinutes(2)).until(() -> revision(service.admin()) == 1);
            } finally {
                agent.destroy();
            }
        }
    }

    @Test
    void aFileThatArrivesBeforeUcxAnswersIsAppliedWhenItDoes() throws IOException {
        Path file = Files.writeString(directory.resolve("settings.yaml"), "ucx: {RNDV_THRESH: 16k}\n");
        PrivateUcx ucx = PrivateUcx.in(Files.createDirectory(directory.resolve("ucx")));
        ucx.firstRun("exit 1");
        try (TestService service = serviceFor(file).start("--belfry.ucx.info=" + ucx.info())) {
            awaitFinding(service.admin(), "desired_file_refused", "ucx_unavailable");

            ucx.firstRun("");

            await().atMost(Duration.ofMinutes(1)).until(() -> revision(service.admin()) == 1);
        }
    }

    private static void replace(Path file, String text) throws IOException {
        WholeFile.write(file, text.getBytes(UTF_8), WholeFile.READABLE);
    }

    private static int revision(Api api) {
        return api.get("config").ok().path("revision").asInt();
    }

    private static List<JsonNode> findings(Api api) {
        return api.get("status")
                .ok()
                .path("findings")
                .valueStream()
                .filter(finding -> finding.path("code").asString().startsWith("desired_file"))
                .toList();
    }

    private static JsonNode awaitFinding(Api api, String code, String words) {
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() ->
                        assertThat(findings(api)).singleElement().asString().contains(code, words));
        return findings(api).get(0);
    }
}
