package dev.belfry.node.ucx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belfry.node.agent.Agent;
import dev.belfry.testing.Command;
import dev.belfry.testing.TestService;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A libucp that is installed while the service runs, with no ucx_info to announce it. The test waits for a minute. */
class LateUcxIT {
    /** Runs the rest of its arguments where libucp cannot be opened, because a socket stands in its place. */
    private static final String WITHOUT_LIBUCP = """
            mount --bind "$1" "$(ldd "$2" | awk '/libucp/ { print $3 }')"
            shift 2
            exec "$@"
            """;

    @Test
    void theNodePassesWithNoRestartOfTheService(@TempDir Path directory) throws IOException {
        Path socket = directory.resolve("agent.sock");
        Path standIn = directory.resolve("stand-in.sock");
        try (var channel = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            channel.bind(UnixDomainSocketAddress.of(standIn));
        }
        Process agent = Command.of(
                        List.of(Tools.system("unshare"), "--map-root-user", "--mount"),
                        List.of("sh", "-ec", WITHOUT_LIBUCP, "sh", standIn, Tools.system("ucx_info")),
                        Tools.sidecarCommand(socket))
                .start(directory.resolve("agent.log"));
        try (TestService service = new TestService("--belfry.ucx.info=agent", "--belfry.drift.interval=1s")
                .start("--belfry.agent.socket=" + socket)) {
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> service.bean(Agent.class).ping().up());
            service.admin().put("config", "mmioMode: db").ok();
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThat(service.awaitVerdict("inconclusive")
                                    .get("missing")
                                    .toString())
                            .contains("no UCX is installed"));

            agent.destroy();
            agent.onExit().join();
            agent = Tools.sidecarAgent(socket);

            assertThat(service.awaitVerdict("passed").get("missing")).isEmpty();
        } finally {
            agent.destroy();
        }
    }
}
