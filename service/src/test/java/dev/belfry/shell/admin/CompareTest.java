package dev.belfry.shell.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.shell.Cli;
import dev.belfry.testing.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** PlaybookTest compares the statuses of real services. */
class CompareTest {
    private static final String STATUS = """
            {"simulated": false, "revision": 7, "settingsDigest": "0", "settings": {"mmioMode": "db"}, "drifted": false,
             "agent": {"state": "up", "pid": 7}, "verdict": {"outcome": "passed"}, "siteKeys": {},
             "node": {"hostname": "7", "ucx": {"path": "/usr/bin/ucx_info", "version": "1.22.0"}, "devices": [
               {"name": "mlx5_0", "firmware": "28.39.1002",
                "ports": [{"number": 1, "state": "active", "linkLayer": "infiniband", "mtu": 4096, "rate": "400 Gb/sec",
                           "pkeys": [{"pkey": 32767, "fullMember": true}]}]},
               {"name": "mlx5_1", "firmware": "28.39.1002",
                "ports": [{"number": 1, "state": "active", "linkLayer": "infiniband", "mtu": 4096, "rate": "400 Gb/sec",
                           "pkeys": [{"pkey": 32767, "fullMember": true}]}]}]}}
            """;

    @TempDir
    Path survey;

    @Test
    void theOddNodesComeFirstWithWhatDiffers() throws IOException {
        for (int i = 1; i <= 12; i++) {
            save("node%02d".formatted(i), STATUS.replace(": 7", ": " + i));
        }
        save("node03", STATUS.replaceFirst("active", "down").replace("passed", "failed"));
        String older = STATUS.replaceFirst("28.39.1002", "28.36.1010")
                .replace("1.22.0", "1.18.1")
                .replace("\"mmioMode\": \"db\"", "\"ucx\": {\"UCX_TLS\": \"rc\"}");
        save("node07", older);
        save("node08", older);
        save("node12", "{\"unanswered\": \"No route to host\"}");

        assertThat(compare(survey).ok()).isEqualTo("""
                node12 (1 node)
                  status  unanswered

                node03 (1 node)
                  verdict  failed                                                         (usually passed)
                  rails    mlx5_1:1 active infiniband mtu 4096; mlx5_0:1 down infiniband  \
                (usually mlx5_[0-1]:1 active infiniband mtu 4096)

                node[07-08] (2 nodes)
                  settings.ucx.UCX_TLS  rc
                  ucx                   1.18.1                                (usually 1.22.0)
                  firmware              mlx5_0 28.36.1010; mlx5_1 28.39.1002  (usually 28.39.1002)
                  settings.mmioMode     unset                                 (usually db)

                node[01-02,04-06,09-11] (8 nodes)
                  settings.mmioMode  db
                  verdict            passed
                  drifted            false
                  agent              up
                  simulated          false
                  ucx                1.22.0
                  firmware           28.39.1002
                  rails              mlx5_[0-1]:1 active infiniband mtu 4096
                  rate               400 Gb/sec
                  partitions         0x7fff

                12 nodes in 4 groups.
                """);
    }

    @Test
    void eachFileThatCannotBeReadIsNamedAndTheOthersAreStillCompared() throws IOException {
        save("good1", STATUS);
        Files.writeString(survey.resolve("good2.json"), "\uFEFF" + STATUS.replace("\n", "\r\n"));
        save("cut", STATUS.substring(0, 200));
        save("empty", "");
        save("older", STATUS.replace("siteKeys", "other"));
        save("problem", "{\"detail\": \"Cannot reach the service\", \"findings\": []}");
        Path none = Files.createDirectory(survey.resolve("none"));

        Command.Result result =
                compare(survey, survey.resolve("good1.json"), survey.resolve("gone.json"), none, "--json");
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.json().get("groups").findValuesAsString("nodes")).containsExactly("good[1-2]");
        assertThat(result.json().get("findings").findValuesAsString("file"))
                .map(file -> survey.relativize(Path.of(file)).toString())
                .containsExactlyInAnyOrder("cut.json", "empty.json", "older.json", "problem.json", "gone.json", "none");
    }

    @Test
    void aPartitionAnMtuALinkRateAndASiteLineEachSetANodeApart() throws IOException {
        save("usual1", STATUS);
        save("usual2", STATUS);
        save("limited", STATUS.replace("true", "false"));
        save("mtu", STATUS.replace("4096", "2048"));
        save("partition", STATUS.replace("32767", "1"));
        save("rate", STATUS.replaceFirst("400 Gb", "200 Gb"));
        save("site", STATUS.replace("{}", "{\"UCX_IB_SL\": \"3\"}"));
        assertThat(compare(survey).ok()).startsWith("""
                limited (1 node)
                  partitions  0x7fff limited  (usually 0x7fff)

                mtu (1 node)
                  rails  mlx5_[0-1]:1 active infiniband mtu 2048  (usually mlx5_[0-1]:1 active infiniband mtu 4096)

                partition (1 node)
                  partitions  0x0001  (usually 0x7fff)

                rate (1 node)
                  rate  mlx5_0:1 200 Gb/sec; mlx5_1:1 400 Gb/sec  (usually 400 Gb/sec)

                site (1 node)
                  site.UCX_IB_SL  3
                """);
    }

    @Test
    void aNodeNeverSeenIsReadAndFilesOfOneNameStayApart() throws IOException {
        save("a1/status", STATUS);
        save("a2/status", STATUS.replace("passed", "unknown").replaceFirst("(?s)\"node\": .*", "\"node\": null}"));
        JsonNode odd = compare(survey.resolve("a1"), survey.resolve("a2"), "--json")
                .json()
                .at("/groups/0");
        assertThat(odd.get("nodes").asString()).endsWith("a2/status.json");
        assertThat(odd.get("differences").findValuesAsString("value")).contains("never seen");
    }

    @Test
    void aStaleVerdictSetsANodeApartAndItsTextCannotDriveTheTerminal() throws IOException {
        save("n1", STATUS);
        save("n2", STATUS);
        save("n3", STATUS.replace("\"passed\"", "\"passed\", \"stale\": true").replace("1.22.0", "1\\u001b[2J"));
        assertThat(compare(survey).ok())
                .startsWith("n3 (1 node)")
                .contains("passed, stale")
                .doesNotContain("\u001b");
    }

    private Path save(String node, String text) throws IOException {
        Path file = survey.resolve(node + ".json");
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text);
    }

    private static Command.Result compare(Object... arguments) {
        List<Object> words = new ArrayList<>(List.of("compare"));
        words.addAll(List.of(arguments));
        return Cli.withNoService().run(words.toArray());
    }
}
