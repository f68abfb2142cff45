package dev.belfry.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belfry.common.text.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A real etcd and kube-apiserver on 127.0.0.1, which audits every write. There is no kubelet. */
public final class Kubernetes implements AutoCloseable {
    public static final Path CHART = Tools.CHECKOUT.resolve("helm/belfry");

    private final Path directory;
    private final int port = Ports.reserve();
    private final String etcdUrl = "http://127.0.0.1:" + Ports.reserve();
    private Process etcd;
    private Process apiServer;

    public Kubernetes(Path directory) {
        this.directory = directory;
    }

    public Kubernetes start() throws IOException, NoSuchAlgorithmException {
        String token = UUID.randomUUID().toString();
        Files.createDirectories(directory);
        Files.writeString(directory.resolve("tokens.csv"), token + ",admin,admin,system:masters\n");
        Files.writeString(kubeconfig(), kubeconfigText(token));
        Files.writeString(directory.resolve("audit.yaml"), """
                apiVersion: audit.k8s.io/v1
                kind: Policy
                omitStages: [RequestReceived]
                rules:
                  - {level: Request, verbs: [patch], resources: [{group: belfry.dev, resources: [nodetransports]}]}
                  - {level: Metadata, verbs: [create, update, patch, delete]}
                """);
        byte[] key = KeyPairGenerator.getInstance("RSA")
                .generateKeyPair()
                .getPrivate()
                .getEncoded();
        Files.writeString(
                directory.resolve("accounts.key"),
                "-----BEGIN PRIVATE KEY-----\n" + Base64.getMimeEncoder().encodeToString(key)
                        + "\n-----END PRIVATE KEY-----\n");
        String peerUrl = "http://127.0.0.1:" + Ports.reserve();
        etcd = Command.of(
                        tool("etcd"),
                        "--data-dir=etcd",
                        "--unsafe-no-fsync",
                        "--listen-client-urls=" + etcdUrl,
                        "--advertise-client-urls=" + etcdUrl,
                        "--listen-peer-urls=" + peerUrl,
                        "--initial-advertise-peer-urls=" + peerUrl,
                        "--initial-cluster=default=" + peerUrl)
                .in(directory)
                .start(directory.resolve("etcd.log"));
        startApiServer();
        return this;
    }

    public void startApiServer() throws IOException {
        Path log = directory.resolve("apiserver.log");
        apiServer = Command.of(
                        tool("kube-apiserver"),
                        "--etcd-servers=" + etcdUrl,
                        "--bind-address=127.0.0.1",
                        "--advertise-address=127.0.0.1",
                        "--secure-port=" + port,
                        "--endpoint-reconciler-type=none",
                        "--service-cluster-ip-range=10.96.0.0/24",
                        "--cert-dir=.",
                        "--token-auth-file=tokens.csv",
                        "--authorization-mode=RBAC",
                        "--service-account-issuer=https://127.0.0.1",
                        "--service-account-key-file=accounts.key",
                        "--service-account-signing-key-file=accounts.key",
                        "--audit-policy-file=audit.yaml",
                        "--audit-log-path=audit.log",
                        // In MB. A log that was rotated would hide writes, and 0 stands for 100.
                        "--audit-log-maxsize=100000")
                // Collecting garbage is otherwise a large part of its work.
                .env("GOGC", 300)
                .in(directory)
                .start(log);
        await().atMost(Duration.ofMinutes(3))
                .pollInterval(Duration.ofMillis(500))
                .until(() ->
                        !apiServer.isAlive() || kubectl("get", "--raw=/readyz").status() == 0);
        assertThat(apiServer.isAlive()).as(Files.readString(log)).isTrue();
    }

    public void killApiServer() {
        kill(apiServer);
    }

    public int port() {
        return port;
    }

    /** The cluster's administrator's. */
    public Path kubeconfig() {
        return directory.resolve("kubeconfig");
    }

    public Path certificate() {
        return directory.resolve("apiserver.crt");
    }

    public String kubeconfigText(String token) {
        return """
                apiVersion: v1
                kind: Config
                current-context: test
                clusters: [{name: test, cluster: {server: "https://127.0.0.1:%d", certificate-authority: "%s"}}]
                users: [{name: test, user: {token: "%s"}}]
                contexts: [{name: test, context: {cluster: test, user: test}}]
                """.formatted(port, certificate(), token);
    }

    public Command.Result kubectl(Object... arguments) {
        return Command.of(tool("kubectl"), "--kubeconfig", kubeconfig(), List.of(arguments))
                .env("HOME", directory)
                .run();
    }

    public Command.Result helm(Object... arguments) {
        return Command.of(tool("helm"), "--kubeconfig", kubeconfig(), List.of(arguments))
                .env("HOME", directory)
                .run();
    }

    /** Gives kubectl a manifest, with a verb such as {@code apply}. */
    public Command.Result submit(String manifest, Object... arguments) {
        try {
            Path file = Files.writeString(Files.createTempFile(directory, "manifest", ".yaml"), manifest);
            return kubectl(Stream.concat(Stream.of(arguments), Stream.of("--filename", file))
                    .toArray());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public JsonNode get(Object... what) {
        return Json.MAPPER.readTree(kubectl(Stream.concat(Stream.of("get", "--output=json"), Stream.of(what))
                        .toArray())
                .ok());
    }

    /**
     * One write that the API server was asked for.
     *
     * @param resource with its subresource, as in {@code nodetransports/status}
     * @param patch empty but for a NodeTransport
     */
    public record Audited(String user, String verb, String resource, String name, int code, String patch) {}

    /** Every write by a service account so far, in order, as the API server itself recorded it. */
    public List<Audited> writes() {
        try (Stream<String> lines = Files.lines(directory.resolve("audit.log"))) {
            return lines.filter(line -> line.contains("\"username\":\"system:serviceaccount:") && line.endsWith("}}"))
                    .map(Json.MAPPER::readTree)
                    .map(event -> new Audited(
                            event.at("/user/username").asString(),
                            event.path("verb").asString(),
                            (event.at("/objectRef/resource").asString() + "/"
                                            + event.at("/objectRef/subresource").asString(""))
                                    .replaceFirst("/$", ""),
                            event.at("/objectRef/name").asString(""),
                            event.at("/responseStatus/code").asInt(),
                            event.path("requestObject").toString()))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Path tool(String name) {
        return Tools.tool("kubernetes", name);
    }

    static void kill(Process process) {
        if (process != null) {
            List<ProcessHandle> children = process.descendants().toList();
            process.destroyForcibly().onExit().join();
            children.forEach(ProcessHandle::destroyForcibly);
        }
    }

    @Override
    public void close() {
        kill(apiServer);
        kill(etcd);
    }
}
