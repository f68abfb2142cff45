package dev.belfry.fleet.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belfry.fleet.client.Cluster;
import dev.belfry.fleet.client.Connection;
import dev.belfry.testing.Kubernetes;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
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
        cluster.kubectl("wait", "--for=condition=Established", "crds", "--all").ok();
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
        var properties =
                new ControllerProperties("default", Duration.ofSeconds(15), List.of(), "belfry", PUBLISH_TO, "");
        reconciler = new Reconciler(connection, properties, new RolloutMetrics(new SimpleMeterRegistry()));
        reconciler.start();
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
