package dev.belfry.fleet.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belfry.fleet.client.Cluster;
import dev.belfry.fleet.client.Connection;
import dev.belfry.fleet.client.FleetProperties;
import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.testing.Api;
import dev.belfry.testing.Kubernetes;
import dev.belfry.testing.Pod;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** What an upgrade keeps, and what an uninstall leaves, on an API server of its own. */
class UninstallIT {
    @Test
    void anUninstallLeavesThePoliciesAndNoTaintAndNoPass(@TempDir Path directory) throws Exception {
        try (Kubernetes cluster = new Kubernetes(directory.resolve("cluster"))) {
            cluster.start();
            cluster.submit("""
                    apiVersion: v1
                    kind: Node
                    metadata: {name: node-a, labels: {belfry.dev/verdict: passed, belfry.dev/ls64: "true"}}
                    spec: {taints: [{key: belfry.dev/verdict, value: failed, effect: NoSchedule}, {key: gpu, effect: NoSchedule}]}
                    status: {conditions: [{type: BelfryVerdictFailed, status: "True"}, {type: Ready, status: "True"}]}
                    """, "create").ok();
            cluster.helm("install", "belfry", Kubernetes.CHART, "--namespace", Pod.NAMESPACE, "--create-namespace")
                    .ok();
            cluster.kubectl("apply", "--filename", Tools.CHECKOUT.resolve("helm/examples/policy.yaml"))
                    .ok();
            cluster.submit("apiVersion: belfry.dev/v1alpha1\nkind: NodeTransport\nmetadata: {name: node-a}", "create")
                    .ok();
            report(cluster, "passed");
            JsonNode tokens = cluster.get("secret", "belfry-tokens", "--namespace", Pod.NAMESPACE)
                    .path("data");
            cluster.helm(
                            "upgrade",
                            "belfry",
                            Kubernetes.CHART,
                            "--namespace",
                            Pod.NAMESPACE,
                            "--reset-then-reuse-values")
                    .ok();
            assertThat(cluster.get("secret", "belfry-tokens", "--namespace", Pod.NAMESPACE)
                            .path("data"))
                    .hasSize(2)
                    .isEqualTo(tokens);

            var uninstall = CompletableFuture.supplyAsync(
                    () -> cluster.helm("uninstall", "belfry", "--namespace", Pod.NAMESPACE),
                    task -> new Thread(task).start());
            runJob(cluster, "job/belfry-clean-up", directory);
            uninstall.join().ok();

            assertThat(cluster.kubectl("describe", "node", "node-a").ok())
                    .contains("gpu:NoSchedule", "belfry.dev/ls64=true", "Ready")
                    .doesNotContain("belfry.dev/verdict", "BelfryVerdictFailed");
            assertThat(cluster.get(
                                    "daemonsets,deployments,jobs,secrets,roles,clusterroles,clusterrolebindings,validatingadmissionpolicies",
                                    "--all-namespaces",
                                    "--selector=app.kubernetes.io/name=belfry")
                            .path("items"))
                    .isEmpty();
            assertThat(cluster.kubectl("get", "nt").ok()).containsPattern("node-a +Applied +unknown +False");
            assertThat(cluster.get("tp").path("items")).hasSize(1);

            var admin = new FleetProperties(
                    "", cluster.kubeconfig().toString(), "", Duration.ofSeconds(30), Duration.ofSeconds(30));
            aLateReportIsNotOverwritten(cluster, admin);
            cluster.kubectl("delete", "crd", "nodetransports.belfry.dev").ok();
            assertThat(new CleanUp(admin).run())
                    .as("with the CRD deleted first")
                    .isTrue();
        }
    }

    private static void aLateReportIsNotOverwritten(Kubernetes cluster, FleetProperties admin) {
        try (Connection connection = Cluster.connect(admin)) {
            report(cluster, "passed");
            NodeTransport listed = connection.list(NodeTransport.class).get(0);
            report(cluster, "failed");

            assertThatThrownBy(() -> CleanUp.expire(connection, listed)).hasMessageContaining("has been modified");
            assertThat(cluster.kubectl("get", "nt").ok()).containsPattern("node-a +Applied +failed");
        }
    }

    private static void report(Kubernetes cluster, String outcome) {
        cluster.kubectl("patch", "nt", "node-a", "--subresource=status", "--type=merge", """
                --patch={"status": {"state": "Applied", "verdict": {"outcome": "%s", "cause": "It was tried."}}}""".formatted(outcome))
                .ok();
    }

    /** Does what the Job controller and a kubelet would. */
    private static void runJob(Kubernetes cluster, String job, Path directory) throws IOException {
        SmallFleet.eventually(
                () -> cluster.kubectl("get", job, "--namespace", Pod.NAMESPACE).ok());
        try (Pod pod = new Pod(cluster, job, "clean-up", "node-a", directory)) {
            assertThat(pod.start("clean-up").exitStatus("clean-up"))
                    .as(Api.read(pod.log("clean-up")))
                    .isZero();
        }
        cluster.kubectl("patch", job, "--namespace", Pod.NAMESPACE, "--subresource=status", "--type=merge", """
                --patch={"status": {"startTime": "2026-01-01T00:00:00Z", "completionTime": "2026-01-01T00:00:00Z", "succeeded": 1,
                  "conditions": [{"type": "SuccessCriteriaMet", "status": "True"}, {"type": "Complete", "status": "True"}]}}""")
                .ok();
    }
}
