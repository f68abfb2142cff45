package dev.belfry.fleet.controller;

import static dev.belfry.fleet.controller.SmallFleet.PODS;
import static dev.belfry.fleet.controller.SmallFleet.SERVICE;
import static dev.belfry.fleet.controller.SmallFleet.api;
import static dev.belfry.fleet.controller.SmallFleet.assignments;
import static dev.belfry.fleet.controller.SmallFleet.awaitPhase;
import static dev.belfry.fleet.controller.SmallFleet.awaitState;
import static dev.belfry.fleet.controller.SmallFleet.cluster;
import static dev.belfry.fleet.controller.SmallFleet.controllersNetwork;
import static dev.belfry.fleet.controller.SmallFleet.directory;
import static dev.belfry.fleet.controller.SmallFleet.eventually;
import static dev.belfry.fleet.controller.SmallFleet.fleetStatus;
import static dev.belfry.fleet.controller.SmallFleet.label;
import static dev.belfry.fleet.controller.SmallFleet.nodesNetwork;
import static dev.belfry.fleet.controller.SmallFleet.policy;
import static dev.belfry.fleet.controller.SmallFleet.published;
import static dev.belfry.fleet.controller.SmallFleet.replaceAgent;
import static dev.belfry.fleet.controller.SmallFleet.revision;
import static dev.belfry.fleet.controller.SmallFleet.setStatus;
import static dev.belfry.fleet.controller.SmallFleet.startService;
import static dev.belfry.fleet.controller.SmallFleet.upgrade;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belfry.fleet.client.Cluster;
import dev.belfry.fleet.client.Connection;
import dev.belfry.fleet.client.FleetProperties;
import dev.belfry.fleet.resources.TransportPolicy;
import dev.belfry.testing.Pod;
import dev.belfry.testing.SilentProxy;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Nodes, networks and API servers that go away. */
abstract class OutageCases {
    /** An upgrade of the CRDs, or a restart of the API server, ends watches so. Only then does an informer list again. */
    @Test
    void aWatchFromAVersionThatTheServerHasForgottenEndsAsGone() {
        var properties = new FleetProperties(
                "", cluster.kubeconfig().toString(), "", Duration.ofSeconds(30), Duration.ofSeconds(1));
        CompletableFuture<WatcherException> ended = new CompletableFuture<>();
        try (Connection connection = Cluster.connect(properties)) {
            connection
                    .client()
                    .resources(TransportPolicy.class)
                    .withResourceVersion("1")
                    .watch(new Watcher<>() {
                        @Override
                        public void eventReceived(Action action, TransportPolicy policy) {}

                        @Override
                        public void onClose(WatcherException cause) {
                            ended.complete(cause);
                        }
                    });

            assertThat(ended).succeedsWithin(Duration.ofSeconds(30)).matches(WatcherException::isHttpGone);
        }
    }

    @Test
    void aSilentNodeTimesOutAndTwoPoliciesConflict() throws IOException {
        eventually(() -> assertThat(cluster.kubectl("get", "nt").ok()).containsPattern("node-d .*NoPod"));
        // A pod in which nothing runs.
        new Pod(cluster, "daemonset/belfry", "node-d", "node-d", directory).close();
        eventually(() -> assertThat(cluster.kubectl("get", "nt").ok()).doesNotContain("NoPod"));
        policy("good", "nodeSelector: {name: node-c}, settings: {mmioMode: db}, soakSeconds: 0")
                .ok();
        awaitPhase("good", "Complete");
        int revision = revision("node-c");
        label("node-c", "rack=2");
        label("node-d", "rack=2");
        policy("rack", "nodeSelector: {rack: '2'}, settings: {mmioMode: auto}, timeoutSeconds: 1")
                .ok();

        assertThat(awaitPhase("rack", "Stopped").path("message").asString())
                .contains("node-d", "did not answer within 1 s");
        assertThat(awaitPhase("good", "Complete").at("/conditions/3/message").asString())
                .contains("(good, rack) select node-c");
        assertThat(cluster.kubectl("get", "nt").ok())
                .containsPattern("node-c .* good, rack")
                .containsPattern("node-d .*TimedOut");
        assertThat(revision("node-c")).isEqualTo(revision);
        cluster.kubectl("delete", "tp", "rack").ok();
        eventually(() -> assertThat(cluster.kubectl("get", "nt").ok()).containsPattern("node-d +Unmanaged +False"));
        cluster.kubectl("delete", "pod", "node-d", "--namespace", Pod.NAMESPACE, "--force")
                .ok();
    }

    @Test
    void aWitnessThatIsCutOffIsReplaced() throws IOException {
        replaceAgent("node-b", "--fault=unreachable");
        label("node-a", "pool=cut");
        label("node-b", "pool=cut");
        label("node-c", "pool=cut");
        policy("cut", "nodeSelector: {pool: cut}, settings: {mmioMode: db}, soakSeconds: 0")
                .ok();

        awaitState("node-a", "Applied");
        assertThat(cluster.get("nt", "node-a").at("/status/witness"))
                .hasToString("{\"reached\":\"node-c\",\"unreached\":[\"node-b\"]}");
    }

