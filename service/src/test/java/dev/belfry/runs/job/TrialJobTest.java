package dev.belfry.runs.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belfry.health.verdict.Verdicts;
import dev.belfry.model.verdict.Verdict;
import dev.belfry.node.ucx.InstalledUcx;
import dev.belfry.testing.Api;
import dev.belfry.testing.Command;
import dev.belfry.testing.PrivateUcx;
import dev.belfry.testing.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Settings and site files under which a job with the real UCX 1.22 breaks, whatever the mode. */
class TrialJobTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @TempDir
    static Path prefix;

    private static PrivateUcx ucx;
    private static TestService service;
    private boolean changedUcx;

    @BeforeAll
    static void start() throws IOException {
        ucx = PrivateUcx.in(prefix);
        service = new TestService("--belfry.ucx.info=" + ucx.info()).start();
        service.admin().put("config", "mmioMode: db").ok();
    }

    @AfterAll
    static void stop() throws IOException {
        if (service != null) {
            service.close();
        }
    }

    @AfterEach
    void mend() throws IOException {
        Files.deleteIfExists(ucx.conf());
        site("");
        if (changedUcx) {
            ucx.firstRun("");
            await().atMost(PATIENCE)
                    .until(
                            () -> service.bean(InstalledUcx.class).current(),
                            now -> String.valueOf(now.version()).startsWith("1.22")
                                    && !now.accepted().isEmpty());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "UCX_IB_PCI_RELAXED_ORDERING=true, ucx_no_rdma",
        "UCX_MODULES=cma,                  ucx_no_rdma",
        "UCX_IB_GID_INDEX=3,               ucx_no_rdma",
        "UCX_NET_DEVICES=mlx5_ib0:1,       ucx_no_rdma",
        "UCX_TLS=rc_mlx5,                  ucx_cannot_start",
        "UCX_KEEPALIVE_INTERVAL=0,         ucx_cannot_start",
        "UCX_IB_PKEY=,                     ucx_cannot_start",
        "UCX_LOG_FILE=/missing/x.log,      ucx_cannot_start",
        "UCX_PROTOS=^amo*,                 ucx_traffic_failed"
    })
    void aLineThatStopsJobsRefusesTheApplyAndIsNamed(String line, String code) throws IOException {
        site("UCX_RNDV_THRESH=16k\n" + line + "\nUCX_MAX_RNDV_RAILS=2\n");

        JsonNode finding = service.admin().put("config", "mmioMode: bf_post_mt").refused(422, code);

        assertThat(finding.at("/where/file").asString())
                .isEqualTo(service.publishedFile().toString());
        assertThat(finding.at("/where/line").asInt()).isEqualTo(2);
        assertThat(finding.get("message").asString()).contains(line.split("=")[0]);
        assertThat(service.publishedFile()).content().contains("UCX_IB_MMIO_MODE=db\n");
    }

    @Test
    void aLineInUcxsOwnFileIsNamedByTheDoctorToo() throws IOException {
        Files.writeString(ucx.conf(), "# The site's\nUCX_RNDV_THRESH=16k\nUCX_TLS=rc_mlx5\n");

        assertThat(service.reader().get("doctor").ok().get("findings")).anySatisfy(finding -> {
            assertThat(finding.get("code").asString()).isEqualTo("ucx_cannot_start");

            assertThat(finding.at("/where/file").asString())
                    .isEqualTo(ucx.conf().toString());
            assertThat(finding.at("/where/line").asInt()).isEqualTo(3);
        });
    }

    @Test
    void aHealthyApplyReportsTheLanesAndTheTrafficOfSmallAndLargeJobs() {

        JsonNode result = service.admin()
                .put("config?dryRun=probe", "mmioMode: bf_post_mt")
                .ok();

        assertThat(result.get("ucxTraffic").findValuesAsString("transport")).contains("rc_mlx5", "dc_mlx5");
        assertThat(result.get("ucxTraffic").findValuesAsString("device")).containsOnly("mlx5_0");
        assertThat(result.at("/ucxEndpoint/outcome").asString()).isEqualTo("passed");
        assertThat(result.at("/ucxEndpoint/lanes/0"))
                .hasToString("{\"transport\":\"rc_mlx5\",\"device\":\"mlx5_0:1\"}");
        assertThat(result.at("/readBack/rc_mlx5/status").asString()).isEqualTo("confirmed");
    }

    @Test
    void theSettingThatBelfryUsedToRecommendIsRefusedWithTheStepAndAFixThatPasses() {
        JsonNode finding =
                service.admin().patch("config", "ucx: {IB_MLX5_DEVX: 'no'}").refused(422, "ucx_traffic_failed");

        assertThat(finding.get("message").asString()).contains("fence", "UCX_IB_MLX5_DEVX");
        assertThat(finding.get("fix").asString()).contains("UCX_FENCE_MODE=weak");
        assertThat(service.admin()
                        .patch("config?dryRun=probe", "ucx: {IB_MLX5_DEVX: 'no', FENCE_MODE: weak}")
                        .ok()
                        .at("/extent/missing"))
                .isEmpty();
    }

    @Test
    void theOneSettingAmongSeveralThatHangsAJobIsNamed() {
        Api.Response refused =
                service.admin().patch("config", "ucx: {RNDV_THRESH: 16k, RC_FC_WND_SIZE: 0, IB_SEG_SIZE: 2K}");

        assertThat(refused.refused(422, "ucx_traffic_failed").at("/where/key").asString())
                .isEqualTo("UCX_RC_FC_WND_SIZE");
        assertThat(refused.codes()).containsOnlyOnce("ucx_traffic_failed");
    }

    @Test
    void tcpAloneIsOnlyAWarningWhereTheSiteAsksForIt() throws IOException {
        site("UCX_TLS=tcp,sm,self\n");

        Api.Response response = service.admin().put("config?dryRun=probe", "mmioMode: bf_post_mt");

        assertThat(response.ok().at("/ucxEndpoint/lanes/0/transport").asString())
                .isEqualTo("tcp");
        assertThat(response.codes()).contains("ucx_no_rdma");
    }

    @Test
    void aJobDecidesWhetherAUcxThatIsNewerThanThoseKnownHangsOnDbLock() throws IOException {
        changedUcx = true;
        ucx.firstRun(
                "[ \"$1\" != -vsfa ] || { '%s/bin/real' \"$1\" | /bin/sed 's/version: 1.22/version: 1.99/'; exit; }"
                        .formatted(prefix));
        await().atMost(PATIENCE)
                .until(() -> String.valueOf(
                                service.bean(InstalledUcx.class).current().version())
                        .startsWith("1.99"));

        // Under its new name it has the defect still, and its job hangs.
        Api.Response refused =
                service.admin().put("config?dryRun=probe", "{mmioMode: db_lock, ucx: {TLS: 'rc_x,self'}}");

        assertThat(refused.codes()).contains("ucx_traffic_failed", "ucx_defect");
        assertThat(refused.status()).isEqualTo(422);
    }

    @Test
    void aSiteEditFailsTheVerdictWithNoApplyUntilItIsMended(@TempDir Path other) throws IOException {
        PrivateUcx watched = PrivateUcx.in(other);
        try (TestService node =
                new TestService("--belfry.ucx.info=" + watched.info(), "--belfry.drift.interval=100ms").start()) {
            node.admin().put("config", "mmioMode: db").ok();
            node.awaitVerdict("passed");

            Files.writeString(watched.conf(), "UCX_IB_PCI_RELAXED_ORDERING=true\n");
            assertThat(node.awaitVerdict("failed").at("/findings/0/where/file").asString())
                    .isEqualTo(watched.conf().toString());
            Files.delete(watched.conf());
            node.awaitVerdict("passed");

            Files.setPosixFilePermissions(node.publishedFile(), PosixFilePermissions.fromString("rw-------"));
            node.awaitVerdict("inconclusive");
            assertThat(node.reader().get("status").ok().get("drifted").asBoolean())
                    .isTrue();
        }
    }

    @Test
    void aFileThatComesAndGoesBetweenTwoLooksLeavesNoVerdictBehind(@TempDir Path other) throws IOException {
        PrivateUcx watched = PrivateUcx.in(other);
        try (TestService node =
                new TestService("--belfry.ucx.info=" + watched.info(), "--belfry.drift.interval=500ms").start()) {
            node.admin().put("config", "mmioMode: db").ok();
            Verdicts verdicts = node.bean(Verdicts.class);

            for (int round = 0; round < 2; round++) {
                Files.writeString(watched.conf(), "UCX_IB_PCI_RELAXED_ORDERING=true\n");
                assertThat(verdicts.now().outcome()).isNotEqualTo(Verdict.Outcome.PASSED);
                Files.delete(watched.conf());
                node.awaitVerdict("passed");
            }
        }
    }

    @Test
    void noJobCountsWhileUcxsOwnFileKeepsChanging() throws Exception {
        Process writer = Command.of(Path.of("/bin/sh"), "-c", "while :; do touch \"$0\"; sleep 0.02; done", ucx.conf())
                .start(prefix.resolve("writer.log"));
        try {
            await().atMost(PATIENCE).until(() -> Files.exists(ucx.conf()));

            JsonNode result =
                    service.admin().put("config?dryRun=probe", "mmioMode: auto").ok();

            assertThat(result.at("/ucxEndpoint/outcome").asString()).isEqualTo("inconclusive");
            assertThat(result.at("/extent/missing/0/reason").asString()).contains("kept changing");
        } finally {
            writer.destroy();
            writer.waitFor();
        }
    }

    @Test
    void aForcedRollbackWaitsForNoUcxAndCancelsTheApplyThatDoesThoughItChangesNothing() throws Exception {
        Path asked = prefix.resolve("asked");
        Path release = prefix.resolve("release");
        changedUcx = true;
        ucx.firstRun("[ \"$1\" != -c ] || { : >'%s'; until [ -e '%s' ]; do /bin/sleep 0.05; done; }"
                .formatted(asked, release));
        CompletableFuture<Api.Response> apply =
                CompletableFuture.supplyAsync(() -> service.admin().put("config", "mmioMode: bf_post_mt"));
        await().atMost(PATIENCE).until(() -> Files.exists(asked));

        assertThat(service.admin()
                        .post("revisions/1/restore?force=true", null)
                        .ok()
                        .get("changed")
                        .asBoolean())
                .isFalse();

        assertThat(apply).isNotDone();
        Files.createFile(release);
        apply.get().refused(412, "stale_revision");
        assertThat(service.publishedFile()).content().contains("UCX_IB_MMIO_MODE=db\n");
    }

    /** Puts the site's lines in the published file, above Belfry's block. */
    private static void site(String lines) throws IOException {
        String file = Files.readString(service.publishedFile());
        Files.writeString(service.publishedFile(), lines + file.substring(file.indexOf("# BEGIN Belfry")));
    }
}
