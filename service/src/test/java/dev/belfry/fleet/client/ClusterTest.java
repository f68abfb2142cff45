package dev.belfry.fleet.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.fleet.overview.Overview;
import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.testing.Kubernetes;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClusterTest {
    @TempDir
    Path directory;

    @Test
    void outsideAPodThereIsNoDefaultCluster() throws IOException {
        Map<String, String> pod = Map.of("KUBERNETES_SERVICE_HOST", "::1", "KUBERNETES_SERVICE_PORT", "6443");
        assertThatThrownBy(() -> Cluster.inPod(pod, directory)).hasMessageStartingWith("No cluster is named");

        Files.writeString(directory.resolve("token"), "first\n");
        assertThatThrownBy(() -> Cluster.inPod(Map.of(), directory)).hasMessageStartingWith("No cluster is named");

        var config = Cluster.inPod(pod, directory);
        Files.writeString(directory.resolve("token"), "rotated\n");
        assertThat(config.getMasterUrl()).isEqualTo("https://[::1]:6443/");
        assertThat(config.getOauthTokenProvider().getToken()).isEqualTo("rotated");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "apiVersion: v1\nkind: Config\n",
                "users: [{user: {token: hunter2",
                "{kind: Config, current-context: a, contexts: [{name: a, context: {cluster: gone}}]}"
            })
    void aKubeconfigThatNamesNoServerIsRefusedWithoutBeingQuoted(String text) throws IOException {
        Path file = Files.writeString(directory.resolve("config"), text);

        Refusal refusal = catchThrowableOfType(Refusal.class, () -> Cluster.fromKubeconfig(file, null));
        assertThat(refusal.findings()).extracting(Finding::code).containsExactly("no_cluster");
        assertThat(refusal.getMessage()).doesNotContain("hunter2");
    }

    @Test
    void noRequestIsSentUntilTheTimeThatABusyServerAskedFor() throws IOException {
        List<Long> arrivalsNs = new CopyOnWriteArrayList<>();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            arrivalsNs.add(System.nanoTime());
            exchange.getResponseHeaders().add("Retry-After", "2");
            exchange.sendResponseHeaders(429, -1);
            exchange.close();
        });
        server.start();
        try (Connection connection =
                new Connection(Cluster.fromKubeconfig(kubeconfig(server), null), Duration.ofSeconds(30))) {
            assertThatThrownBy(() -> connection.list(NodeTransport.class)).hasMessageContaining("Too Many Requests");
            try (var unused = connection.watch(NodeTransport.class, () -> {})) {
                await().atMost(Duration.ofMinutes(1)).until(() -> arrivalsNs.size() >= 2);
            }
        } finally {
            server.stop(0);
        }
        assertThat(Duration.ofNanos(arrivalsNs.get(1) - arrivalsNs.get(0)))
                .isGreaterThanOrEqualTo(Duration.ofSeconds(2));
    }

    private Path kubeconfig(HttpServer server) throws IOException {
        return Files.writeString(
                directory.resolve("config"), """
                current-context: a
                clusters: [{name: a, cluster: {server: "http://127.0.0.1:%d"}}]
                contexts: [{name: a, context: {cluster: a}}]
                """.formatted(server.getAddress().getPort()));
    }

    @Test
    void aMisspeltContextDoesNotFallBackToTheCurrentOne() throws IOException {
        Path file = Files.writeString(directory.resolve("config"), new Kubernetes(directory).kubeconfigText("token"));

        assertThat(Cluster.fromKubeconfig(file, "test").getMasterUrl()).startsWith("https://127.0.0.1:");
        assertThatThrownBy(() -> Cluster.fromKubeconfig(file, "tset")).hasMessageContaining("no context \"tset\"");
    }

    @ParameterizedTest
    @CsvSource({
        "200, {}, UNAVAILABLE",
        "200, page, UNAVAILABLE",
        "404, page, UNAVAILABLE",
        "503, page, UNAVAILABLE",
        "403, page, REFUSED"
    })
    void aServerOfAnotherKindOrNoneGetsAShortMessage(int status, String answer, Refusal.Kind kind) throws IOException {
        byte[] body = (answer.equals("page") ? "<p>Welcome</p>".repeat(500) : answer).getBytes(UTF_8);
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(status, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        Path file = kubeconfig(server);
        server.start();
        try {
            Refusal refusal = catchThrowableOfType(Refusal.class, () -> Overview.read(file, null));
            assertThat(refusal.kind()).isEqualTo(kind);
            assertThat(refusal.getMessage())
                    .startsWith("Cannot read the fleet from")
                    .hasSizeLessThan(400);
        } finally {
            server.stop(0);
        }

        Refusal away = catchThrowableOfType(Refusal.class, () -> Overview.read(file, null));
        assertThat(away.kind()).isEqualTo(Refusal.Kind.UNAVAILABLE);
        assertThat(away.getMessage()).endsWith("it accepts no connection.");
    }
}
