package dev.belfry.store.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.common.text.Json;
import dev.belfry.testing.Api;
import dev.belfry.testing.TestService;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.util.FileSystemUtils;
import tools.jackson.databind.JsonNode;

/** Each directory in stored-state holds what a release wrote, and what its API said of it. Both must outlive it. */
class StoredStateTest {
    static Stream<Path> releases() throws IOException {
        try (Stream<Path> directories = Files.list(Tools.CHECKOUT.resolve("service/src/test/stored-state"))) {
            return directories.toList().stream();
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void stateFromAnEarlierReleaseOpensWholeAndGoesOn(Path release, @TempDir Path state) throws IOException {
        FileSystemUtils.copyRecursively(release.resolve("state"), state);
        try (TestService service =
                new TestService("--state-dir=" + state, "--belfry.machine-id-file=" + release.resolve("machine-id"))) {
            service.start();
            Api api = Api.admin(state).withToken(Api.read(release.resolve("state/admin.token")));
            List<String> answers = Files.readAllLines(release.resolve("answers.jsonl"));
            assertThat(answers).isNotEmpty();
            for (String line : answers) {
                JsonNode answer = Json.MAPPER.readTree(line);
                String path = answer.get("path").asString();
                assertKept(path, answer.get("response"), api.get(path).ok());
            }
            assertThat(state.resolve("ucx/ucx.conf")).hasSameBinaryContentAs(release.resolve("state/ucx/ucx.conf"));

            long last = api.get("config").ok().get("revision").asLong();
            assertThat(api.post("revisions/1/restore", null)
                            .ok()
                            .get("revision")
                            .asLong())
                    .isEqualTo(last + 1);
            assertThat(api.get("status").ok().get("drifted").asBoolean()).isFalse();
            JsonNode history = api.get("history").ok().get("items");
            assertThat(history.valueStream().filter(entry -> entry.hasNonNull("revision")))
                    .hasSameSizeAs(api.get("revisions").ok().get("items"));
            // The software NIC gives this service another card than the one that wrote the state.
            assertThat(history.valueStream().filter(entry -> entry.hasNonNull("observation")))
                    .filteredOn(
                            entry -> !entry.at("/observation/kind").asString().equals("card"))
                    .as("an upgrade is no hand edit")
                    .allMatch(entry -> answers.toString()
                            .contains(entry.at("/observation/at").asString()));
        }
    }

    @Test
    void aFaultThatTheFirstReleaseRecordedInThisBootStillFailsTheNode(@TempDir Path state) throws IOException {
        String recorded = Api.read(Tools.CHECKOUT.resolve("service/src/test/stored-state/0.1.0/failed-verdict"));
        String boot =
                Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
        Files.writeString(state.resolve("verdict"), recorded.replaceFirst("boot=.*", "boot=" + boot));

        try (TestService service = new TestService("--state-dir=" + state).start()) {
            JsonNode verdict = Api.admin(state).get("status").ok().get("verdict");
            assertThat(verdict.get("outcome").asString()).isEqualTo("failed");
            assertThat(verdict.get("findings").toString()).contains("doorbell_lost");
        }
    }

    /** A later release may add fields, and nothing else. */
    private static void assertKept(String where, JsonNode then, JsonNode now) {
        if (then.isObject()) {
            then.forEachEntry((field, value) -> assertKept(where + "." + field, value, now.path(field)));
        } else if (then.isArray()) {
            assertThat(now.size()).as(where).isEqualTo(then.size());
            IntStream.range(0, then.size()).forEach(at -> assertKept(where + "." + at, then.get(at), now.get(at)));
        } else if (then.isNumber()) {
            assertThat(now.asDouble(Double.NaN)).as(where).isEqualTo(then.asDouble());
        } else {
            assertThat(now).as(where).hasToString(then.toString());
        }
    }
}
