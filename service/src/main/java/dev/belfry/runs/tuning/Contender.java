package dev.belfry.runs.tuning;

import static java.util.Objects.requireNonNull;

import dev.belfry.common.text.LowerCaseEnum;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.MmioMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One pair on one transport, against the modes in force.
 *
 * @param value its median, with a 95% interval
 * @param gain over the best of the modes in force, round by round, so that drift cancels; null if it is in force
 */
public record Contender(
        MmioMode mmioMode,
        BfCopyMode bfCopyMode,
        Estimate value,
        @Nullable Estimate gain,
        Standing standing) {
    /** The accepted chance that a run names a winner when no pair is really faster. */
    private static final double FALSE_WINNER_RISK = 0.01;
    /**
     * The least gain that counts. Where code and buffers lie in memory shifts a result by about this much, and more
     * rounds do not average that out.
     */
    private static final double GAIN_MIN = 0.02;

    public enum Standing implements LowerCaseEnum {
        IN_FORCE,
        FASTER,
        SLOWER,
        NO_DIFFERENCE
    }

    /**
     * Compares each pair with those in force.
     *
     * @param inForce more than one where {@code auto} depends on the job; a winner must beat them all
     * @param transports how many the run compares, since the risk is shared among all its comparisons
     */
    static List<Contender> compare(Map<Pair, double[]> rounds, Set<Pair> inForce, Objective objective, int transports) {
        double risk = FALSE_WINNER_RISK / (transports * Math.max(1, rounds.size() - 1));
        List<Contender> candidates = new ArrayList<>();
        rounds.forEach((pair, values) -> {
            Estimate gain = inForce.contains(pair)
                    ? null
                    : inForce.stream()
                            .map(baseline -> gain(values, requireNonNull(rounds.get(baseline)), objective, risk))
                            .reduce(Contender::least)
                            .orElseThrow();
            candidates.add(new Contender(
                    pair.mmioMode(), pair.bfCopyMode(), Estimate.of(values, 0.025), gain, standing(gain)));
        });
        return candidates;
    }

    Pair pair() {
        return new Pair(mmioMode, bfCopyMode);
    }

    /** The median gain, which is 0 for a pair that is in force. */
    public double medianGain() {
        return gain == null ? 0 : gain.median();
    }

    private static Estimate gain(double[] values, double[] baseline, Objective objective, double risk) {
        double[] gains = new double[values.length];
        Arrays.setAll(gains, round -> objective.gain(values[round], baseline[round]));
        return Estimate.of(gains, risk);
    }

    private static Estimate least(Estimate a, Estimate b) {
        return new Estimate(Math.min(a.median(), b.median()), Math.min(a.low(), b.low()), Math.min(a.high(), b.high()));
    }

    private static Standing standing(@Nullable Estimate gain) {
        if (gain == null) {
            return Standing.IN_FORCE;
        } else if (gain.low() > 0 && gain.median() >= GAIN_MIN) {
            return Standing.FASTER;
        }
        return gain.high() < 0 && gain.median() <= -GAIN_MIN ? Standing.SLOWER : Standing.NO_DIFFERENCE;
    }
}
