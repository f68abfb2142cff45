package dev.belfry.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belfry.testing.Api;
import dev.belfry.testing.Command;
import dev.belfry.testing.Tools;
import java.nio.file.Path;
import java.time.Duration;
import tools.jackson.databind.JsonNode;

/** A node's verdict as users see it: through the API, and through {@code belfry check}. */
record SeenVerdict(Path stateDir) {
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    /** The command comes first, since a request for the status has the service look at the files. */
    void assertNotPassed(String why) {
        assertThat(check()).as(why).doesNotStartWith("passed");
        assertThat(verdict().get("outcome").asString()).as(why).isNotEqualTo("passed");
    }

    void awaitPassed() {
        await().pollDelay(Duration.ZERO).atMost(PATIENCE).untilAsserted(() -> {
            assertThat(check()).startsWith("passed");
            assertThat(verdict().get("outcome").asString()).isEqualTo("passed");
        });
    }

    /** The outcome, once the service has tried all that it means to. */
    String awaitDecided() {
        return await().atMost(PATIENCE)
                .until(this::verdict, verdict -> !isTrying(verdict))
                .get("outcome")
                .asString();
    }

    private static boolean isTrying(JsonNode verdict) {
        return verdict.get("outcome").asString().equals("inconclusive")
                && verdict.get("missing").findValuesAsString("reason").stream()
                        .anyMatch(reason -> reason.matches(".*not (yet|probed).*"));
    }

    private JsonNode verdict() {
        return Api.admin(stateDir).get("status").ok().get("verdict");
    }

    private String check() {
        return Command.of(Tools.DIST.resolve("libexec/belfry-check"), "--file", stateDir.resolve("verdict"))
                .run()
                .out();
    }
}
