package dev.belfry.node.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.belfry.common.findings.Refusal;
import dev.belfry.model.machine.AgentStatus;
import dev.belfry.model.machine.Node;
import dev.belfry.node.platform.Platform;
import dev.belfry.testing.Api;
import dev.belfry.testing.Command;
import dev.belfry.testing.TestService;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

class SupervisionTest {
    @TempDir
    Path directory;

    @Test
    void aKilledOrStoppedAgentIsReplacedAndNoneOutlivesTheService() throws IOException {
        long last;
        try (TestService service = new TestService("--belfry.agent.handshake-timeout=3s").start()) {
            Api api = service.admin();
            long first = pid(service);
            Command.of("kill", "-KILL", first).run().ok();
            long second = awaitAnother(service, first);
            assertThat(api.get("node").ok().at("/agent/restarts").asInt()).isEqualTo(1);

            Command.of("kill", "-STOP", second).run().ok();
            Api.Response away = api.put("config", "mmioMode: db");
            away.refused(503, "agent_unavailable");
            assertThat(away.header("Retry-After")).isEqualTo("2");

            last = awaitAnother(service, second);
            assertThat(api.put("config", "mmioMode: db").ok().get("revision").asInt())
                    .isEqualTo(1);
        }
        await().until(() -> ProcessHandle.of(last).isEmpty());
    }

    @Test
    void aSidecarMayComeAndGoAndAForcedRollbackNeedsNone() throws Exception {
        Path socket = directory.resolve("agent.sock");
        try (TestService service = new TestService("--belfry.agent.socket=" + socket).start()) {
            Api api = service.admin();
            api.get("node").refused(503, "agent_unavailable");
            assertThat(api.get("/actuator/health").status()).isEqualTo(503);
            api.get("/actuator/health/liveness").ok();

            for (int restarts = 0; restarts < 2; restarts++) {
                Process sidecar = sidecar(socket);
                try {
                    await().atMost(Duration.ofMinutes(1))
                            .until(() -> api.get("/actuator/health").status() == 200);
                    api.put("config", "mmioMode: db").ok();
                    assertThat(api.get("status").ok().findValue("restarts").asInt())
                            .isEqualTo(restarts);
                } finally {
                    sidecar.destroy();
                    sidecar.waitFor();
                }
            }

            api.put("config", "mmioMode: auto").refused(503, "agent_unavailable");
            assertThat(api.get("node").ok().at("/agent/state").asString()).isEqualTo("down");
            assertThat(api.post("revisions/0/restore?force=true", null)
                            .ok()
                            .get("revision")
                            .asInt())
                    .isEqualTo(2);
        }
    }

    private Process sidecar(Path socket) throws IOException {
        return Command.of(
                        Tools.STAGE.resolve("libexec/belfry-simulate"),
                        "--",
                        Tools.STAGE.resolve("bin/belfry-agent"),
                        "serve",
                        "--socket",
                        socket)
                .start(directory.resolve("agent.log"));
    }

    @Test
    void anAgentOfAnotherProtocolIsNamedAsSuch() throws Exception {
        assertThat(pingAnAgentThatSays("{\"type\":\"hello\",\"protocol\":3,\"version\":\"9.0.0\"}")
                        .error())
                .contains("another version", "9.0.0");
    }

    @Test
    void anAgentWithNoRoomForAnotherConnectionIsStillUp() throws Exception {
        assertThat(pingAnAgentThatSays("{\"type\":\"error\",\"code\":\"busy\",\"message\":\"Full.\"}")
                        .up())
                .isTrue();
    }

    private static Agent clientOf(Path socket) {
        return new Agent(socket, new AgentProperties("", Duration.ofSeconds(30), Duration.ofSeconds(5)), null);
    }

    private AgentStatus pingAnAgentThatSays(String line) throws Exception {
        Path socket = directory.resolve("scripted.sock");
        try (ServerSocketChannel agent =
                ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(socket))) {
            CompletableFuture<AgentStatus> status = CompletableFuture.supplyAsync(clientOf(socket)::ping);
            try (SocketChannel client = agent.accept()) {
                client.write(UTF_8.encode(line + "\n"));
                return status.get();
            }
        }
    }

    @Test
    void callersDoNotQueueBehindAStoppedAgent() throws Exception {
        try (TestService service = new TestService("--belfry.agent.handshake-timeout=10m").start()) {
            Platform platform = service.bean(Platform.class);
            HealthIndicator health = service.bean("agentHealthIndicator", HealthIndicator.class);
            long pid = pid(service);
            Command.of("kill", "-STOP", pid).run().ok();
            Future<Node> first;
            Future<Node> second;
            try {
                first = waitingIn("waitFor", platform::readNow);
                second = waitingIn("park", platform::readNow);
                Future<Health> check = waitingIn("waitFor", health::health);

                service.reader().get("node").ok();
                service.reader().get("config/effective").ok();
                service.reader().get("/actuator/health").ok();
                assertThat(List.of(first, second, check)).noneMatch(Future::isDone);
            } finally {
                Command.of("kill", "-KILL", pid).run().ok();
            }

            Throwable refusal = catchThrowable(first::get).getCause();
            assertThat(refusal).isInstanceOf(Refusal.class);
            assertThat(catchThrowable(second::get).getCause()).isSameAs(refusal);
        }
    }

    /** Starts the call on a thread of its own, and returns once that is inside {@code method}. */
    private static <T> Future<T> waitingIn(String method, Callable<T> call) {
        FutureTask<T> task = new FutureTask<>(call);
        Thread thread = new Thread(task);
        thread.start();
        await().atMost(Duration.ofMinutes(1))
                .until(() -> Stream.of(thread.getStackTrace())
                        .anyMatch(frame -> frame.getMethodName().equals(method)));
        return task;
    }

    private static long pid(TestService service) {
        return requireNonNullElse(service.bean(Agent.class).ping().pid(), 0L);
    }

    private static long awaitAnother(TestService service, long old) {
        return await().atMost(Duration.ofMinutes(1)).until(() -> pid(service), pid -> pid != 0 && pid != old);
    }
}
