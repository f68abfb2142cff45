package dev.belfry.fleet.controller;

import static dev.belfry.fleet.resources.NodeState.APPLIED;
import static dev.belfry.fleet.resources.NodeState.APPLYING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.fleet.resources.PolicyStatus.Phase;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Nodes that cannot take settings now, and nodes that cannot be heard. */
class DeferralTest {
    private final ModelCluster fleet = new ModelCluster(3);

    private void daemonSet(String template, String... podsOn) {
        fleet.workload = new Workload(Map.of(), new KubernetesSerialization().unmarshal(template, PodSpec.class));
        fleet.podless.addAll(fleet.hosts.keySet());
        List.of(podsOn).forEach(fleet.podless::remove);
        fleet.settle();
    }

    private String deferral(String node) {
        return fleet.transports.get(node).annotation(NodeTransport.DEFERRED);
    }

    @Test
    void aNodeThatIsNotReadyIsPutOffAndCaughtUpLater() {
        fleet.setReady("n0", false);
        fleet.edit("");
        fleet.answer(APPLIED, "n1", "n2");
        assertThat(fleet.phase()).isEqualTo(Phase.COMPLETE);
        assertThat(fleet.status("p").message())
                .isEqualTo("2 of 3 nodes have these settings. n0 is put off (NotReady): The node is not ready.");
        assertThat(deferral("n0")).isEqualTo("NotReady");

        fleet.setReady("n0", true);
        assertThat(fleet.underway()).containsExactly("n0");
        assertThat(deferral("n0")).isEmpty();
    }

    @Test
    void aNodeThatDiedJustBeforeItsWaveIsTakenOutOfIt() {
        fleet.edit("");
        fleet.setReady("n0", false);
        assertThat(fleet.underway()).containsExactly("n1");
        assertThat(fleet.transports.get("n0").spec()).isNull();
    }

    @Test
    void aNodeThatDiesOnceItHasBegunStillStopsTheRollout() {
        fleet.edit("");
        fleet.answer(APPLYING, "n0");
        fleet.setReady("n0", false);
        fleet.elapse(330);
        assertThat(fleet.phase()).isEqualTo(Phase.STOPPED);
        assertThat(fleet.assigned).containsExactly("n0");
    }

    @Test
    void aNodeWithNoPodCanStillStartJobsSoTheRolloutEndsDegraded() {
        daemonSet("containers: []", "n1", "n2");
        fleet.edit("");
        fleet.answer(APPLIED, "n1", "n2");
        assertThat(fleet.phase()).isEqualTo(Phase.DEGRADED);
        assertThat(deferral("n0")).isEqualTo("NoPod");
    }

    @Test
    void theScopeFollowsTheDaemonSetsSelectorAndAffinity() {
        fleet.label("n0", Map.of("rdma", "yes", "zone", "a"));
        fleet.label("n1", Map.of("rdma", "yes", "zone", "b"));
        fleet.label("n2", Map.of("zone", "a"));
        fleet.label("n3", Map.of("rdma", "yes"));
        daemonSet("""
                nodeSelector: {rdma: "yes"}
                affinity:
                  nodeAffinity:
                    requiredDuringSchedulingIgnoredDuringExecution:
                      nodeSelectorTerms:
                        - {}
                        - matchExpressions: [{key: zone, operator: In, values: [a]}]
                        - matchFields: [{key: metadata.name, operator: In, values: [n3]}]
                """, "n0", "n1", "n2", "n3");
        fleet.edit("'maxUnavailable': 9, 'canaryNodes': 9");
        assertThat(fleet.underway()).containsExactly("n0", "n3");
    }

    @Test
    void timeOnAViewThatIsNotKnownToBeFreshNeverTimesANodeOut() {
        fleet.edit("'revertOnFailure': true");
        fleet.heard = false;
        fleet.elapse(3600);
        assertThat(fleet.phase()).isEqualTo(Phase.PROGRESSING);
    }

    @Test
    void theStoredStateOfASilentNodeStopsSayingApplied() {
        fleet.edit("'maxUnavailable': 3");
        fleet.answer(APPLIED, "n0", "n1", "n2");
        fleet.edit("'settings': {'mmioMode': 'auto'}");
        fleet.elapse(2);
        assertThat(fleet.transports.get("n0").report().state())
                .as("a node that may yet answer in time costs no write")
                .isEqualTo(APPLIED);
        fleet.elapse(1);
        NodeTransport node = fleet.transports.get("n0");
        assertThat(node.report().state()).isEqualTo(APPLYING);
        assertThat(node.report().conditions().get(0).status()).isEqualTo("False");
        assertThat(node.answered()).isFalse();
    }

    @Test
    void aNodeThatWouldDropTheUcxMapIsNotGivenItUntilItStatesTheFeature() {
        fleet.edit("'settings': {'ucx': {'UCX_IB_SL': '3'}}");
        assertThat(fleet.assigned).isEmpty();
        assertThat(fleet.status("p").message()).contains("FeatureMissing", "need the feature ucx");

        fleet.amend("n1", "'features': ['ucx']");
        assertThat(fleet.transports.get("n1").spec().requires()).containsExactly("ucx");
    }

    @Test
    void aNodeThatCallsOtherSettingsAppliedHasFailed() {
        fleet.edit("");
        fleet.report("n0", APPLIED, null);
        fleet.amend("n0", "'settingsDigest': 'other'");
        assertThat(fleet.status("p").message()).startsWith("n0 failed (unsupported_feature)");
    }
}
