package dev.belfry.fleet.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belfry.fleet.client.Cluster;
import dev.belfry.fleet.client.Connection;
import dev.belfry.testing.Api;
import dev.belfry.testing.Kubernetes;
import dev.belfry.testing.SilentProxy;
import dev.belfry.testing.TestService;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs select nodes by the verdict's label, so the controller must withdraw a pass whatever else has gone wrong. */
class VerdictLabelIT {
    /** None of these namespaces exists, so the API server refuses every ConfigMap. */
    private static final List<String> PUBLISH_TO = List.of("a", "b", "c", "d", "e");

    private static Kubernetes cluster;
    private static Connection connection;

    private Reconciler reconciler;

    @BeforeAll
    static void start(@TempDir Path directory) throws Exception {
        cluster = new Kubernetes(directory);
        cluster.start();
        cluster.kubectl("create", "--filename", Kubernetes.CHART.resolve("crds"))
                .ok();
        // kubectl wait fails at once on a CRD that has no conditions yet.
        SmallFleet.eventually(() -> cluster.kubectl("wait", "--for=condition=Established", "crds", "--all")
                .ok());
        cluster.kubectl("create", "serviceaccount", "default").ok();
        connection = new Connection(Cluster.fromKubeconfig(cluster.kubeconfig(), null), Duration.ofSeconds(30));
    }

    @AfterAll
    static void stop() {
        try (Connection unused = connection) {
            cluster.close();
        }
    }

    @BeforeEach
    void beginWithANodeThatPasses() {
        cluster.submit("""
                ---
                {apiVersion: v1, kind: Node, metadata: {name: node-a}}
                ---
                apiVersion: apps/v1
                kind: DaemonSet
                metadata: {name: belfry}
                spec:
                  selector: {matchLabels: &labels {app.kubernetes.io/name: belfry}}
                  template: {metadata: {labels: *labels}, spec: {containers: [{name: service, image: belfry}]}}
                ---
                apiVersion: v1
                kind: Pod
                metadata: {name: belfry-a, labels: {app.kubernetes.io/name: belfry, app.kubernetes.io/component: node}}
                spec: {nodeName: node-a, containers: [{name: service, image: belfry}]}
                """, "create").ok();
        startController();
        awaitValue("nt/node-a", "/metadata/name", "node-a");
        report("passed");
        awaitLabel("passed");
    }

    @AfterEach
    void removeEverything() {
        reconciler.close();
        cluster.kubectl("delete", "tp,nt,nodes,daemonsets,pods", "--all", "--force")
                .ok();
    }

    @Test
    void aPassIsWithdrawnThoughEveryConfigMapIsRefused() {
        cluster.submit("""
                apiVersion: belfry.dev/v1alpha1
                kind: TransportPolicy
                metadata: {name: p}
                spec: {nodeSelector: {pool: other}, settings: {mmioMode: db}}
                """, "create").ok();
        awaitValue("tp/p", "/status/phase", "NoNodes");
        setStatus("tp/p", "{'lastCompleted': {'settings': {'mmioMode': 'db'}, 'generation': 1, 'simulated': false}}");

        report("failed");

        awaitLabel("failed");
    }

    @Test
    void aPassIsWithdrawnWhenTheDaemonSetIsDeleted() {
        cluster.kubectl("delete", "daemonset/belfry").ok();
        cluster.kubectl("delete", "pod/belfry-a", "--force").ok();

        awaitLabel("unknown");
    }

    @Test
    void aControllerThatNeverSawTheDaemonSetWithdrawsAPassAndReleasesNoNode() {
        cluster.submit("""
                apiVersion: belfry.dev/v1alpha1
                kind: TransportPolicy
                metadata: {name: p}
                spec: {nodeSelector: {}, settings: {mmioMode: db}}
                """, "create").ok();
        awaitValue("nt/node-a", "/spec/policy", "p");
        reconciler.close();
        cluster.kubectl("delete", "daemonset/belfry", "pod/belfry-a", "--force").ok();

        startController();

        awaitLabel("unknown");
        awaitValue("nt/node-a", "/status/verdict/outcome", "unknown");
        awaitValue("nt/node-a", "/spec/policy", "p");
    }

