package dev.belfry.packaging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belfry.testing.Api;
import dev.belfry.testing.Command;
import dev.belfry.testing.PrivateUcx;
import dev.belfry.testing.TestService;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/**
 * The shipped belfry.yaml and TaskProlog, moved under a directory in which a real UCX is the distribution's. The verdict
 * passes only while jobs read the settings.
 */
class ShippedDefaultsTest {
    private static final String BROKEN_BLUEFLAME = "--fault=lost-doorbell=blueflame";

    @TempDir
    Path root;

    private PrivateUcx ucx;
    private Path state;
    private TestService service;

    @BeforeEach
    void install() throws IOException {
        chmod("rwxr-xr-x", root);
        ucx = PrivateUcx.in(root);
        state = root.resolve("var/lib/belfry");
        Files.createDirectories(root.resolve("run/belfry"));
        service = new TestService(
                "--config=" + relocated("belfry.yaml"),
                "--state-dir=" + state,
                "--management.server.address=127.0.0.1",
                "--management.server.port=0",
                "--belfry.publish.allow-simulated=true",
                "--belfry.ucx.info=" + ucx.info(),
                "--belfry.canary.enabled=true",
                "--belfry.drift.interval=200ms");
    }

    @AfterEach
    void stop() throws IOException {
        service.close();
    }

    @Test
    void anApplyReachesAJobWithNoFurtherStepAndAClosedModeIsNeverAPass() throws IOException {
        service.start(BROKEN_BLUEFLAME);
        assertThat(ucx.conf()).doesNotExist();

        assertThat(apply("mmioMode: db").codes()).doesNotContain("file_not_read");

        awaitVerdict("passed");
        assertThat(runJobOnBrokenBlueFlame().status()).isZero();

        Path directory = ucx.conf().getParent();
        chmod("rwxr-x---", directory);
        awaitVerdict("inconclusive", "file_not_read", "chmod o+x " + directory);
        chmod("rwxr-xr-x", directory);
        chmod("rw-r-----", ucx.conf());
        awaitVerdict("inconclusive", "file_not_read", "chmod o+r " + ucx.conf());
        chmod("rw-r--r--", ucx.conf());
        awaitVerdict("passed");
    }

    @Test
    void aFileThatIsNotNamedUcxConfIsNeverAPass() {
        service.start("--belfry.publish.file=" + ucx.conf().resolveSibling("belfry.conf"), "--belfry.publish.also=");

        assertThat(apply("mmioMode: db").codes()).contains("file_not_read");

        awaitVerdict("inconclusive", "only files named ucx.conf");
    }

    @Test
    void aBuildThatNeverLooksThereIsNamedUntilTheSiteSaysThatItPointsJobsAtTheSettings() throws IOException {
        Path conda = Tools.tool("ucx-1.22", "ucx_info");
        service.start("--belfry.ucx.also=" + conda);

        Api.Response applied = apply("mmioMode: db");

        assertThat(applied.ok().get("findings"))
                .filteredOn(finding -> finding.get("code").asString().equals("file_not_read"))
                .singleElement()
                .asString()
                .contains(conda.toString(), "by-environment");
        awaitVerdict("inconclusive", "file_not_read", conda.toString());
        assertThat(modeUnder("", conda)).isEqualTo("auto");

        service.stop();
        service.start("--belfry.ucx.also=" + conda, "--belfry.publish.reaches-jobs=by-environment");
        awaitVerdict("passed");
        assertThat(modeUnder(taskProlog(), conda)).isEqualTo("db");
    }

    @Test
    void theTaskPrologFollowsEachRevisionAfterTheSiteHasMovedToEtcUcx() throws IOException {
        service.start("--belfry.publish.also=");
        Api.admin(state).put("config?verify=none", "mmioMode: bf_post_mt").ok();
        service.stop();
        // What own-file.conf of release 0.2.0 does, and the record that that release kept.
        Files.writeString(state.resolve("published"), ucx.conf() + "\n");
        service.start("--belfry.publish.file=" + ucx.conf());

        apply("mmioMode: db");

        awaitVerdict("passed");
        assertThat(modeUnder(taskProlog(), ucx.info())).isEqualTo("db");
        assertThat(modeUnder(". " + relocated("jobs/profile.sh"), ucx.info())).isEqualTo("db");
    }

    private Api.Response apply(String settings) {
        Api.Response response = Api.admin(state).put("config", settings);
        response.ok();
        return response;
    }

    private void awaitVerdict(String outcome, String... words) {
        await().atMost(Duration.ofMinutes(2)).untilAsserted(() -> {
            JsonNode verdict = Api.admin(state).get("status").ok().get("verdict");
            assertThat(verdict.get("outcome").asString()).as("%s", verdict).isEqualTo(outcome);
            Stream.of(words).forEach(word -> assertThat(verdict.toString()).contains(word));
        });
    }

    /** With no variable that points it at the settings. Under UCX's own choice of mode it would hang. */
    private Command.Result runJobOnBrokenBlueFlame() throws IOException {
        Path perftest = Files.copy(
                Tools.tool("ucx-1.22", "ucx_perftest"), root.resolve("bin/job"), StandardCopyOption.COPY_ATTRIBUTES);
        return Command.of(
                        List.of(Tools.STAGE.resolve("libexec/belfry-simulate"), "--loopback-only", BROKEN_BLUEFLAME),
                        List.of("--", "timeout", "--signal=KILL", 60, perftest),
                        List.of("-l", "-t", "tag_lat", "-w", 0, "-n", 50))
                .env("HOME", root)
                .env("UCX_TLS", "rc_x,ud_x")
                .in(root)
                .run();
    }

    private String taskProlog() throws IOException {
        return "eval \"$(sh " + relocated("jobs/slurm-task-prolog") + ")\"";
    }

    /** The mode that a real UCX takes in a shell that has run {@code script}. */
    private String modeUnder(String script, Path info) {
        return Command.of("sh", "-c", script + "\n\"$0\" -c", info)
                .env("HOME", root)
                .in(root)
                .run()
                .ok()
                .replaceFirst("(?s).*\nUCX_RC_MLX5_MMIO_MODE=(\\w+).*", "$1");
    }

    private Path relocated(String file) throws IOException {
        Path shipped = Tools.CHECKOUT.resolve("config").resolve(file);
        return Files.writeString(
                root.resolve(shipped.getFileName()),
                Files.readString(shipped).replaceAll("(/var/lib|/run)/belfry|/etc/ucx", root + "$0"));
    }

    private static void chmod(String mode, Path path) throws IOException {
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
    }
}
