package dev.belfry.fleet.controller;

import static dev.belfry.fleet.resources.NodeState.APPLIED;
import static dev.belfry.fleet.resources.NodeState.FAILED;
import static dev.belfry.fleet.resources.NodeState.OVERRIDDEN;
import static dev.belfry.fleet.resources.NodeState.REVERTED;
import static dev.belfry.fleet.resources.NodeState.SOAKING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.belfry.fleet.resources.NodeCapabilities;
import dev.belfry.fleet.resources.NodeState;
import dev.belfry.fleet.resources.PolicyStatus;
import dev.belfry.fleet.resources.PolicyStatus.Counts;
import dev.belfry.fleet.resources.PolicyStatus.Phase;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlanTest {
    private final ModelCluster fleet = new ModelCluster(5);

    @Test
    void theNextWaveBeginsOnlyWhenAllOfTheLastHaveSoaked() {
        fleet.edit("'maxUnavailable': 2, 'canaryNodes': 2");
        fleet.answer(APPLIED, "n0");
        fleet.answer(SOAKING, "n1");
        assertThat(fleet.assigned).containsExactly("n0", "n1");

        fleet.answer(APPLIED, "n1");
        assertThat(fleet.underway()).containsExactly("n2", "n3");
        assertThat(fleet.status("p").nodes()).isEqualTo(new Counts(5, 2, 2, 1, 0, 0, 0, 0));

        fleet.answer(APPLIED, "n2", "n3", "n4");
        assertThat(fleet.status("p").wave()).isEqualTo(3);
        assertThat(fleet.events).extracting(PolicyEvent::reason).containsExactly("Progressing", "Complete");
        assertThat(fleet.pass(1)).as("writes at rest").isZero();
    }

    @ParameterizedTest
    @CsvSource({"'''1%''', 1", "'''59%''', 2", "'''100%''', 5", "3, 3", "9, 5"})
    void aPercentageRoundsDownButNeverToNothing(String maxUnavailable, int wave) {
        fleet.edit("'canaryNodes': 5, 'maxUnavailable': " + maxUnavailable);
        assertThat(fleet.underway()).hasSize(wave);
    }

    @Test
    void byDefaultTheFirstWaveIsOneNodeAndItsFailureStopsTheRollout() {
        fleet.edit("'maxUnavailable': '100%'");
        fleet.answer(FAILED, "n0");
        assertThat(fleet.phase()).isEqualTo(Phase.STOPPED);
        assertThat(fleet.assigned).containsExactly("n0");
    }

    @Test
    void aStopOutlastsANodeThatLeavesTheSelectorUntilThePolicyIsEdited() {
        fleet.edit("'matchExpressions': [{'key': 'broken', 'operator': 'DoesNotExist'}], 'maxFailures': 1");
        fleet.answer(FAILED, "n0");
        fleet.label("n0", Map.of("broken", "yes"));
        fleet.answer(FAILED, "n1");
        fleet.label("n1", Map.of("broken", "yes"));
        fleet.settle();
        assertThat(fleet.status("p").message()).isEqualTo("n0 and 1 more failed (doorbell_lost): No completion came.");
        assertThat(fleet.underway()).isEmpty();

        fleet.edit("'soakSeconds': 60");
        assertThat(fleet.underway()).containsExactly("n2");
    }

    @Test
    void anAllowanceGoesPastAFailedNodeAndEndsDegraded() {
        fleet.edit("");
        fleet.answer(FAILED, "n0");
        fleet.edit("'maxFailures': 1");
        fleet.answer(APPLIED, "n1", "n2", "n3", "n4");

        assertThat(fleet.phase()).isEqualTo(Phase.DEGRADED);
        assertThat(fleet.assigned).containsExactly("n0", "n1", "n2", "n3", "n4");
    }

    @ParameterizedTest
    @ValueSource(strings = {"'retry': 1", "'settings': {'mmioMode': 'auto'}"})
    void anotherAttemptBeginsWithTheNodeThatFailed(String change) {
        fleet.edit("");
        fleet.answer(APPLIED, "n0", "n1");
        fleet.answer(FAILED, "n2");
        fleet.edit(change);

        assertThat(fleet.underway()).containsExactly("n2");
        assertThat(fleet.status("p").failures()).isEmpty();
    }

    @Test
    void aPauseLetsTheWaveFinishAndBeginsNoOther() {
        fleet.edit("");
        fleet.edit("'paused': true");
        fleet.answer(APPLIED, "n0");
        assertThat(fleet.phase()).isEqualTo(Phase.PAUSED);
        assertThat(fleet.underway()).isEmpty();

        fleet.edit("'paused': false");
        assertThat(fleet.assigned).containsExactly("n0", "n1");
    }

    @Test
    void aSilentNodeTimesOutAndItsLateSuccessResumesTheRollout() {
        fleet.edit("");
        fleet.elapse(299);
        assertThat(fleet.phase()).isEqualTo(Phase.PROGRESSING);
        fleet.elapse(1);
        assertThat(fleet.status("p").message())
                .startsWith("n0 failed (node_timeout): The node did not answer within 300 s.");

        fleet.answer(APPLIED, "n0");
        assertThat(fleet.underway()).containsExactly("n1");
    }

    @Test
    void aNodeThatDiesWhileSoakingTimesOutOnceTheSoakIsAllowedFor() {
        fleet.edit("");
        fleet.answer(SOAKING, "n0");
        fleet.elapse(329);
        assertThat(fleet.phase()).isEqualTo(Phase.PROGRESSING);
        fleet.elapse(1);
        assertThat(fleet.status("p").message()).endsWith("The node was still Soaking after 330 s.");
    }

    @Test
    void aRevertTakesBackOnlyTheChangedNodesWithinTheBudget() {
        fleet.edit("'revertOnFailure': true");
        fleet.answer(APPLIED, "n0", "n1");
        fleet.answer(FAILED, "n2");
        assertThat(fleet.phase()).isEqualTo(Phase.REVERTING);
        assertThat(fleet.underway()).containsExactly("n0");
        assertThat(fleet.transports.get("n0").spec().revert()).isTrue();

        fleet.answer(REVERTED, "n0", "n1");
        fleet.edit("'maxUnavailable': 3, 'canaryNodes': 3");
        assertThat(fleet.phase()).isEqualTo(Phase.REVERTED);
        assertThat(fleet.status("p").nodes()).isEqualTo(new Counts(5, 0, 0, 2, 1, 2, 0, 0));

        fleet.edit("'retry': 1");
        assertThat(fleet.underway()).containsExactly("n0", "n1", "n2");
        assertThat(fleet.transports.get("n0").spec().revert()).isFalse();
    }

    @Test
    void aNodeThatTimedOutIsRevertedLastSoThatItCannotApplyLate() {
        fleet.edit("'revertOnFailure': true");
        fleet.answer(APPLIED, "n0");
        fleet.elapse(300);
        fleet.answer(REVERTED, "n0");

        assertThat(fleet.assigned).containsExactly("n0", "n1", "n0", "n1");
        fleet.elapse(300);
        assertThat(fleet.phase()).isEqualTo(Phase.REVERTING);
        assertThat(fleet.status("p").message()).endsWith("The new settings may still be live on n1.");
        fleet.answer(REVERTED, "n1");
        assertThat(fleet.phase()).isEqualTo(Phase.REVERTED);
    }

    @Test
    void aRolloutThatOnceFinishedIsNeverRevertedEvenAfterAMistakenEdit() {
        fleet.edit("'revertOnFailure': true");
        fleet.answer(APPLIED, "n0", "n1", "n2", "n3", "n4");
        fleet.answer(OVERRIDDEN, "n3");
        fleet.edit("'settings': {'mmioMod': 'db'}");
        assertThat(fleet.phase()).isEqualTo(Phase.INVALID);
        fleet.edit("'settings': {'mmioMode': 'db'}");

        assertThat(fleet.phase()).isEqualTo(Phase.STOPPED);
        assertThat(fleet.assigned).hasSize(5);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aRevertGoesOnOnceAMistakenEditIsUndone(int retryInTheMistake) {
        fleet.edit("'revertOnFailure': true");
        fleet.answer(SOAKING, "n0");
        fleet.elapse(330);
        fleet.answer(REVERTED, "n0");
        assertThat(fleet.phase()).isEqualTo(Phase.REVERTED);
        List<PolicyStatus.Failure> failures = fleet.status("p").failures();

        fleet.edit("'settings': {'mmioMod': 'db'}, 'retry': " + retryInTheMistake);
        assertThat(fleet.phase()).isEqualTo(Phase.INVALID);
        fleet.changeLeader();
        fleet.settle();
        fleet.edit("'settings': {'mmioMode': 'db'}, 'retry': 0");

        assertThat(fleet.phase()).isEqualTo(Phase.REVERTED);
        assertThat(fleet.status("p").failures()).isEqualTo(failures);
        assertThat(fleet.underway()).isEmpty();

        fleet.edit("'settings': {'mmioMod': 'db'}, 'retry': 1");
        fleet.edit("'settings': {'mmioMode': 'db'}");
        assertThat(fleet.phase()).as("a new retry that is kept").isEqualTo(Phase.PROGRESSING);
    }

    @Test
    void neitherOfTwoPoliciesChangesTheNodeThatTheyShare() {
        fleet.label("n0", Map.of("rack", "1"));
        fleet.policy("q", "'nodeSelector': {'rack': '1'}");
        fleet.edit("'maxUnavailable': 9");
        fleet.answer(APPLIED, "n1", "n2", "n3", "n4");

        assertThat(fleet.assigned).doesNotContain("n0");
        assertThat(fleet.transports.get("n0").conflict()).isEqualTo("p, q");
        assertThat(List.of(fleet.status("p"), fleet.status("q")))
                .extracting(PolicyStatus::phase, PolicyStatus::message)
                .containsOnly(tuple(Phase.DEGRADED, "Several policies (p, q) select n0, so none changes it."));

        fleet.delete("q");
        fleet.settle();
        assertThat(fleet.underway()).containsExactly("n0");
        assertThat(fleet.transports.get("n0").conflict()).isEmpty();
    }

    @Test
    void aRelabelledNodeIsLetGoAndWaitsItsTurnUnderItsNewPolicy() {
        fleet.label("n0", Map.of("pool", "a"));
        fleet.label("n1", Map.of("pool", "b"));
        fleet.policy("q", "'nodeSelector': {'pool': 'b'}");
        fleet.edit("'nodeSelector': {'pool': 'a'}");
        fleet.answer(APPLIED, "n0");

        fleet.label("n0", Map.of("pool", "b"));
        fleet.settle();
        assertThat(fleet.transports.get("n0").spec()).isNull();
        assertThat(fleet.phase()).isEqualTo(Phase.NO_NODES);

        fleet.answer(APPLIED, "n1");
        assertThat(fleet.transports.get("n0").spec().policy()).isEqualTo("q");
    }

    @Test
    void labelsFollowWhatANodeReportsAndASimulatedOneNeverHasARealLabel() {
        assertThat(labelsAfter(new NodeCapabilities(false, true, true)))
                .isEqualTo(Map.of("belfry.dev/ls64", "true", "belfry.dev/blueflame", "true"));
        assertThat(labelsAfter(new NodeCapabilities(false, false, null)))
                .as("an unreadable device is no reason to move a node between policies")
                .isEqualTo(Map.of("belfry.dev/ls64", "false", "belfry.dev/blueflame", "true"));
        assertThat(labelsAfter(new NodeCapabilities(true, true, false)))
                .isEqualTo(Map.of(
                        "belfry.dev/simulated",
                        "true",
                        "simulated.belfry.dev/ls64",
                        "true",
                        "simulated.belfry.dev/blueflame",
                        "false"));

        fleet.workload = new Workload(Map.of("rdma", "yes"), null);
        assertThat(labelsAfter(new NodeCapabilities(false, true, true))).isEmpty();
    }

    private Map<String, String> labelsAfter(NodeCapabilities capabilities) {
        fleet.report("n0", NodeState.UNMANAGED, capabilities);
        fleet.settle();
        Map<String, String> labels = new HashMap<>(fleet.hosts.get("n0").labels());
        labels.keySet().removeIf(key -> key.endsWith("/verdict"));
        return labels;
    }

    @Test
    void aWaveThatWasCutShortIsFilledUpAndNotBegunAgain() {
        fleet.policy("p", "'maxUnavailable': 3, 'canaryNodes': 3");
        fleet.pass(2);
        assertThat(fleet.assigned).containsExactly("n0");

        fleet.settle();
        assertThat(fleet.assigned).containsExactly("n0", "n1", "n2");
        assertThat(fleet.status("p").wave()).isEqualTo(1);
    }
}
