package dev.belfry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.testing.Command;
import dev.belfry.testing.ServiceProcess;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The README's first screen, from a copy of the distribution outside the checkout, read back by Debian's UCX. */
class MainJobIT {
    @Test
    void aSettingIsProvedPublishedAndReadByUcx(@TempDir Path directory) throws IOException {
        Path ucxInfo = Tools.system("ucx_info");
        Path home = directory.resolve("a place with spaces");
        Command.of("cp", "-a", Tools.DIST, home).run().ok();
        Path state = directory.resolve("state");

        try (ServiceProcess service = ServiceProcess.start(home, state, "--simulate", "--belfry.ucx.info=" + ucxInfo)) {
            assertThat(service.belfry("config", "set", "--mmio-mode", "bf_post_mt")
                            .run()
                            .ok())
                    .contains("passed", "simulated");
            JsonNode second = service.belfry("config", "set", "--transport", "rc_mlx5", "--mmio-mode", "db", "--json")
                    .run()
                    .json();
            assertThat(Stream.of("/revision", "/probes/0/mmioMode", "/probes/0/outcome", "/readBack/rc_mlx5/status")
                            .map(field -> second.at(field).asString()))
                    .containsExactly("2", "db", "passed", "confirmed");
            List<String> expected = List.of(
                    "UCX_RC_MLX5_MMIO_MODE=db", "UCX_DC_MLX5_MMIO_MODE=bf_post_mt", "UCX_UD_MLX5_MMIO_MODE=bf_post_mt");
            assertThat(modes(ucxInfo, state)).containsAll(expected);

            // UCX learned db_lock in 1.14, and Debian 12 has 1.13.
            if (!Command.of(ucxInfo, "-f").run().ok().contains("db_lock")) {
                Command.Result refused = service.belfry("config", "set", "--mmio-mode", "db_lock", "--json")
                        .run();
                assertThat(refused.status()).isEqualTo(1);
                assertThat(refused.json().at("/findings/0/code").asString()).isEqualTo("unsupported_by_ucx");
                assertThat(modes(ucxInfo, state)).containsAll(expected);
            }

            Command.Result another = service.belfry("serve", "--simulate", "--port=0", "--state-dir", state)
                    .run();
            assertThat(another.status()).isEqualTo(1);
            assertThat(another.out() + another.err())
                    .contains("Another Belfry service (pid " + service.process().pid())
                    .doesNotContain("\tat ");

            service.belfry("rollback").run().ok();
            assertThat(modes(ucxInfo, state)).contains("UCX_RC_MLX5_MMIO_MODE=bf_post_mt");
            service.admin().withToken("a-wrong-token-0123456789").get("config").refused(401, "unauthorized");
            String token = service.admin().token();

            // Ctrl-C signals the whole process group, and the agent is the quicker to go.
            List<ProcessHandle> agents = service.process().children().toList();
            assertThat(agents).isNotEmpty().allMatch(ProcessHandle::destroy);
            service.close();
            assertThat(service.log())
                    .content()
                    .doesNotContain(token, "a-wrong-token", " ERROR ")
                    // Debian 12's UCX has the one defect that is worth a warning here.
                    .doesNotContainPattern(" WARN (?!.*memmove)");
        }
    }

    private static Stream<String> modes(Path ucxInfo, Path state) {
        return Command.of(ucxInfo, "-c")
                .env("UCX_CONFIG_DIR", state.resolve("ucx"))
                .run()
                .ok()
                .lines();
    }
}
