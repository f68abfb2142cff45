package dev.belfry.apply;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.testing.Api;
import dev.belfry.testing.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

class ApplyTest {
    @RegisterExtension
    static final TestService service = new TestService();

    private Api api;
    private long revision;

    @BeforeEach
    void startFromDb() {
        api = service.admin();
        revision = api.put("config?verify=none", "mmioMode: db")
                .ok()
                .get("revision")
                .asLong();
    }

    @Test
    void anApplyProbesEachTransportInThatModeThenPublishesAndRecords() {
        String mode = "bf_post_mt";
        JsonNode result = api.withHeader("X-Belfry-User", "J%C3%B6rg")
                .put("config?comment=why%0Anot", "mmioMode: " + mode)
                .ok();

        assertThat(passed(result))
                .containsExactly(
                        "rc_mlx5 verbs " + mode,
                        "rc_mlx5 devx " + mode,
                        "dc_mlx5 verbs " + mode,
                        "dc_mlx5 devx " + mode,
                        "ud_mlx5 verbs " + mode);
        assertThat(result.at("/probes/0/completed").asLong()).isGreaterThanOrEqualTo(2048);
        assertThat(result.at("/probes/5/outcome").asString()).isEqualTo("skipped");
        assertThat(service.publishedFile())
                .content()
                .contains("\nUCX_IB_MMIO_MODE=" + mode + "\n")
                .doesNotContain("why");

        JsonNode recorded = api.get("revisions/" + (revision + 1)).ok();
        assertThat(Stream.of("author", "user", "comment", "verified", "simulated")
                        .map(field -> recorded.get(field).asString()))
                .containsExactly("admin", "J\u00f6rg", "why\nnot", "true", "true");
        assertThat(recorded.get("changes"))
                .hasToString("[{\"key\":\"mmioMode\",\"from\":\"db\",\"to\":\"" + mode + "\"}]");
        assertThat(passed(recorded.get("proof"))).isEqualTo(passed(result));
    }

    @Test
    void equalSettingsAreProbedOnlyForProofThatTheyLack() {
        api.put("config?verify=none", "mmioMode: bf_post_mt").ok();
        assertThat(api.get("status").ok().get("verified").asBoolean()).isFalse();

        assertThat(Stream.of("quick", "quick", "full", "full", "quick")
                        .map(verify -> api.put("config?verify=" + verify, "mmioMode: bf_post_mt")
                                .ok())
                        .map(result ->
                                result.get("changed") + " " + passed(result).size()))
                .containsExactly("false 5", "false 0", "false 5", "false 0", "false 0");
        assertThat(api.get("status").ok().get("verified").asBoolean()).isTrue();
    }

    @Test
    void autoIsProbedInEveryModeThatItOrTheSharedRegisterCanGive() {
        assertThat(passed(api.patch("config", "{\"transports\": {\"dc_mlx5\": {\"mmioMode\": \"auto\"}}}")
                        .ok()))
                .filteredOn(probe -> probe.startsWith("dc_mlx5"))
                .containsExactlyInAnyOrder(
                        "dc_mlx5 verbs bf_post",
                        "dc_mlx5 verbs bf_post_mt",
                        "dc_mlx5 verbs db",
                        "dc_mlx5 devx bf_post",
                        "dc_mlx5 devx bf_post_mt");
    }

    @Test
    void anOverrideThatCouldNotBeProvedSaysSo() {
        assertThat(api.patch("config", "transports: {gga_mlx5: {mmioMode: db}}").codes())
                .contains("unverified");
    }

    @Test
    void equalSettingsMakeNoRevisionButMendTheFile() throws IOException {
        String good = Files.readString(service.publishedFile());
        Files.writeString(service.publishedFile(), good.replace("=db", "=bf_post"));
        Api.Response response = api.put("config", "{\"mmioMode\": \"DB\"}");
        assertThat(response.ok().get("changed").asBoolean()).isFalse();
        assertThat(response.codes()).contains("drift_repaired");
        assertThat(service.publishedFile()).hasContent(good);
        assertUntouched();
    }

