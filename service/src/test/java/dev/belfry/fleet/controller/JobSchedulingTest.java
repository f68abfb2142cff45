package dev.belfry.fleet.controller;

import static dev.belfry.fleet.resources.NodeState.APPLIED;
import static dev.belfry.fleet.resources.NodeState.FAILED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.fleet.resources.NodeCapabilities;
import dev.belfry.fleet.resources.PolicyStatus.Phase;
import io.fabric8.kubernetes.api.model.Taint;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** What the controller does for jobs: taints, ConfigMaps and the digest's label. */
class JobSchedulingTest {
    private static final NodeCapabilities REAL = new NodeCapabilities(false, false, true);

    private final ModelCluster fleet = new ModelCluster(4);

    private List<String> tainted() {
        return fleet.hosts.values().stream()
                .filter(host ->
                        host.taints().stream().anyMatch(taint -> taint.getKey().equals("belfry.dev/verdict")))
                .map(ClusterNode::name)
                .toList();
    }

    private Optional<String> reason(String node) {
        return fleet.hosts.get(node).condition(NodeTaints.CONDITION).map(ClusterNode.Condition::reason);
    }

    @Test
    void byDefaultAFailedVerdictTouchesNoNode() {
        fleet.verdict("failed", "n0");
        assertThat(tainted()).isEmpty();
        assertThat(reason("n0")).isEmpty();
    }

    @Test
    void taintsStopAtTheCapAndClearThemselves() {
        Taint others = new Taint("NoSchedule", "gpu", null, "yes");
        fleet.hosts.get("n3").setSpec(new ClusterNode.Spec(List.of(others)));
        fleet.configure("50%");
        fleet.verdict("inconclusive", "n0");
        fleet.verdict("failed", "n3", "n2", "n1");
        assertThat(tainted()).containsExactly("n2", "n3");
        assertThat(reason("n1")).contains("TaintCapReached");

        fleet.verdict("passed", "n3");
        assertThat(tainted()).containsExactly("n1", "n2");
        assertThat(fleet.hosts.get("n3").taints()).containsExactly(others);
        assertThat(reason("n3")).isEmpty();

        fleet.configure("");
        fleet.settle();
        assertThat(tainted()).isEmpty();
    }

    @Test
    void theConfigMapHoldsOnlySettingsWhoseRolloutFinished() {
        fleet.configure("", "jobs");
        fleet.edit("'maxUnavailable': 4, 'canaryNodes': 4, 'maxFailures': 4");
        List.of("n0", "n1", "n2").forEach(node -> fleet.report(node, APPLIED, REAL));
        fleet.settle();
        assertThat(fleet.configMaps)
                .containsOnlyKeys("belfry-settings-" + fleet.status("p").settingsDigest());
        assertThat(fleet.hosts.get("n0").labels())
                .containsEntry("belfry.dev/settings-digest", fleet.status("p").settingsDigest());

        fleet.answer(APPLIED, "n3");
        assertThat(published()).containsEntry("UCX_IB_MMIO_MODE", "db");

        fleet.edit("'settings': {'mmioMode': 'bf_post'}");
        fleet.answer(APPLIED, "n0");
        fleet.answer(FAILED, "n1", "n2", "n3");
        assertThat(fleet.phase()).isEqualTo(Phase.DEGRADED);
        fleet.edit("'settings': {'mmioMod': 'auto'}");
        assertThat(published().get("ucx.conf")).endsWith("UCX_IB_MMIO_MODE=db\n");

        fleet.delete("p");
        fleet.settle();
        assertThat(fleet.configMaps).isEmpty();
    }

    @Test
    void aJobThatSelectsOnItsConfigMapsDigestAvoidsTheNodeThatRefusedThoseSettings() {
        fleet.configure("", "jobs");
        fleet.verdict("passed", "n0", "n1", "n2", "n3");
        fleet.edit("'maxFailures': 1");
        for (String node : fleet.hosts.keySet()) {
            fleet.report(node, node.equals("n1") ? FAILED : APPLIED, REAL);
            fleet.settle();
        }
        fleet.verdict("inconclusive", "n2");

        String digest = fleet.status("p").settingsDigest();
        assertThat(fleet.configMaps.get("belfry-settings-" + digest).getData()).isEqualTo(published());
        assertThat(fleet.hosts.values())
                .filteredOn(host -> host.matches(
                        Map.of("belfry.dev/verdict", "passed", "belfry.dev/settings-digest", digest), List.of()))
                .extracting(ClusterNode::name)
                .containsExactly("n0", "n3");
    }

    private Map<String, String> published() {
        return fleet.configMaps.get("belfry-p").getData();
    }
}