    @Test
    void aPassIsWithdrawnThoughTenOtherNodesCannotBeLabelled() {
        List<String> others = IntStream.range(0, 10).mapToObj(i -> "bad-" + i).toList();
        String nodes = others.stream()
                .map("---\n{apiVersion: v1, kind: Node, metadata: {name: %s}}\n"::formatted)
                .collect(Collectors.joining());
        cluster.submit(nodes, "create").ok();
        awaitValue("nt/bad-9", "/metadata/name", "bad-9");
        // The digest becomes a label's value, and the API server refuses this one.
        String patch = """
                --patch={"status": {"observedGeneration": 1, "state": "Unmanaged", "settingsDigest": "no label",
                                    "capabilities": {"simulated": false, "ls64": false}}}""";
        cluster.kubectl("patch", "nt", others, "--subresource=status", "--type=merge", patch)
                .ok();

        report("failed");

        awaitLabel("failed");
    }

    @Test
    void aPodIsUnreadyOnlyWhileItCannotWithdrawItsPass(@TempDir Path directory) throws IOException {
        Path portDown = directory.resolve("down");
        SilentProxy network = new SilentProxy(cluster.port());
        int port = network.port();
        Path kubeconfig = Files.writeString(
                directory.resolve("kubeconfig"),
                Api.read(cluster.kubeconfig()).replace(":" + cluster.port(), ":" + port));
        try (network;
                TestService service = new TestService(TestService.withUcx())) {
            service.start(
                    "--belfry.fleet.node-name=node-a",
                    "--belfry.fleet.kubeconfig=" + kubeconfig,
                    "--fault=port-down-while=" + portDown);
            service.admin().put("config", "mmioMode: db").ok();
            awaitValue("node/node-a", "/metadata/labels/simulated.belfry.dev~1verdict", "passed");

            network.close();
            probe(service);
            assertThat(health(service, "readiness")).as("a healthy node").isEqualTo(200);

            Files.createFile(portDown);
            service.awaitPort("mlx5_0", "DOWN");
            probe(service);
            await().atMost(Duration.ofSeconds(30)).until(() -> health(service, "readiness") == 503);
            assertThat(health(service, "liveness")).isEqualTo(200);

            try (SilentProxy unused = new SilentProxy(port, cluster.port())) {
                probe(service);
                awaitValue("nt/node-a", "/status/verdict/outcome", "failed");
                await().atMost(Duration.ofSeconds(30)).until(() -> health(service, "readiness") == 200);
            }
            probe(service);
            assertThat(health(service, "readiness"))
                    .as("a failed node that has said so")
                    .isEqualTo(200);
        }
    }

    private static void probe(TestService service) {
        service.admin().post("runs?wait=true", "{\"kind\": \"doorbell\"}").ok();
    }

    private static int health(TestService service, String group) {
        return service.reader().get("/actuator/health/" + group).status();
    }

    private void startController() {
        var properties =
                new ControllerProperties("default", Duration.ofSeconds(15), List.of(), "belfry", PUBLISH_TO, "");
        reconciler = new Reconciler(connection, properties, new RolloutMetrics(new SimpleMeterRegistry()));
        reconciler.start();
    }

    private static void report(String outcome) {
        setStatus(
                "nt/node-a",
                "{'observedGeneration': 1, 'state': 'Unmanaged', 'capabilities': {'simulated': false, 'ls64': false},"
                        + " 'verdict': {'outcome': '" + outcome + "', 'cause': ''}}");
    }

    /** {@code status} is a merge patch, with ' for ". */
    private static void setStatus(String object, String status) {
        String patch = "--patch={\"status\": " + status.replace('\'', '"') + "}";
        cluster.kubectl("patch", object, "--subresource=status", "--type=merge", patch)
                .ok();
    }

    private static void awaitLabel(String outcome) {
        awaitValue("node/node-a", "/metadata/labels/belfry.dev~1verdict", outcome);
    }

    private static void awaitValue(String object, String pointer, String value) {
        await().atMost(Duration.ofSeconds(30))
                .pollInterval(Duration.ofMillis(400))
                .untilAsserted(() ->
                        assertThat(cluster.get(object).at(pointer).asString("")).isEqualTo(value));
    }
}
