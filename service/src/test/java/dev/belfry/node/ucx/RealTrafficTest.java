package dev.belfry.node.ucx;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.common.text.Json;
import dev.belfry.testing.Api;
import dev.belfry.testing.Command;
import dev.belfry.testing.TestService;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Closes the loop: what is applied over REST is what an unmodified UCX 1.22 does to the device. */
class RealTrafficTest {
    private static final TestService SERVICE = new TestService("--belfry.ucx.timeout=3m");
    private static final int MESSAGES = 200;

    /** HOME, whose file is weaker than the published one, and the directory in which jobs start. */
    @TempDir
    static Path home;

    @BeforeAll
    static void start() throws IOException {
        Files.writeString(home.resolve("ucx.conf"), "UCX_IB_MMIO_MODE=db\n");
        SERVICE.start("--belfry.thread-mode=single", "--belfry.ucx.info=" + Tools.tool("ucx-1.22", "ucx_info"));
    }

    @AfterAll
    static void stop() throws IOException {
        SERVICE.close();
    }

    @ParameterizedTest
    @CsvSource({"bf_post, blueflamePosts", "db, doorbells", "bf_post_mt, blueflamePosts"})
    void theModeThatIsAppliedIsTheModeThatUcxUses(String mode, String how) throws IOException {
        SERVICE.admin().put("config", "mmioMode: " + mode).ok();

        Traffic traffic = runJob("devx");

        traffic.assertThatRcPostedOnlyBy(how);
        assertThat(traffic.loggedModes()).containsOnly(mode);
    }

    /** On DEVX, UCX hangs in this mode; the software NIC's suite shows that. */
    @Test
    void dbLockIsUsedOnTheVerbsPath() throws IOException {
        SERVICE.admin().put("config?verify=none", "mmioMode: db_lock").ok();

        Traffic traffic = runJob("verbs");

        traffic.assertThatRcPostedOnlyBy("doorbells");
        assertThat(traffic.loggedModes()).containsOnly("db_lock");
    }

    @ParameterizedTest
    @CsvSource({"db, bf_post_mt, doorbells, blueflamePosts", "bf_post_mt, db, blueflamePosts, doorbells"})
    void anRcOverrideHoldsOnDevxAndIsLostToUdsModeOnVerbsAsThePlanWarns(
            String rc, String ud, String onDevx, String onVerbs) throws IOException {
        Api.Response applied = SERVICE.admin()
                .put("config", "{mmioMode: %s, transports: {rc_mlx5: {mmioMode: %s}}}".formatted(ud, rc));

        assertThat(applied.codes()).contains("shared_register");
        assertThat(applied.ok().at("/readBack/rc_mlx5/detail").asString()).endsWith("=" + rc);
        assertThat(applied.ok()
                        .at("/effective/transports/rc_mlx5/mmioMode/resolved")
                        .valueStream()
                        .filter(each -> each.get("path").asString().equals("verbs"))
                        .map(each -> each.get("value").asString()))
                .containsOnly(ud);
        runJob("devx").assertThatRcPostedOnlyBy(onDevx);
        runJob("verbs").assertThatRcPostedOnlyBy(onVerbs);
    }

    @Test
    void aFullProofSendsUcxTrafficAndKeepsItInTheHistory() {
        JsonNode applied = SERVICE.admin()
                .put("config?verify=full", "{mmioMode: db, bfCopyMode: generic}")
                .ok();

        assertThat(applied.get("ucxTraffic")
                        .valueStream()
                        .map(each -> each.get("transport").asString() + " "
                                + each.get("outcome").asString()))
                .contains("rc_mlx5 passed", "dc_mlx5 passed");
        assertThat(SERVICE.reader()
                        .get("revisions/" + applied.get("revision"))
                        .ok()
                        .at("/proof/ucxTraffic"))
                .isEqualTo(applied.get("ucxTraffic"));
    }

    @Test
    void aBadValueOfSomeoneElsesKeyIsAWarningUntilAProofIsAskedFor() throws IOException {
        SERVICE.admin().put("config?verify=none", "mmioMode: auto").ok();
        String good = Files.readString(SERVICE.publishedFile());
        Files.writeString(SERVICE.publishedFile(), "UCX_IB_TX_QUEUE_LEN=\"256\"\n" + good);
        try {
            SERVICE.admin().put("config", "mmioMode: db").refused(422, "ucx_cannot_start");
            assertThat(SERVICE.admin()
                            .put("config?verify=none", "mmioMode: db")
                            .ok()
                            .findValuesAsString("message"))
                    .anyMatch(message -> message.contains("Invalid value for TX_QUEUE_LEN"));
        } finally {
            Files.writeString(SERVICE.publishedFile(), good);
        }
    }

    private record Traffic(String path, String log, JsonNode report) {
        Stream<String> loggedModes() {
            return Pattern.compile("mmio_mode (\\w+)").matcher(log).results().map(line -> line.group(1));
        }

        void assertThatRcPostedOnlyBy(String how) {
            assertThat(count(how)).as("%s in %s", how, report).isGreaterThanOrEqualTo(MESSAGES);
            assertThat(count(how.equals("doorbells") ? "blueflamePosts" : "doorbells"))
                    .as("the others in %s", report)
                    .isZero();
        }

        private long count(String field) {
            return report.get("queues")
                    .valueStream()
                    .filter(queue -> queue.get("transport").asString().equals("rc"))
                    .filter(queue -> queue.get("setUp").asString().equals(path))
                    .mapToLong(queue -> queue.get(field).asLong())
                    .sum();
        }
    }

    private static Traffic runJob(String path) throws IOException {
        Path report = home.resolve("report.json");
        String log = Command.of(
                        Tools.STAGE.resolve("libexec/belfry-simulate"),
                        "--strict",
                        "--loopback-only",
                        "--report",
                        report,
                        "--",
                        Tools.tool("ucx-1.22", "ucx_perftest"),
                        "-l",
                        "-t",
                        "tag_lat",
                        "-s",
                        8,
                        "-w",
                        0,
                        "-n",
                        MESSAGES)
                .in(Files.createDirectories(home.resolve("job")))
                .env("HOME", home)
                .env("UCX_CONFIG_DIR", SERVICE.publishedFile().getParent())
                .env("UCX_TLS", "rc_x,ud_x")
                .env("UCX_IB_MLX5_DEVX", path.equals("devx") ? "yes" : "no")
                .env("UCX_FENCE_MODE", path.equals("devx") ? "auto" : "weak")
                .env("UCX_LOG_LEVEL", "debug")
                .run()
                .ok();
        return new Traffic(path, log, Json.MAPPER.readTree(report));
    }
}
