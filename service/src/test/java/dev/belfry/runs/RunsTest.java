package dev.belfry.runs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belfry.common.text.Json;
import dev.belfry.testing.Api;
import dev.belfry.testing.TestService;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ApplicationEventMulticaster;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class RunsTest {
    private static final String LONG = "{\"kind\": \"doorbell\", \"messages\": 10000000}";
    private static final ApplicationListener<?> SLOW_LISTENER = ApplicationListener.forPayload(
            event -> LockSupport.parkNanos(Duration.ofSeconds(1).toNanos()));

    @RegisterExtension
    static final TestService service = new TestService();

    private final Api api = service.admin();

    @Test
    void aRunIsAcceptedFollowedAndKept() {
        Api.Response accepted = api.post(
                "runs",
                "{\"kind\": \"doorbell\", \"transport\": \"RC_MLX5\", \"path\": \"devx\", \"mmioMode\": \"db_lock\", \"messages\": 300}");
        assertThat(accepted.status()).isEqualTo(202);

        JsonNode run = await().atMost(Duration.ofMinutes(1))
                .until(
                        () -> api.get(accepted.header("Location")).ok(),
                        seen -> seen.get("state").asString().equals("finished"));

        assertThat(Stream.of(
                                "/outcome",
                                "/simulated",
                                "/progress",
                                "/result/mmioMode",
                                "/result/posted",
                                "/result/completed")
                        .map(field -> run.at(field).asString()))
                .containsExactly("passed", "true", "1.0", "db_lock", "300", "300");
        assertThat(api.get("runs?limit=1").ok().at("/items/0/id")).isEqualTo(run.get("id"));
    }

    @Test
    void aTransportThatTheDeviceLacksIsSkippedNotPassed() {
        JsonNode run = api.post("runs?wait=true", "{\"kind\": \"doorbell\", \"transport\": \"gga_mlx5\"}")
                .ok();
        assertThat(run.get("outcome").asString()).isEqualTo("skipped");
        assertThat(run.at("/result/probes/0/reason").asString()).isNotBlank();
    }

    @Test
    void aFullQueueRefusesAndCancellingFreesTheDevice() {
        List<String> runs = IntStream.range(0, Runs.QUEUE_MAX)
                .mapToObj(n -> api.post("runs", LONG).header("Location"))
                .toList();
        Api.Response refused = api.post("runs", LONG);
        refused.refused(429, "busy");
        assertThat(refused.header("Retry-After")).isEqualTo("2");
        await().atMost(Duration.ofMinutes(1))
                .until(() -> api.get(runs.get(0)).ok().get("progress").asDouble() > 0);

        for (int at = runs.size() - 1; at >= 0; at--) {
            JsonNode run = api.send("DELETE", runs.get(at), null).ok();
            assertThat(run.get("state").asString() + " " + run.get("outcome").asString())
                    .isEqualTo("cancelled inconclusive");
        }
        assertThat(api.post("runs?wait=true", "{\"kind\": \"doorbell\"}")
                        .ok()
                        .get("outcome")
                        .asString())
                .isEqualTo("passed");
    }

    @Test
    void aRunWhoseEndCannotBeSavedStillEndsForThoseWhoFollowIt() {
        JdbcClient jdbc = service.bean(JdbcClient.class);
        jdbc.sql("CREATE TRIGGER no_room BEFORE INSERT ON run WHEN NEW.ended BEGIN SELECT RAISE(ABORT, 'full'); END")
                .update();
        try {
            Api.Response ended = api.post("runs?wait=true", "{\"kind\": \"doorbell\", \"messages\": 1}");

            assertThat(api.get(ended.header("Location")).ok().get("outcome").asString())
                    .isEqualTo("passed");
        } finally {
            jdbc.sql("DROP TRIGGER no_room").update();
        }
    }

    @Test
    void aRunIsSavedBeforeAnyoneSeesThatItHasEnded() {
        service.bean(ApplicationEventMulticaster.class).addApplicationListener(SLOW_LISTENER);
        try {
            String location = api.post("runs", "{\"kind\": \"doorbell\", \"messages\": 1}")
                    .header("Location");
            JsonNode run = await().atMost(Duration.ofMinutes(1))
                    .until(
                            () -> api.get(location).ok(),
                            seen -> seen.get("state").asString().equals("finished"));

            assertThat(service.bean(RunStore.class).find(run.get("id").asLong()))
                    .hasValueSatisfying(saved -> assertThat(saved.ended()).isTrue());
        } finally {
            service.bean(ApplicationEventMulticaster.class).removeApplicationListener(SLOW_LISTENER);
        }
    }

    @Test
    void onlyTheNewestThousandAreKept() {
        RunStore store = service.bean(RunStore.class);
        long old = api.post("runs?wait=true", "{\"kind\": \"doorbell\", \"messages\": 1}")
                .ok()
                .get("id")
                .asLong();
        ObjectNode later = Json.MAPPER.valueToTree(store.find(old).orElseThrow());
        store.save(Json.MAPPER.treeToValue(later.put("id", old + 999), Run.class));
        api.get("runs/" + old).ok();
        store.save(Json.MAPPER.treeToValue(later.put("id", old + 1000), Run.class));
        api.get("runs/" + old).refused(404, "not_found");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"kind": "dorbell"}                           | 422 | bad_value      | Did you mean doorbell?
            {"kind": "doorbell", "mesages": 1}            | 422 | unknown_key    | Did you mean messages?
            {"kind": "doorbell", "mmioMode": "dbb"}       | 422 | bad_value      | Did you mean db?
            {"kind": "doorbell", "mmioMode": 3}           | 422 | bad_value      | bf_post_mt
            {"kind": "doorbell", "messages": 0}           | 422 | bad_value      | Use 1 to 10000000.
            {"kind": "doorbell", "messages": 1e30}        | 422 | bad_value      | a whole number
            {"kind": "doorbell", "device": "mlx5_9"}      | 422 | bad_value      | Did you mean mlx5_0?
            {"kind": "doorbell", "transport": "rc_gda"}   | 422 | bad_value      | Probe rc_mlx5
            ["doorbell"]                                  | 400 | malformed_line | one JSON object
            """)
    void aBadRequestIsRefusedWithItsFix(String body, int status, String code, String fix) {
        assertThat(api.post("runs", body).refused(status, code).get("fix").asString())
                .contains(fix);
    }

    @ParameterizedTest
    @CsvSource({"19, 422, bad_value", "20, 400, malformed_line"})
    void aRequestHasAtMostTwentyLevels(int lists, int status, String code) {
        api.post("runs", "{\"kind\": \"doorbell\", \"device\": " + "[".repeat(lists) + "]".repeat(lists) + "}")
                .refused(status, code);
    }
}
