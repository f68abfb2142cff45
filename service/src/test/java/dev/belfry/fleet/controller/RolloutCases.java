package dev.belfry.fleet.controller;

import static dev.belfry.fleet.controller.SmallFleet.CONTROLLER;
import static dev.belfry.fleet.controller.SmallFleet.PODS;
import static dev.belfry.fleet.controller.SmallFleet.SERVICE;
import static dev.belfry.fleet.controller.SmallFleet.api;
import static dev.belfry.fleet.controller.SmallFleet.assignments;
import static dev.belfry.fleet.controller.SmallFleet.awaitPhase;
import static dev.belfry.fleet.controller.SmallFleet.awaitState;
import static dev.belfry.fleet.controller.SmallFleet.awaitVerdict;
import static dev.belfry.fleet.controller.SmallFleet.cluster;
import static dev.belfry.fleet.controller.SmallFleet.directory;
import static dev.belfry.fleet.controller.SmallFleet.edit;
import static dev.belfry.fleet.controller.SmallFleet.eventually;
import static dev.belfry.fleet.controller.SmallFleet.fleetStatus;
import static dev.belfry.fleet.controller.SmallFleet.label;
import static dev.belfry.fleet.controller.SmallFleet.leader;
import static dev.belfry.fleet.controller.SmallFleet.names;
import static dev.belfry.fleet.controller.SmallFleet.patchAs;
import static dev.belfry.fleet.controller.SmallFleet.policy;
import static dev.belfry.fleet.controller.SmallFleet.probe;
import static dev.belfry.fleet.controller.SmallFleet.published;
import static dev.belfry.fleet.controller.SmallFleet.replaceAgent;
import static dev.belfry.fleet.controller.SmallFleet.revision;
import static dev.belfry.fleet.controller.SmallFleet.startAgent;
import static dev.belfry.fleet.controller.SmallFleet.startController;
import static dev.belfry.fleet.controller.SmallFleet.token;
import static dev.belfry.fleet.controller.SmallFleet.upgrade;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.testing.Api;
import dev.belfry.testing.Command;
import dev.belfry.testing.Dashboard;
import dev.belfry.testing.Docs;
import dev.belfry.testing.Pod;
import dev.belfry.testing.Prometheus;
import dev.belfry.testing.Scrape;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Rollouts that stop, revert and outlive their controller.  */
abstract class RolloutCases {
    @Test
    void simulatedNodesGetTheirOwnLabelsAndLoseARealOne() {
        label("node-a", "belfry.dev/ls64=true");
        eventually(() -> assertThat(names(
                        "nodes", "--selector=simulated.belfry.dev/blueflame=true,simulated.belfry.dev/ls64=false"))
                .containsExactly("node-a", "node-b", "node-c"));
        eventually(
                () -> assertThat(names("nodes", "--selector=belfry.dev/ls64")).isEmpty());
        assertThat(names("nodetransports")).containsExactly("node-a", "node-b", "node-c", "node-d");
    }

    @Test
    void eachAccountCanDoOnlyItsOwnJob() {
        String node = token("node-a");
        String controller = token("first");
        String forged = "{\"status\": {\"state\": \"Applied\"}}";

        assertThat(patchAs(node, "/apis/belfry.dev/v1alpha1/nodetransports/node-c/status", forged))
                .contains("only on itself");
        assertThat(cluster.kubectl("--token", node, "get", "nodes").err()).contains("forbidden");
        assertThat(cluster.kubectl("--token", node, "auth", "can-i", "patch", "nodetransports")
                        .out())
                .startsWith("no");
        assertThat(patchAs(controller, "/api/v1/nodes/node-a", "{\"spec\": {\"unschedulable\": true}}"))
                .contains("own labels");
        assertThat(patchAs(controller, "/api/v1/nodes/node-a", "{\"metadata\": {\"labels\": {\"rdma\": null}}}"))
                .contains("own labels");
        upgrade("taintFailedNodes.enabled=false");
        try {
            String taint = "{\"spec\": {\"taints\": [{\"key\": \"belfry.dev/verdict\", \"effect\": \"NoSchedule\"}]}}";
            eventually(() -> assertThat(patchAs(controller, "/api/v1/nodes/node-a?dryRun=All", taint))
                    .contains("own labels"));
            assertThat(patchAs(controller, "/api/v1/nodes/node-a/status", "{}")).contains("cannot patch resource");
        } finally {
            upgrade("taintFailedNodes.enabled=true");
        }
        assertThat(cluster.kubectl("--token", controller, "get", "secrets", "--namespace", Pod.NAMESPACE)
                        .err())
                .contains("forbidden");
        assertThat(PODS.get("node-a")
                        .port(SERVICE, "metrics")
                        .withToken(api("node-a").token())
                        .get("config")
                        .status())
                .isEqualTo(404);
    }

