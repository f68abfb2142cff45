package dev.belfry.fleet.controller;

import static dev.belfry.fleet.controller.SmallFleet.assignments;
import static dev.belfry.fleet.controller.SmallFleet.awaitPhase;
import static dev.belfry.fleet.controller.SmallFleet.awaitState;
import static dev.belfry.fleet.controller.SmallFleet.cluster;
import static dev.belfry.fleet.controller.SmallFleet.edit;
import static dev.belfry.fleet.controller.SmallFleet.eventually;
import static dev.belfry.fleet.controller.SmallFleet.label;
import static dev.belfry.fleet.controller.SmallFleet.names;
import static dev.belfry.fleet.controller.SmallFleet.policy;
import static dev.belfry.fleet.controller.SmallFleet.published;
import static dev.belfry.fleet.controller.SmallFleet.replaceAgent;
import static dev.belfry.fleet.controller.SmallFleet.setReady;
import static dev.belfry.fleet.controller.SmallFleet.takePortDown;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What stops a rollout, and where a revert goes. */
abstract class StopCases {
    @Test
    void aFailedCanaryStopsARolloutThatHasRoomForMore() throws IOException {
        replaceAgent("node-a", "--fault=lost-doorbell");
        policy("all", "nodeSelector: {}, settings: {mmioMode: db}, maxUnavailable: 2, witness: false")
                .ok();

        assertThat(awaitPhase("all", "Stopped").path("message").asString()).startsWith("node-a failed (doorbell_lost)");
        assertThat(assignments()).containsExactly("node-a");
    }

    @Test
    void aNodeThatIsDeletedInItsSoakFailsAndStaysOnRecord() {
        policy("all", "nodeSelector: {}, settings: {mmioMode: db}, soakSeconds: 3600, witness: false")
                .ok();
        awaitState("node-a", "Soaking");
        assertThat(cluster.get("nt", "node-a").at("/metadata/ownerReferences"))
                .as("owners, with which Kubernetes would delete it")
                .isEmpty();
        cluster.kubectl("delete", "node", "node-a").ok();
        awaitPhase("all", "Stopped");
        edit("all", "{'soakSeconds': 0}");

        assertThat(awaitPhase("all", "Stopped").path("message").asString()).startsWith("node-a failed (node_lost)");
        assertThat(assignments()).containsExactly("node-a");
    }

    @Test
    void aNodeThatStopsBeingReadyAfterItsSoakFailsThoughItComesBack() {
        pauseAfterTheCanary("");
        setReady("node-a", false);
        awaitPhase("all", "Stopped");
        // The controller stores the phase first, then the node's setback, and then its deferral.
        awaitDeferral("node-a", "NotReady");
        setReady("node-a", true);
        eventually(() -> assertThat(cluster.kubectl("get", "nt", "node-a").ok()).doesNotContain("NotReady"));
        edit("all", "{'paused': false}");

        assertThat(awaitPhase("all", "Stopped").path("message").asString()).startsWith("node-a failed (node_lost)");
        assertThat(assignments()).containsExactly("node-a");
    }

    @Test
    void aVerdictThatFailsAfterTheSoakStopsTheRolloutAndTheRevertIsForcedPastTheDeadPort() throws IOException {
        pauseAfterTheCanary(", revertOnFailure: true");
        takePortDown("node-a");
        awaitPhase("all", "Reverting");
        edit("all", "{'paused': false}");

        assertThat(awaitPhase("all", "Reverted").path("message").asString())
                .startsWith("node-a failed (verdict_failed)");
        assertThat(published("node-a")).doesNotContain("MMIO_MODE");
        assertThat(assignments()).containsExactly("node-a", "node-a");
    }

    @Test
    void aDriverReloadFailsNoRollout() throws IOException {
        pauseAfterTheCanary("");
        label("node-a", "network.nvidia.com/operator.mofed.wait=true");
        // Nodes and NodeTransports reach the controller by separate watches, so each step waits for its answer.
        awaitDeferral("node-a", "DriverReloading");
        takePortDown("node-a");
        eventually(() -> assertThat(names("nodes", "--selector=simulated.belfry.dev/verdict=failed"))
                .contains("node-a"));
        label("node-a", "network.nvidia.com/operator.mofed.wait=false");
        edit("all", "{'paused': false, 'maxUnavailable': 2}");

        assertThat(awaitPhase("all", "Complete").path("failures")).isEmpty();
    }

    @Test
    void settingsThatReplaceUnfinishedOnesAndFailGoBackToTheLastThatCompleted() {
        String policy = "nodeSelector: {name: node-a}, revertOnFailure: true, ";
        policy("one", policy + "soakSeconds: 0, settings: {mmioMode: db}").ok();
        awaitPhase("one", "Complete");
        policy("one", policy + "soakSeconds: 3600, settings: {mmioMode: bf_post_mt}")
                .ok();
        awaitState("node-a", "Soaking");
        policy("one", policy + "soakSeconds: 0, settings: {bfCopyMode: st64b}").ok();

        awaitPhase("one", "Reverted");
        assertThat(published("node-a")).contains("UCX_IB_MMIO_MODE=db\n");
    }

    private static void awaitDeferral(String node, String reason) {
        eventually(() -> assertThat(cluster.get("nt", node)
                        .at("/metadata/annotations/belfry.dev~1deferred")
                        .asString(""))
                .isEqualTo(reason));
    }

    /** Leaves node-a done and the policy paused. The other nodes are not ready until then, so that no second wave begins. */
    private static void pauseAfterTheCanary(String fields) {
        List.of("node-b", "node-c", "node-d").forEach(node -> setReady(node, false));
        policy("all", "nodeSelector: {}, settings: {mmioMode: db}, soakSeconds: 0, witness: false" + fields)
                .ok();
        awaitState("node-a", "Applied");
        edit("all", "{'paused': true}");
        awaitPhase("all", "Complete");
        List.of("node-b", "node-c").forEach(node -> setReady(node, true));
        awaitPhase("all", "Paused");
    }
}