    @Test
    void aRolloutOutlastsANetworkThatDropsEveryPacketForLongerThanItsTimeout() throws Exception {
        label("node-a", "pool=good");
        label("node-c", "pool=good");
        nodesNetwork.stopForwarding();
        policy("good", """
                nodeSelector: {pool: good}, settings: {mmioMode: db}, maxUnavailable: 2, canaryNodes: 2, witness: false,
                soakSeconds: 0, timeoutSeconds: 20, revertOnFailure: true""").ok();
        eventually(() -> assertThat(assignments()).contains("node-a", "node-c"));
        controllersNetwork.stopForwarding();
        meanwhileAWatchNoticesItsDeadConnectionAndCatchesUp();
        nodesNetwork.resume();
        controllersNetwork.resume();

        assertThat(awaitPhase("good", "Complete").path("failures")).isEmpty();
        assertThat(cluster.kubectl("describe", "tp", "good").ok()).doesNotContain("NodeFailed");
        assertThat(published("node-c")).contains("UCX_IB_MMIO_MODE=db\n");
    }

    /** It takes over 20 s: 10 s for a request to give up, and as long again for the watch. */
    private static void meanwhileAWatchNoticesItsDeadConnectionAndCatchesUp() throws IOException {
        try (SilentProxy proxy = new SilentProxy(cluster.port())) {
            Path kubeconfig = Files.writeString(
                    directory.resolve("proxied.conf"),
                    Files.readString(cluster.kubeconfig()).replace(":" + cluster.port(), ":" + proxy.port()));
            var properties =
                    new FleetProperties("", kubeconfig.toString(), "", Duration.ofSeconds(4), Duration.ofSeconds(1));
            try (Connection connection = Cluster.connect(properties);
                    var hosts = connection.watch(ClusterNode.class, () -> {})) {
                eventually(() -> assertThat(hosts.watching()).isTrue());
                proxy.stopForwarding();
                label("node-d", "missed=yes");
                cluster.kubectl("delete", "node", "login").ok();
                eventually(() -> assertThat(hosts.watching()).isFalse());
                assertThatThrownBy(() -> connection.client().nodes().list())
                        .satisfies(
                                failure -> assertThat(Cluster.cause(failure)).isEqualTo("it did not answer in time"));
                assertThat(hosts.get("node-d").labels()).doesNotContainKey("missed");

                proxy.resume();
                eventually(() -> assertThat(hosts.all())
                        .noneMatch(host -> host.name().equals("login"))
                        .anyMatch(host -> host.labels().containsKey("missed")));
            }
        }
    }

    @Test
    void withTheApiServerAwayARestartedNodeKeepsItsSettingsAndItsHold() throws IOException {
        policy("good", "nodeSelector: {name: node-c}, settings: {mmioMode: db}, soakSeconds: 0")
                .ok();
        awaitPhase("good", "Complete");
        cluster.killApiServer();
        Pod pod = PODS.get("node-c");
        pod.kill(SERVICE);
        startService("node-c");
        pod.ready(SERVICE);

        assertThat(published("node-c")).contains("UCX_IB_MMIO_MODE=db\n");
        assertThat(api("node-c")
                        .patch("config", "mmioMode: auto")
                        .refused(409, "held_by_policy")
                        .path("message")
                        .asString())
                .contains("\"good\"");
        assertThat(fleetStatus().status()).isEqualTo(3);
        pod.exec(SERVICE, "belfry", "rollback", "0", "--force").ok();

        cluster.startApiServer();
        assertThat(awaitPhase("good", "Stopped").path("message").asString())
                .contains("node-c failed (policy_overridden)");
        assertThat(published("node-c")).doesNotContain("MMIO_MODE");
    }

    @Test
    void aWrongResourceNameIsPlainInTheNotesAndInFleetStatus() {
        setStatus("node-d", "{'allocatable': {'rdma/rdma_shared_device_a': '63'}}");
        try {
            assertThat(upgrade("simulate=false"))
                    .contains("WARNING: no node offers rdma/hca_shared_devices_a", "offer: rdma/rdma_shared_device_a.");
            eventually(() -> assertThat(cluster.kubectl("get", "nt").ok()).containsPattern("node-d .*NoRdmaResource"));
            assertThat(fleetStatus().out())
                    .contains(
                            "node-d: Belfry's pod asks for rdma/hca_shared_devices_a, but the node offers rdma/rdma_shared_device_a.");
            assertThat(upgrade("agent.rdmaResources={rdma/rdma_shared_device_a}"))
                    .doesNotContain("WARNING");
        } finally {
            upgrade("simulate=true");
        }
    }
}