    /** The API server's own certificate will do, since it names 127.0.0.1. */
    @Test
    void commandsWorkInAPodThatServesTls() throws IOException {
        cluster.kubectl(
                        "create",
                        "secret",
                        "tls",
                        "tls",
                        "--namespace",
                        Pod.NAMESPACE,
                        "--cert",
                        cluster.certificate(),
                        "--key",
                        cluster.certificate().resolveSibling("apiserver.key"))
                .ok();
        upgrade("api.tlsSecret=tls");
        try (Pod pod = new Pod(cluster, "daemonset/belfry", "secure", "login", directory)) {
            pod.start(SERVICE, line -> line.add("--port=0")).ready(SERVICE);
            assertThat(Api.read(pod.volume("state").resolve("url"))).startsWith("https://");
            assertThat(pod.exec(SERVICE, "belfry", "status", "--json")
                            .json()
                            .path("revision")
                            .asInt())
                    .isZero();
        } finally {
            upgrade("api.tlsSecret=");
        }
    }

    @Test
    void mistakesInAPolicyAreRefusedOrReportedAndTouchNoNode() {
        assertThat(policy("all", "nodeSelector: {}, settings: {mmioMode: fast}").err())
                .contains("bf_post_mt");
        assertThat(policy("all", "nodeSelector: {}, settings: {}, maxUnavailable: 0")
                        .err())
                .contains("from 1 to");
        assertThat(policy("all", "settings: {mmioMode: db}").err()).contains("nodeSelector: Required");
        assertThat(policy(
                                "all",
                                "settings: {ucx: {UCX_IB_SL: 010}}, canaryNodes: 0, maxFailures: x, matchExpressions: [{key: a, operator: In}]")
                        .err())
                .contains("ucx.UCX_IB_SL", "must be of type string");
        assertThat(policy(
                                "all",
                                "settings: {}, canaryNodes: 0, maxFailures: x, matchExpressions: [{key: a, operator: In}]")
                        .err())
                .contains("spec.canaryNodes", "spec.maxFailures", "In and NotIn need values");
        cluster.kubectl("apply", "--dry-run=server", "--filename", Tools.CHECKOUT.resolve("helm/examples/policy.yaml"))
                .ok();

        policy("all", "nodeSelector: {}, settings: {mmioMod: db}").ok();
        assertThat(awaitPhase("all", "Invalid").path("message").asString()).contains("Did you mean mmioMode?");
        cluster.kubectl("delete", "tp", "all").ok();
        cluster.submit("""
                {apiVersion: belfry.dev/v1alpha1, kind: TransportPolicy, metadata: {name: all},
                 spec: {nodeSelector: {}, paused: true, settings: {ucx: {UCX_TLS: rc,sm}}}}""", "create").ok();
        assertThat(awaitPhase("all", "Invalid").path("message").asString()).contains("\"sm\" has no value");
        cluster.kubectl("delete", "tp", "all").ok();
        assertThat(assignments()).isEmpty();
    }

