package dev.belfry.runs.probe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.belfry.model.effective.Addressing;
import dev.belfry.model.effective.Combination;
import dev.belfry.model.effective.SetupPath;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.machine.Rail;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.settings.Transport;
import dev.belfry.testing.Probes;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EvidenceTest {
    private final Evidence evidence = new Evidence();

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
    void aFaultStandsUntilAProbePassesThatWouldHaveMetIt(
            Coverage faultCoverage, long faultPosted, Outcome next, Coverage coverage, long posted, Outcome expected) {
        evidence.add(Probes.entry(Probes.RC_DB, Outcome.FAILED, faultCoverage, faultPosted, null, Instant.EPOCH));
        evidence.add(Probes.entry(Probes.RC_DB, next, coverage, posted, null, Instant.MAX));

        assertThat(evidence.entries().values())
                .extracting(Evidence.Entry::outcome, Evidence.Entry::at)
                .containsExactly(tuple(expected, Instant.MAX));
    }

    @ParameterizedTest
    @CsvSource({"5, 2", "15, 1"})
    void aFaultInForceVoidsEarlierPassesOfOtherModesButNotThoseOfAnApplyUnderWay(long applyBegan, int left) {
        Combination other = new Combination(
                Probes.RC_DB.rail(),
                Transport.RC_MLX5,
                SetupPath.DEVX,
                MmioMode.BF_POST,
                BfCopyMode.GENERIC,
                false,
                Addressing.DEFAULT);
        Evidence.Entry fault = Probes.entry(other, Outcome.FAILED, Coverage.QUICK, 1, null, Instant.ofEpochSecond(20));
        evidence.add(Probes.entry(Probes.RC_DB, Outcome.PASSED, Coverage.QUICK, 1, null, Instant.ofEpochSecond(10)));
        evidence.add(fault);

        int kept = evidence.keepingPassesSince(Instant.ofEpochSecond(applyBegan), () -> {
            evidence.forgetPassesBeforeFaultsIn(List.of(fault));
            return evidence.entries().size();
        });

        assertThat(kept).isEqualTo(left);
    }

    @Test
    void aFaultInForceVoidsOnlyThatRailsEarlierPassesInOtherModes() {
        Rail rail = Probes.RC_DB.rail();
        Evidence.Entry earlier = pass(rail, MmioMode.BF_POST, 1);
        Evidence.Entry fault =
                Probes.entry(Probes.RC_DB, Outcome.FAILED, Coverage.QUICK, 1, null, Instant.ofEpochSecond(2));
        Evidence.Entry later = pass(rail, MmioMode.BF_POST_MT, 3);
        Evidence.Entry otherRail = pass(new Rail("mlx5_1", 1), MmioMode.BF_POST, 1);
        List.of(earlier, fault, later, otherRail).forEach(evidence::add);

        evidence.forgetPassesBeforeFaultsIn(List.of(later));
        assertThat(evidence.entries()).as("a refused candidate's fault").hasSize(4);
        evidence.forgetPassesBeforeFaultsIn(List.of(fault));
        assertThat(evidence.entries().values()).containsExactly(fault, later, otherRail);
    }

    private static Evidence.Entry pass(Rail rail, MmioMode mode, long second) {
        Combination way = new Combination(
                rail, Transport.RC_MLX5, SetupPath.DEVX, mode, BfCopyMode.GENERIC, false, Addressing.DEFAULT);
        return Probes.entry(way, Outcome.PASSED, Coverage.QUICK, 1, null, Instant.ofEpochSecond(second));
    }
}
