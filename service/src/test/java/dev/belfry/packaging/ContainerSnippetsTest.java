package dev.belfry.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.testing.Command;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the snippets as enroot, Slurm and a login shell do, with the published directory moved into a temporary one. */
class ContainerSnippetsTest {
    @TempDir
    Path published;

    @BeforeEach
    void publish() throws IOException {
        Files.writeString(published.resolve("ucx.env"), "UCX_IB_MMIO_MODE=db\nUCX_NET_DEVICES='mlx5_*,eth0'\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            A=b                   | ''    | A=b UCX_IB_MMIO_MODE=db UCX_NET_DEVICES=mlx5_*,eth0
            UCX_IB_MMIO_MODE=auto | ''    | UCX_IB_MMIO_MODE=auto UCX_NET_DEVICES=mlx5_*,eth0
            UCX_CONFIG_DIR=/image | ''    | UCX_CONFIG_DIR=/image
            A=b                   | /mine | A=b UCX_CONFIG_DIR=/mine
            """)
    void theEnrootHookLeavesAJobsOwnValuesAlone(String container, String callers, String expected) throws IOException {
        Path environ = Files.writeString(published.resolve("environ"), container + "\n");

        Command.of("sh", "-c", snippet("enroot.sh"))
                .env("ENROOT_ENVIRON", environ)
                .env("UCX_CONFIG_DIR", callers)
                .run()
                .ok();

        assertThat(Files.readAllLines(environ)).containsExactly(expected.split(" "));
    }

    @Test
    void aTaskGetsItsOwnNodesSettingsAndNotThoseOfTheBatchScriptsNode() throws IOException {
        Map<String, String> batch = afterTaskProlog(Map.of());
        assertThat(batch)
                .containsEntry("UCX_IB_MMIO_MODE", "db")
                .containsEntry("UCX_NET_DEVICES", "mlx5_*,eth0")
                .doesNotContainKeys("UCX_CONFIG_DIR", "UCX_WARN_UNUSED_ENV_VARS");

        Files.writeString(published.resolve("ucx.env"), "UCX_IB_MMIO_MODE=bf_post_mt\n");
        assertThat(afterTaskProlog(batch))
                .containsEntry("UCX_IB_MMIO_MODE", "bf_post_mt")
                .doesNotContainKey("UCX_NET_DEVICES");

        batch.put("UCX_IB_MMIO_MODE", "auto");
        assertThat(afterTaskProlog(batch)).containsExactly(Map.entry("UCX_IB_MMIO_MODE", "auto"));
        assertThat(afterTaskProlog(Map.of("UCX_CONFIG_DIR", "/mine"))).containsOnlyKeys("UCX_CONFIG_DIR");
    }

    /** Acts on the prolog's output as slurmstepd does. */
    private Map<String, String> afterTaskProlog(Map<String, String> before) throws IOException {
        Command prolog = Command.of("sh", "-c", snippet("slurm-task-prolog"));
        before.forEach(prolog::env);
        Map<String, String> after = new HashMap<>(before);
        for (String line : prolog.run().ok().lines().toList()) {
            String[] words = line.split("[ =]", 3);
            after.compute(words[1], (name, old) -> words[0].equals("export") ? words[2] : null);
        }
        return after;
    }

    @Test
    void theApptainerBindIsAddedOnceBesideTheSitesOwn() throws IOException {
        String twice = snippet("apptainer.sh").repeat(2) + "printenv APPTAINER_BINDPATH";

        assertThat(Command.of("sh", "-c", twice)
                        .env("APPTAINER_BINDPATH", "/scratch")
                        .run()
                        .ok())
                .isEqualTo("/scratch," + published + ":" + published + ":ro\n");
    }

    private String snippet(String name) throws IOException {
        return Files.readString(Tools.CHECKOUT.resolve("config/jobs/" + name))
                .replace("/var/lib/belfry-ucx", published.toString());
    }
}
