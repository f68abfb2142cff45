package dev.belfry.node.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belfry.shell.Cli;
import dev.belfry.testing.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

class HistoryTest {
    @Test
    void whatBelfrySawStandsAmongWhatItDidEvenIfItHappenedWhileTheServiceWasDown() throws IOException {
        try (TestService service = new TestService("--belfry.drift.interval=1s", "--belfry.drift.repair=true")) {
            service.start("--belfry.simulation.options=--node=6");
            service.admin().put("config", "mmioMode: db").ok();
            Path file = service.publishedFile();
            String published = Files.readString(file);
            replace(file, published.replace("=db", "=auto"));
            await().atMost(Duration.ofMinutes(1)).until(() -> steps(service).size() == 3);
            assertThat(file).as("repaired").hasContent(published);

            replace(file, "UCX_RNDV_THRESH=8192\n# \u001b[2J\n" + published);
            await().atMost(Duration.ofMinutes(1)).until(() -> steps(service).size() == 4);
            service.admin().put("config", "mmioMode: bf_post_mt").ok();
            // The software NIC has one firmware, and this machine one libmlx5.
            service.bean(JdbcClient.class)
                    .sql("UPDATE last_seen SET value = '1.0' WHERE kind IN ('firmware', 'libmlx5')")
                    .update();
            service.stop();

            replace(file, Files.readString(file).replace("=bf_post_mt", "=db_lock"));
            service.start("--belfry.simulation.options=--node=7");
            assertThat(steps(service))
                    .containsExactly(
                            "1", "block", "block", "site_lines", "2", "block", "block", "libmlx5", "card", "firmware");
            assertThat(Cli.of(service).run("history", "--all").ok())
                    .contains("mlx5_0 is another card", "The firmware of mlx5_0 went from 1.0 to ")
                    .containsSubsequence(
                            "ucx.conf is in step again.",
                            "ucx.conf was edited.",
                            "- UCX_IB_MMIO_MODE=bf_post_mt\n",
                            "+ UCX_IB_MMIO_MODE=db_lock\n",
                            "mmioMode=bf_post_mt",
                            "+ UCX_RNDV_THRESH=8192\n",
                            "- UCX_IB_MMIO_MODE=db\n",
                            "+ UCX_IB_MMIO_MODE=auto\n",
                            "mmioMode=db")
                    .doesNotContain("\u001b");
            assertThat(Cli.of(service).run("history", "--all", "--limit", 2).ok())
                    .contains("Older ones: belfry history --all --before 9");

            service.stop();
            service.start("--belfry.simulation.options=--node=7");
            assertThat(steps(service)).as("a restart alone is no news").hasSize(10);
            assertThatOldObservationsGoAndRevisionsStay(service);
        }
    }

    @Test
    void aHugeEditIsKeptShort() {
        Seen edit = new Seen(Observation.Kind.SITE_LINES, "ucx.conf", ("x".repeat(900) + "\n").repeat(900), "");
        List<String> diff =
                edit.changeFrom("", Instant.EPOCH, false).orElseThrow().diff();
        assertThat(diff).hasSize(51).last().isEqualTo("(and 850 more lines)");
        assertThat(diff).allMatch(line -> line.length() < 210);
    }

    private static void assertThatOldObservationsGoAndRevisionsStay(TestService service) {
        JdbcClient jdbc = service.bean(JdbcClient.class);
        jdbc.sql("""
                WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < ?)
                INSERT INTO timeline (observation) SELECT observation FROM copies, timeline WHERE id = 2
                """).param(Timeline.KEPT).update();
        Timeline timeline = service.bean(Timeline.class);
        timeline.add(new Observation(Instant.EPOCH, Observation.Kind.UCX, "", "The last.", List.of(), true), 2);
        List<HistoryEntry> kept = timeline.before(Long.MAX_VALUE, 2 * Timeline.KEPT);
        assertThat(kept)
                .hasSize(Timeline.KEPT + 2)
                .filteredOn(entry -> entry.revision() != null)
                .hasSize(2);
        assertThat(kept.get(0).observation().summary()).isEqualTo("The last.");
    }

    /** Oldest first: each revision's number, and each observation's kind. */
    private static List<String> steps(TestService service) {
        JsonNode items = service.reader().get("history?limit=200").ok().get("items");
        return items.valueStream()
                .sorted((one, other) -> one.get("id").asInt() - other.get("id").asInt())
                .map(item -> item.hasNonNull("revision") ? item.at("/revision/revision") : item.at("/observation/kind"))
                .map(JsonNode::asString)
                .toList();
    }

    private static void replace(Path file, String text) throws IOException {
        Files.move(Files.writeString(file.resolveSibling("next"), text), file, StandardCopyOption.ATOMIC_MOVE);
    }
}
