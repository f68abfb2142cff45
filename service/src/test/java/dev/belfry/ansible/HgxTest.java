package dev.belfry.ansible;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.testing.TestService;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/**
 * A node shaped like an HGX B200: eight InfiniBand rails, a bonded RoCE storage card, a port with no cable, and two ports
 * that manage the NVSwitches, of which one is in INIT. Its properties say nothing of any of them.
 */
class HgxTest {
    private static final String CARDS = "--devices=12,--link-layer=roce@mlx5_8,--bond,"
            + "--role=switch-management@mlx5_10,--role=switch-management@mlx5_11";

    @Test
    void itPassesRollsOutAgainstATwinAndTakesAGidIndexThatOnlyItsRoceCardHas(@TempDir Path directory)
            throws IOException {
        try (TestService node = hgx(1).start("--belfry.canary.enabled=true");
                TestService twin = hgx(2).start();
                ControlMachine control = ControlMachine.start(directory)) {
            // On each of nine rails: RC and DC by two paths and UD by one, in the two modes that auto can be.
            assertThat(node.awaitVerdict("passed").get("required").asInt()).isEqualTo(9 * 5 * 2);

            control.add("node", node);
            control.add("twin", twin);
            Path settings = Files.writeString(directory.resolve("settings.yaml"), "mmioMode: db");
            assertThat(control.playbook(
                                    "rollout.yaml",
                                    Map.of("belfry_settings", settings.toString(), "belfry_hosts", "node,twin"))
                            .run()
                            .ok())
                    .contains("Of 2 nodes, 2 changed.", "2 reached a witness")
                    .doesNotContain("settings in force either");

            JsonNode applied =
                    node.admin().patch("config", "ucx: {IB_GID_INDEX: 3}").ok();

            assertThat(applied.get("probes").findValuesAsString("device")).containsOnly("mlx5_8");
            assertThat(applied.get("findings").findValuesAsString("message"))
                    .anyMatch(text -> text.matches(
                            "Jobs will no longer use any of mlx5_0:1, .*mlx5_7:1, because it has no GID 3.*"));
            JsonNode verdict = node.awaitVerdict("passed");
            assertThat(verdict.get("required").asInt()).isEqualTo(5);
            assertThat(verdict.get("degraded").asBoolean()).isFalse();
        }
    }

    /** A port in INIT would fail the node at once, were it a rail. */
    private static TestService hgx(int number) {
        return new TestService(
                "--belfry.ucx.info=" + Tools.tool("ucx-1.22", "ucx_info"),
                "--belfry.simulation.options=--node=" + number + "," + CARDS,
                "--fault=port-down@mlx5_9",
                "--fault=no-subnet-manager-while=/@mlx5_11",
                "--belfry.links.init-grace=0s");
    }
}
