package dev.belfry.runs.tuning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.settings.Transport;
import dev.belfry.testing.Nodes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ContenderTest {
    private static final int TRIALS = 1000;
    private static final Pair IN_FORCE = new Pair(MmioMode.BF_POST_MT, BfCopyMode.ST64B);
    private static final Pair DB = new Pair(MmioMode.DB, BfCopyMode.GENERIC);
    private static final Node NODE = Nodes.of(Nodes.VERA, 256, true);
    private static final List<Pair> PAIRS =
            Pair.valid(NODE.cpu(), NODE.devices().get(0));

    /**
     * One transport of a default run, on a bad day: 5% noise on each sample, one in 20 up to three times as slow, and a
     * clock that warms up by 30% and wanders as it does.
     */
    private static List<Contender> noisy(
            Random random, Objective objective, int transports, ToDoubleFunction<Pair> truth) {
        List<Pair> schedule = Pair.schedule(PAIRS, TuneRun.ROUNDS, random);
        List<Measurement.Sample> samples = new ArrayList<>();
        double drift = 1;
        for (Pair pair : schedule) {
            drift *= 1 + 0.3 / schedule.size() + 0.005 * random.nextGaussian();
            double slowdown = drift
                    * Math.exp(0.05 * random.nextGaussian())
                    * (random.nextInt(20) == 0 ? 1 + 2 * random.nextDouble() : 1);
            double value = truth.applyAsDouble(pair) * (objective == Objective.LATENCY ? slowdown : 1 / slowdown);
            samples.add(new Measurement.Sample(pair.mmioMode(), pair.bfCopyMode(), value));
        }
        Measurement measured =
                new Measurement(Outcome.PASSED, null, "mlx5_0", Transport.RC_MLX5, 0, true, samples, List.of());
        return Contender.compare(measured.rounds(PAIRS), Set.of(IN_FORCE), objective, transports);
    }

    private static Optional<Pair> winner(List<Contender> candidates) {
        return candidates.stream()
                .filter(candidate -> candidate.standing() == Contender.Standing.FASTER)
                .max(Comparator.comparingDouble(Contender::medianGain))
                .map(Contender::pair);
    }

    @ParameterizedTest
    @CsvSource({"LATENCY, 900", "RATE, 1100"})
    void aTenPercentWinnerIsFoundAtLeast95TimesIn100(Objective objective, double better) {
        Random random = new Random(8);
        long found = IntStream.range(0, TRIALS)
                .mapToObj(trial -> winner(noisy(random, objective, 4, pair -> pair.equals(DB) ? better : 1000)))
                .filter(Optional.of(DB)::equals)
                .count();
        assertThat(found).isGreaterThanOrEqualTo(950);
    }

    @ParameterizedTest
    @CsvSource({"LATENCY, 1", "LATENCY, 4", "RATE, 4"})
    void aWholeRunAmongEqualsNamesAWinnerAtMost5TimesIn100(Objective objective, int transports) {
        Random random = new Random(9);
        long named = IntStream.range(0, TRIALS)
                .filter(trial -> IntStream.range(0, transports)
                        .anyMatch(each -> winner(noisy(random, objective, transports, pair -> 1000))
                                .isPresent()))
                .count();
        assertThat(named).isLessThanOrEqualTo(50);
    }

    /** Tables of the sign test give the 40th and 61st of 100, and the 6th and 15th of 20. */
    @ParameterizedTest
    @CsvSource({"100, 50.5, 40, 61", "20, 10.5, 6, 15", "9, 5, 2, 8"})
    void theIntervalOfAMedianIsThatOfThePublishedTables(int n, double median, double low, double high) {
        double[] descending = IntStream.range(0, n).mapToDouble(i -> n - i).toArray();
        assertThat(Estimate.of(descending, 0.025)).isEqualTo(new Estimate(median, low, high));
    }

    @Test
    void aWinnerMustBeatEveryModeInForceByTwoPercent() {
        Pair single = new Pair(MmioMode.BF_POST, BfCopyMode.ST64B);
        Map<Pair, double[]> rounds = Map.of(IN_FORCE, steady(1000), single, steady(800), DB, steady(790));
        assertThat(winner(Contender.compare(rounds, Set.of(IN_FORCE), Objective.LATENCY, 4)))
                .contains(DB);
        assertThat(winner(Contender.compare(rounds, Set.of(IN_FORCE, single), Objective.LATENCY, 4)))
                .isEmpty();
    }

    /** As few rounds as a run may have. */
    static double[] steady(double value) {
        double[] rounds = new double[12];
        Arrays.fill(rounds, value);
        return rounds;
    }

    @Test
    void eachRoundHasEveryValidPairOnceInAnOrderOfItsOwn() {
        assertThat(PAIRS.toString())
                .isEqualTo("[bf_post/generic, bf_post/st64b, bf_post_mt/generic, bf_post_mt/st64b, db, db_lock]");
        assertThat(Pair.valid(
                        NODE.cpu(), Nodes.of(Nodes.VERA, 0, true).devices().get(0)))
                .hasToString("[db, db_lock]");

        List<Pair> schedule = Pair.schedule(PAIRS, 20, new Random(1));
        List<List<Pair>> rounds = IntStream.range(0, 20)
                .mapToObj(round -> schedule.subList(6 * round, 6 * round + 6))
                .toList();
        assertThat(rounds).allSatisfy(round -> assertThat(round).containsExactlyInAnyOrderElementsOf(PAIRS));
        assertThat(Set.copyOf(rounds)).hasSizeGreaterThan(15);
    }
}
