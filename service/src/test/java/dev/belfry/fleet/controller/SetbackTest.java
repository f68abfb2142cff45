package dev.belfry.fleet.controller;

import static dev.belfry.fleet.resources.NodeState.APPLIED;
import static dev.belfry.fleet.resources.NodeState.FAILED;
import static dev.belfry.fleet.resources.NodeState.REVERTED;
import static dev.belfry.fleet.resources.NodeState.SOAKING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.fleet.resources.Condition;
import dev.belfry.fleet.resources.NodeCapabilities;
import dev.belfry.fleet.resources.NodeState;
import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.fleet.resources.PolicyStatus;
import dev.belfry.fleet.resources.PolicyStatus.Phase;
import io.fabric8.kubernetes.api.model.PodSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What befalls a node after it has taken the settings, and what a node cannot report itself. */
class SetbackTest {
    private static final NodeCapabilities REAL = new NodeCapabilities(false, false, true);
    private static final String DRIVER_WAIT = "network.nvidia.com/operator.mofed.wait";

    private final ModelCluster fleet = new ModelCluster(4);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aNodeThatIsDeletedInItsSoakStaysOnRecordUntilARetry(boolean replacedUnderItsName) {
        fleet.edit("");
        fleet.answer(SOAKING, "n0");
        fleet.hosts.remove("n0");
        if (replacedUnderItsName) {
            fleet.label("n0", Map.of());
        }
        fleet.changeLeader();
        fleet.edit("'soakSeconds': 60");
        assertThat(fleet.status("p").message()).startsWith("n0 failed (node_lost): The node was deleted");
        assertThat(fleet.assigned).containsExactly("n0");

        fleet.edit("'retry': 1");
        assertThat(fleet.underway()).containsExactly("n1");
        assertThat(fleet.transports.keySet()).isEqualTo(fleet.hosts.keySet());
    }

    @Test
    void aNodesOwnFailureIsRecordedWhenItIsDeletedSoThatItsReplacementCannotOverwriteIt() {
        fleet.edit("");
        fleet.answer(FAILED, "n0");
        List<PolicyStatus.Failure> failures = fleet.status("p").failures();
        fleet.hosts.remove("n0");
        fleet.settle();

        assertThat(fleet.transports.get("n0").setback()).isNotNull();
        assertThat(fleet.status("p").failures()).isEqualTo(failures);

        fleet.edit("'retry': 1");
        assertThat(fleet.underway()).containsExactly("n1");
    }

    @Test
    void theReplacementOfAFailedNodeIsUnknownUntilARetry() {
        fleet.edit("");
        fleet.report("n0", FAILED, REAL);
        fleet.settle();
        fleet.hosts.remove("n0");
        fleet.label("n0", Map.of());
        fleet.settle();
        fleet.verdict("passed", "n0");
        assertThat(fleet.hosts.get("n0").labels()).containsEntry("belfry.dev/verdict", "unknown");
        assertThat(fleet.assigned).containsExactly("n0");

        fleet.edit("'retry': 1");
        fleet.report("n0", NodeState.UNMANAGED, REAL);
        fleet.verdict("passed", "n0");
        assertThat(fleet.hosts.get("n0").labels()).containsEntry("belfry.dev/verdict", "passed");
    }

    @ParameterizedTest
    @CsvSource({"verdict, verdict_failed", "ready, node_lost"})
    void troubleAfterTheSoakStopsTheRolloutThoughTheNodeRecovers(String trouble, String reason) {
        fleet.edit("'retry': 1");
        fleet.answer(APPLIED, "n0");
        fleet.edit("'retry': 2");
        for (boolean well : List.of(false, true)) {
            fleet.setReady("n0", well || !trouble.equals("ready"));
            fleet.verdict(well || !trouble.equals("verdict") ? "passed" : "failed", "n0");
        }
        fleet.answer(APPLIED, "n1");
        fleet.edit("'soakSeconds': 60");
        assertThat(fleet.status("p").message()).startsWith("n0 failed (" + reason + ")");
        assertThat(fleet.assigned).containsExactly("n0", "n1");

        fleet.edit("'retry': 3");
        assertThat(fleet.underway()).containsExactly("n0");
    }

    @Test
    void aFaultFromBeforeTheRolloutOrAfterItsEndIsNotHeldAgainstIt() {
        fleet.verdict("failed", "n0");
        fleet.edit("");
        fleet.answer(APPLIED, "n0", "n1", "n2", "n3");
        fleet.verdict("failed", "n1");
        fleet.setReady("n2", false);
        fleet.hosts.remove("n3");
        fleet.settle();
        assertThat(fleet.phase()).isEqualTo(Phase.COMPLETE);
        assertThat(fleet.transports).containsOnlyKeys("n0", "n1", "n2");
    }