    @Test
    void aPlanProbesNothingAndADryProbePublishesNothing() {
        JsonNode plan = api.put("config?dryRun=plan", "mmioMode: bf_post_mt").ok();
        assertThat(plan.at("/changes/0/to").asString()).isEqualTo("bf_post_mt");
        assertThat(passed(plan)).isEmpty();
        assertThat(passed(api.put("config?dryRun=probe", "mmioMode: bf_post_mt").ok()))
                .contains("rc_mlx5 devx bf_post_mt");
        assertUntouched();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            config                          | mmioMode: bf_psot    | 422 | bad_value
            config                          | mmoiMode: db         | 422 | unknown_key
            config                          | {"mmioMode":         | 400 | malformed_line
            config                          | ''                   | 400 | malformed_line
            config?dryrun=plan              | mmioMode: bf_post_mt | 400 | unknown_key
            config?dryRun=                  | mmioMode: bf_post_mt | 400 | bad_value
            config?dryRun=true              | mmioMode: bf_post_mt | 400 | bad_value
            config?verify=none&verify=quick | mmioMode: bf_post_mt | 400 | bad_value
            """)
    void badInputChangesNothing(String path, String body, int status, String code) {
        api.put(path, body).refused(status, code);
        assertUntouched();
    }

    @ParameterizedTest
    @ValueSource(strings = {"mmioMode: bf_post", "transports: {rc_mlx5: {mmioMode: bf_post}}"})
    void bfPostIsRefusedUnlessTheSiteHasDeclaredOneThread(String settings) {
        assertThat(api.put("config?verify=none", settings)
                        .refused(422, "thread_unsafe")
                        .get("fix")
                        .asString())
                .contains("bf_post_mt", "belfry.thread-mode=single");
        assertUntouched();
    }

    @Test
    void st64bIsRefusedOnACpuWithoutIt() {
        Assumptions.assumeFalse(api.get("node").ok().at("/cpu/ls64/supported").asBoolean(), "this CPU has LS64");
        api.put("config?verify=none", "bfCopyMode: st64b").refused(422, "st64b_unsupported");
        assertUntouched();
    }

    @Test
    void inputPastALimitIsRefused() {
        api.put("config", "#".repeat((1 << 20) + 1)).refused(413, "too_large");
        api.put("config?comment=" + "x".repeat(1001), "mmioMode: auto").refused(422, "bad_value");
        api.get("revisions?limit=201").refused(422, "bad_value");
        assertUntouched();
    }

    @Test
    void aBodyIsReadWhateverCurlCallsIt() {
        Api curl = api.withHeader("Content-Type", "application/x-www-form-urlencoded");
        assertThat(curl.put("config?verify=none", "{\"mmioMode\":\"auto\"}")
                        .ok()
                        .get("changed")
                        .asBoolean())
                .isTrue();
        assertThat(curl.post("runs?wait=true", "{\"kind\":\"doorbell\",\"messages\":8}")
                        .ok()
                        .get("outcome")
                        .asString())
                .isEqualTo("passed");
    }

    @Test
    void aStaleOrGarbledIfMatchIsRefused() {
        String etag = api.get("config").header("ETag");
        for (String tag : List.of("\"" + (revision - 1) + "\"", "W/" + etag, "nonsense")) {
            api.withHeader("If-Match", tag).put("config", "mmioMode: auto").refused(412, "stale_revision");
        }
        assertUntouched();
        assertThat(api.withHeader("If-Match", etag)
                        .put("config", "mmioMode: auto")
                        .header("ETag"))
                .isEqualTo("\"" + (revision + 1) + "\"");
    }

    @Test
    void fiftyWritersWithIfMatchLoseNoUpdate() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(50);
        List<Callable<Long>> writers = Collections.nCopies(50, this::flipUntilAccepted);
        Set<Long> acknowledged = new TreeSet<>();
        for (Future<Long> writer : pool.invokeAll(writers)) {
            acknowledged.add(writer.get());
        }
        pool.shutdown();
        // A lost update would repeat the value before it, and so make no revision.
        assertThat(acknowledged).hasSize(50).contains(revision + 1, revision + 50);
        assertThat(api.get("config").ok().at("/settings/mmioMode").asString()).isEqualTo("db");
    }

    private long flipUntilAccepted() {
        while (true) {
            Api.Response read = api.get("config");
            String next = read.ok().at("/settings/mmioMode").asString().equals("db") ? "auto" : "db";
            Api.Response written =
                    api.withHeader("If-Match", read.header("ETag")).put("config?verify=none", "mmioMode: " + next);
            if (written.status() != 412) {
                return written.ok().get("revision").asLong();
            }
        }
    }

    @Test
    void aRestoreIsAnApplyAndAForcedOneIsRecordedAsUnproved() {
        api.put("config?verify=none", "mmioMode: auto").ok();
        assertThat(passed(api.post("revisions/" + revision + "/restore", null).ok()))
                .contains("rc_mlx5 devx db");
        assertThat(passed(api.post("revisions/0/restore?force=true", null).ok()))
                .isEmpty();

        JsonNode page = api.get("revisions?limit=2").ok();
        assertThat(page.findValuesAsString("restoredFrom")).containsExactly("0", "" + revision);
        assertThat(page.findValuesAsString("forced")).containsExactly("true", "false");
        assertThat(page.findValuesAsString("verified")).containsExactly("false", "true");
        assertThat(api.get("revisions?limit=1&before=" + page.get("nextBefore"))
                        .ok()
                        .at("/items/0/revision")
                        .asLong())
                .isEqualTo(revision + 1);
        assertThat(service.publishedFile()).content().doesNotContain("UCX_");
        api.post("revisions/99999/restore", null).refused(404, "not_found");
    }

    @Test
    void exportGivesEachFormat() {
        assertThat(api.get("config/export?format=ucx.conf").body())
                .isEqualTo("[Belfry managed settings]\nUCX_IB_MMIO_MODE=db\n");
        assertThat(api.get("config/export?format=env").body()).isEqualTo("UCX_IB_MMIO_MODE=db\n");
        assertThat(api.get("config/export?format=YAML").body()).isEqualTo("mmioMode: db\n");
        assertThat(api.get("config/export?format=json").ok()).hasToString("{\"mmioMode\":\"db\"}");
        assertThat(api.get("config/export?format=yml")
                        .refused(400, "bad_value")
                        .get("fix")
                        .asString())
                .startsWith("Did you mean yaml?");
    }

    @Test
    void aCommitThatFailsAfterTheRenamePutsTheOldFileBack() {
        JdbcClient jdbc = service.bean(JdbcClient.class);
        jdbc.sql("CREATE TRIGGER full_disk BEFORE UPDATE ON revision BEGIN SELECT RAISE(FAIL, 'disk is full'); END")
                .update();
        try {
            api.put("config?verify=none", "mmioMode: auto").refused(503, "state_unusable");
        } finally {
            jdbc.sql("DROP TRIGGER full_disk").update();
        }
        assertUntouched();
    }

    private void assertUntouched() {
        assertThat(api.get("config").ok().get("revision").asLong()).isEqualTo(revision);
        assertThat(service.publishedFile()).content().contains("UCX_IB_MMIO_MODE=db\n# END");
        assertThat(service.publishedFile().resolveSibling("ucx.env")).hasContent("UCX_IB_MMIO_MODE=db\n");
    }

    static List<String> passed(JsonNode result) {
        return result.get("probes")
                .valueStream()
                .filter(probe -> probe.get("outcome").asString().equals("passed"))
                .map(probe -> probe.get("transport").asString() + " "
                        + probe.get("path").asString() + " "
                        + probe.get("mmioMode").asString())
                .toList();
    }
}
