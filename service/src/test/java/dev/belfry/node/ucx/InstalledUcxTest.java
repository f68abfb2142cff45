package dev.belfry.node.ucx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.node.platform.Platform;
import dev.belfry.testing.PrivateUcx;
import dev.belfry.testing.TestService;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class InstalledUcxTest {
    private static final TestService SERVICE = new TestService("--belfry.ucx.timeout=10m");
    private static PrivateUcx ucx;

    @BeforeAll
    static void start(@TempDir Path prefix) throws IOException {
        ucx = PrivateUcx.in(prefix);
        SERVICE.start("--belfry.ucx.info=" + ucx.info());
    }

    @AfterAll
    static void stop() throws IOException {
        SERVICE.close();
    }

    @BeforeEach
    void mend() throws IOException {
        Files.deleteIfExists(ucx.conf());
        if (SERVICE.bean(InstalledUcx.class).current().error() != null) {
            ucx.firstRun("");
        }
        awaitAnswer();
    }

    @Test
    void itsVersionFilesAndValuesAreFound() {
        UcxInstallation debian = InstalledUcx.ask(Tools.system("ucx_info").toString());
        UcxInstallation newer = SERVICE.bean(InstalledUcx.class).current();

        assertThat(debian.files()).containsExactly("/etc/ucx/ucx.conf", "/usr/lib/etc/ucx.conf");
        assertThat(debian.accepted()).isEqualTo(Map.of("mmioMode", List.of("bf_post", "bf_post_mt", "db", "auto")));
        assertThat(newer.version()).startsWith("1.22.");
        assertThat(newer.files()).hasSize(2).endsWith(ucx.conf().toString());
        assertThat(newer.accepted().get("mmioMode")).contains("db_lock");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UCX_IB_MMIO_MODE=junk", "UCX_IB_SEG_SIZE=junk"})
    void aBadValueInItsOwnFileDoesNotHideWhatItAccepts(String line) throws IOException {
        Files.writeString(ucx.conf(), line);

        assertThat(InstalledUcx.ask(ucx.info().toString()).accepted().get("mmioMode"))
                .contains("db_lock");
    }

    @Test
    void aPlanNeverCallsItAndAQuickApplyCallsItOnce() throws IOException {
        int before = ucx.calls().size();

        SERVICE.reader().put("config?dryRun=plan", "mmioMode: bf_post_mt").ok();
        JsonNode applied = SERVICE.admin().put("config", "mmioMode: bf_post_mt").ok();

        assertThat(applied.at("/readBack/rc_mlx5/status").asString()).isEqualTo("confirmed");
        assertThat(ucx.calls().stream().skip(before)).containsExactly("-c");
    }

    @Test
    void aLineInItsOwnFileThatDefeatsTheSettingsIsNamedByPlanAndApply() throws IOException {
        Files.writeString(ucx.conf(), "# site\nUCX_RC_MMIO_MODE=auto\n");

        for (String route : List.of("config?dryRun=plan", "config")) {
            JsonNode where = SERVICE.admin()
                    .put(route, "mmioMode: db")
                    .refused(422, "shadowed")
                    .get("where");
            assertThat(where.get("file").asString() + ":" + where.get("line")).isEqualTo(ucx.conf() + ":2");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"exit 3", "echo nonsense; exit 0"})
    void whenItFailsOnlyWhatEveryReleaseAcceptsGoesLive(String fault) throws IOException {
        ucx.firstRun(fault);

        SERVICE.admin()
                .put("config", "transports: {ud_mlx5: {mmioMode: db_lock}}")
                .refused(422, "ucx_unavailable");
        assertThat(SERVICE.admin().put("config?dryRun=probe", "mmioMode: db").codes())
                .contains("ucx_unavailable");
        assertThat(SERVICE.admin().get("config").body()).doesNotContain("db_lock");
    }

    @Test
    void whileItHangsRequestsGoOnWithoutIt() throws IOException {
        Path gate = Files.createFile(ucx.prefix().resolve("gate"));
        int before = ucx.calls().size();
        ucx.firstRun("while [ -e '" + gate + "' ]; do sleep 0.2; done");

        for (int request = 0; request < 20; request++) {
            assertThat(SERVICE.reader().post("explain", "{}").codes()).containsExactly("ucx_unavailable");
        }
        Files.delete(gate);

        awaitAnswer();
        assertThat(ucx.calls()).hasSize(before + 1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"lib/libucp.so.0", "."})
    void aBuildWithNoUcxInfoIsDescribedByLoadingItAndRunsTheTrialJob(String name, @TempDir Path prefix)
            throws IOException {
        PrivateUcx bare = PrivateUcx.in(prefix);
        Files.delete(bare.info());
        try (TestService service = new TestService("--belfry.ucx.info=" + prefix.resolve(name)).start()) {
            JsonNode applied =
                    service.admin().put("config", "ucx: {TLS: 'ud_x,self'}").ok();

            assertThat(applied.at("/ucxEndpoint/lanes/0/transport").asString()).isEqualTo("ud_mlx5");
            assertThat(applied.at("/keyReadBack/UCX_TLS/detail").asString()).isEqualTo("this UCX has no ucx_info");
            assertThat(service.reader()
                            .get("status")
                            .ok()
                            .at("/node/ucx/version")
                            .asString())
                    .startsWith("1.22");
        }
    }

    @Test
    void theDoctorLintsItsFiles() throws IOException {
        Files.writeString(ucx.conf(), "UCX_NET_DEVICES=\"mlx5_0:1\"\n");

        assertThat(SERVICE.reader().get("doctor").codes()).contains("bad_value", "not_evaluated");
        SERVICE.admin()
                .post("runs?wait=true", "{\"kind\": \"write_combining\"}")
                .ok();
        assertThat(SERVICE.reader().get("doctor").codes()).doesNotContain("not_evaluated", "not_combining");
    }

    private static void awaitAnswer() {
        await().atMost(Duration.ofMinutes(2))
                .until(() -> SERVICE.bean(Platform.class).readNow().ucx().version() != null);
    }
}