    @Test
    void aRevertAlsoTakesBackTheUnfinishedSettingsThatTheseReplaced() {
        fleet.edit("'revertOnFailure': true");
        fleet.answer(APPLIED, "n0", "n1", "n2", "n3");
        fleet.edit("'settings': {'mmioMode': 'auto'}");
        fleet.answer(APPLIED, "n0");
        fleet.answer(SOAKING, "n1");
        fleet.edit("'settings': {'mmioMode': 'bf_post_mt'}");
        fleet.assigned.clear();
        fleet.answer(FAILED, "n1");
        fleet.answer(REVERTED, "n0", "n1");

        assertThat(fleet.assigned).containsExactly("n0", "n1");
        assertThat(fleet.transports.get("n0").spec().completedGeneration()).isEqualTo(1);
        assertThat(fleet.phase()).isEqualTo(Phase.REVERTED);
    }

    @Test
    void aRevertThatANodeRefusesIsNotCalledReverted() {
        fleet.edit("'revertOnFailure': true");
        fleet.answer(APPLIED, "n0");
        fleet.answer(FAILED, "n1", "n0");
        assertThat(fleet.phase()).isEqualTo(Phase.REVERTING);
        assertThat(fleet.status("p").message()).endsWith("The new settings may still be live on n0.");
    }

    @Test
    void aPassExpiresWithItsPodAndAFailureStands() {
        fleet.workload = new Workload(Map.of(), new PodSpec());
        List.of("n0", "n1").forEach(node -> fleet.report(node, NodeState.UNMANAGED, REAL));
        fleet.verdict("passed", "n0");
        fleet.verdict("failed", "n1");
        assertThat(fleet.hosts.get("n0").labels()).containsEntry("belfry.dev/verdict", "passed");

        fleet.podless.addAll(List.of("n0", "n1"));
        fleet.settle();
        NodeTransport.Report expired = fleet.transports.get("n0").report();
        assertThat(expired.verdict().outcome()).isEqualTo("unknown");
        assertThat(expired.conditions()).extracting(Condition::status).containsExactly("False");
        assertThat(fleet.hosts.get("n0").labels()).containsEntry("belfry.dev/verdict", "unknown");
        assertThat(fleet.hosts.get("n1").labels()).containsEntry("belfry.dev/verdict", "failed");

        fleet.verdict("passed", "n0");
        assertThat(fleet.transports.get("n0").report().verdictPassed())
                .as("a pod that still writes is not fought")
                .isTrue();
        fleet.elapse(30);
        assertThat(fleet.transports.get("n0").report().verdictPassed()).isFalse();
    }

    @Test
    void aDriverReloadFailsNoRolloutAndCostsNoLabel() {
        fleet.hosts.keySet().forEach(node -> fleet.label(node, Map.of(DRIVER_WAIT, "false")));
        fleet.workload = new Workload(Map.of(DRIVER_WAIT, "false"), new PodSpec());
        fleet.edit("");
        fleet.report("n0", APPLIED, REAL);
        fleet.settle();
        fleet.answer(SOAKING, "n1");

        reload("true", "n0", "n1");
        fleet.verdict("failed", "n0", "n1");
        fleet.elapse(3600);
        assertThat(fleet.status("p").message()).endsWith("The wave waits for the driver of n1 to be reloaded.");
        assertThat(fleet.hosts.get("n0").labels()).containsEntry("belfry.dev/blueflame", "true");

        reload("false", "n0", "n1");
        fleet.elapse(60);
        fleet.verdict("passed", "n0", "n1");
        fleet.answer(APPLIED, "n1", "n2", "n3");
        assertThat(fleet.phase()).isEqualTo(Phase.COMPLETE);
    }

    @Test
    void aReloadExcusesNeitherADeadNodeNorOneThatNeverPassesAgain() {
        fleet.edit("'maxFailures': 2");
        fleet.answer(APPLIED, "n0", "n1");
        reload("true", "n0", "n1");
        fleet.setReady("n0", false);
        fleet.verdict("failed", "n1");
        reload("false", "n1");
        fleet.elapse(300);
        assertThat(fleet.status("p").failures())
                .extracting(PolicyStatus.Failure::reason)
                .startsWith("node_lost", "verdict_failed");
    }

    private void reload(String waiting, String... nodes) {
        for (String node : nodes) {
            Map<String, String> labels = new HashMap<>(fleet.hosts.get(node).labels());
            labels.put(DRIVER_WAIT, waiting);
            fleet.label(node, labels);
        }
        fleet.settle();
    }
}
