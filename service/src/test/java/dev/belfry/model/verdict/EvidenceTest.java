package dev.belfry.model.verdict;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.belfry.model.effective.Combination;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.machine.Rail;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.testing.Probes;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EvidenceTest {
    private static final Node NODE =
            Probes.node(Probes.card("mlx5_0", "active", 1), Probes.card("mlx5_1", "active", 1));
    private static final Rail RAIL = Probes.RC_DB.rail();
    private static final Snapshot PASSED = Probes.proved(under("mmioMode: db", Evidence.NONE), 10);

    @ParameterizedTest
    @CsvSource({
        "QUICK, 100,  PASSED,       QUICK, 2048, PASSED",
        "QUICK, 2048, PASSED,       QUICK, 2048, PASSED",
        "QUICK, 100,  PASSED,       FULL,  9000, PASSED",
        "QUICK, 100,  PASSED,       QUICK, 1,    FAILED",
        "FULL,  100,  PASSED,       QUICK, 2048, FAILED",
        "QUICK, 0,    SKIPPED,      QUICK, 0,    FAILED",
        "QUICK, 100,  INCONCLUSIVE, QUICK, 2048, FAILED"
    })
    void aFaultStandsUntilAProbePassesThatIsAsThorough(
            Coverage faultCoverage, long faultPosted, Outcome next, Coverage coverage, long posted, Outcome expected) {
        Evidence evidence = Evidence.NONE.with(
                List.of(
                        Probes.entry(Probes.RC_DB, Outcome.FAILED, faultCoverage, faultPosted, null, 1),
                        Probes.entry(Probes.RC_DB, next, coverage, posted, null, 2)),
                List.of());

        assertThat(evidence.probes().values())
                .extracting(ProbeEvidence::outcome, ProbeEvidence::uptimeMs)
                .containsExactly(tuple(expected, 2L));
    }

    @Test
    void aPassThatIsHandedOverLateDoesNotBeatANewerFault() {
        Evidence evidence = Evidence.NONE.with(
                List.of(probe(Probes.RC_DB, Outcome.FAILED, 2), probe(Probes.RC_DB, Outcome.PASSED, 1)),
                List.of(Probes.job(PASSED, Outcome.FAILED, null, 2), Probes.job(PASSED, Outcome.PASSED, null, 1)));

        assertThat(evidence.probes().values()).singleElement().matches(ProbeEvidence::fault);
        assertThat(evidence.jobs().values()).singleElement().matches(JobEvidence::fault);
    }

    @Test
    void aFaultInForceVoidsTheJobAndThatRailsPassesInOtherModes() {
        ProbeEvidence sameRail = probe(Probes.way(RAIL, MmioMode.BF_POST_MT), Outcome.PASSED, 11);
        ProbeEvidence otherRail = probe(Probes.way(new Rail("mlx5_1", 1), MmioMode.BF_POST_MT), Outcome.PASSED, 11);

        Evidence after =
                Evidence.afterProbes(PASSED, List.of(sameRail, otherRail, probe(Probes.RC_DB, Outcome.FAILED, 12)));

        assertThat(after.probes().values()).contains(otherRail).doesNotContain(sameRail);
        assertThat(after.jobs()).isEmpty();
    }

    @Test
    void aRefusedCandidatesFaultLeavesThePassAndHasThatRailProbedAgain() {
        Snapshot after = PASSED.with(Evidence.afterProbes(
                PASSED, List.of(probe(Probes.way(RAIL, MmioMode.BF_POST_MT), Outcome.FAILED, 11))));

        assertThat(Assessment.of(after).outcome()).isEqualTo(Verdict.Outcome.PASSED);
        assertThat(Due.of(PASSED, Due.Scope.UNPASSED).probes()).isEmpty();
        assertThat(Due.of(after, Due.Scope.UNTRIED).probes())
                .hasSize(5)
                .allMatch(way -> way.rail().equals(RAIL));
    }

    @ParameterizedTest
    @CsvSource({"PASSED, , PASSED", "FAILED, UCX_TLS, PASSED", "FAILED, , INCONCLUSIVE"})
    void aCandidatesJobSpeaksOfWhatIsInForceOnlyIfItBlamesTheNode(Outcome job, String blamed, Verdict.Outcome verdict) {
        JobEvidence candidate = Probes.job(under("{mmioMode: db, ucx: {TLS: ud}}", Evidence.NONE), job, blamed, 11);

        assertThat(Assessment.of(PASSED.with(Evidence.afterJob(PASSED, candidate)))
                        .outcome())
                .isEqualTo(verdict);
    }

    @Test
    void noNumberOfDryRunsPushesOutTheProofOfWhatIsInForce() {
        List<ProbeEvidence> dryRuns = IntStream.range(0, Evidence.PROBES_MAX)
                .mapToObj(port -> Probes.entry(
                        Probes.way(new Rail("mlx5_0", 2 + port), MmioMode.DB),
                        Outcome.PASSED,
                        Coverage.QUICK,
                        1,
                        null,
                        11))
                .toList();

        Evidence after = Evidence.afterProbes(PASSED, dryRuns);

        assertThat(after.probes()).hasSize(Evidence.PROBES_MAX);
        assertThat(Assessment.of(PASSED.with(after)).outcome()).isEqualTo(Verdict.Outcome.PASSED);
    }

    @Test
    void aTurnThatWasCutShortGoesOnWithWhatItHasNotRenewed() {
        Snapshot halfway = PASSED.with(Evidence.afterProbes(PASSED, List.of(probe(Probes.RC_DB, Outcome.PASSED, 21))));

        Due due = Due.of(halfway, Due.Scope.EVERYTHING, 20);

        assertThat(due.probes()).hasSize(9).doesNotContain(Probes.RC_DB);
        assertThat(due.jobs()).hasSize(1);
    }

    private static Snapshot under(String yaml, Evidence evidence) {
        return Probes.snapshot(NODE, yaml, Map.of(), evidence);
    }

    private static ProbeEvidence probe(Combination way, Outcome outcome, long uptimeMs) {
        return Probes.entry(way, outcome, Coverage.QUICK, 2048, NODE, uptimeMs);
    }
}