    @Test
    void theRolloutStopsAtTheNodeThatLosesDoorbellsAndCanBeRevertedAndDeleted() throws IOException {
        replaceAgent("node-b", "--fault=lost-doorbell");
        probe("node-b");
        awaitVerdict("node-b", "failed");
        policy("all", "nodeSelector: {}, settings: {mmioMode: bf_post_mt}, soakSeconds: 0")
                .ok();
        awaitPhase("all", "Stopped");

        assertThat(published("node-a")).contains("UCX_IB_MMIO_MODE=bf_post_mt");
        assertThat(published("node-b") + published("node-c")).doesNotContain("MMIO_MODE");

        assertThat(assignments()).containsExactly("node-a", "node-b");
        assertThat(cluster.get("nt", "node-a").at("/status/witness/reached").asString())
                .isEqualTo("node-c");
        assertThat(cluster.get("nt", "node-a")
                        .at("/status/resolved/dc_mlx5/mmioMode/0")
                        .asString())
                .isEqualTo("bf_post_mt");
        assertThat(cluster.kubectl("get", "tp").ok())
                .containsPattern("all +Stopped +4 +1 +1 .*node-b failed \\(doorbell_lost\\)");
        assertThat(cluster.kubectl("get", "nt").ok()).containsPattern("node-b +all +2 +Failed +doorbell_lost");
        eventually(() -> assertThat(cluster.kubectl("describe", "tp", "all").ok())
                .containsPattern("Warning +NodeFailed .*node-b"));
        assertThat(leader().port(CONTROLLER, "metrics")
                        .get("/actuator/prometheus")
                        .body())
                .contains("belfry_rollout_failure{failed_node=\"node-b\",policy=\"all\",reason=\"doorbell_lost\"} 1");

        Command.Result shown = fleetStatus();
        assertThat(shown.status()).as(shown.err()).isEqualTo(1);
        assertThat(shown.out())
                .containsPattern("all +Stopped +2 +1/4")
                .containsPattern("node-b .*Failed .*doorbell_lost .*simulated");
        assertThat(shown.out()).startsWith("POLICY");
        PODS.get("node-b").ready(SERVICE);
        theDashboardAndTheManualMatchWhatTheControllerExports();

        edit("all", "{'revertOnFailure': true}");
        assertThat(awaitPhase("all", "Reverted").path("message").asString()).contains("node-b");
        assertThat(published("node-a")).doesNotContain("MMIO_MODE");

        cluster.kubectl("delete", "tp", "all").ok();
        awaitState("node-a", "Unmanaged");
        api("node-a").patch("config", "mmioMode: db").ok();
    }

    private static void theDashboardAndTheManualMatchWhatTheControllerExports() throws IOException {
        Api controller = leader().port(CONTROLLER, "metrics");
        assertThat(Scrape.of(controller).metrics().stream().filter(name -> name.startsWith("belfry_")))
                .containsExactlyInAnyOrderElementsOf(Docs.firstColumn("how-to/rollouts.md").stream()
                        .filter(name -> name.matches("belfry_(rollout|controller)_.*"))
                        .toList());

        List<Dashboard.Query> queries = Dashboard.all().stream()
                .flatMap(dashboard -> dashboard.queries("node-a").stream())
                .filter(query -> query.row().equals("Rollouts"))
                .toList();
        try (Prometheus prometheus =
                Prometheus.start(Files.createDirectory(directory.resolve("prometheus")), controller.url())) {
            eventually(() -> assertThat(queries).hasSize(3).allMatch(query -> query.answers(prometheus)));
        }
    }

    @Test
    void aSuccessorNeitherRepeatsNorSkipsANode() throws IOException {
        Pod first = leader();
        startController("second");
        label("node-a", "pool=good");
        label("node-c", "pool=good");
        PODS.get("second").ready(CONTROLLER);
        int revision = revision("node-a");
        // With its agent away, node-a keeps the first wave open for as long as the test needs.
        PODS.get("node-a").stop("agent");
        policy("good", "nodeSelector: {pool: good}, settings: {mmioMode: db}, soakSeconds: 1")
                .ok();
        awaitState("node-a", "Applying");
        PODS.get("node-a").ready(SERVICE);

        first.kill(CONTROLLER);
        startAgent("node-a");
        assertThat(awaitPhase("good", "Complete").path("wave").asInt()).isEqualTo(2);

        assertThat(assignments()).containsExactly("node-a", "node-c");
        assertThat(revision("node-a")).isEqualTo(revision + 1);
        assertThat(published("node-c")).contains("UCX_IB_MMIO_MODE=db\n");
        assertThat(cluster.get("nt", "node-c").at("/status/witness/reached").asString())
                .isEqualTo("node-a");
    }
}
