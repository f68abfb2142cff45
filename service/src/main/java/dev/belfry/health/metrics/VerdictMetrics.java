package dev.belfry.health.metrics;

import dev.belfry.common.findings.Code;
import dev.belfry.health.verdict.Verdicts;
import dev.belfry.model.machine.Rail;
import dev.belfry.model.verdict.Missing;
import dev.belfry.model.verdict.Verdict;
import io.micrometer.core.instrument.Tags;
import java.time.Instant;
import java.util.EnumSet;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The verdict and the evidence that it lacks. While it is unknown, there are no samples. */
@Component
class VerdictMetrics extends Metrics {
    private final Verdicts verdicts;

    VerdictMetrics(Verdicts verdicts) {
        this.verdicts = verdicts;

        ofVerdict("belfry.verdict", "1 for the outcome of the verdict", VerdictMetrics::outcomes);
        ofVerdict(
                "belfry.verdict.timestamp.seconds",
                "When the settings in force were last probed",
                (verdict, rows) -> addTime(rows, verdict.at()));
        ofVerdict(
                "belfry.verdict.since.timestamp.seconds",
                "When the verdict came to its outcome",
                (verdict, rows) -> addTime(rows, verdict.since()));
        ofVerdict(
                "belfry.verdict.stale",
                "1 if the verdict rests on probes older than three canary intervals",
                (verdict, rows) -> rows.add(verdict.stale()));
        ofVerdict(
                "belfry.verdict.degraded",
                "1 if a rail is worse than it has been",
                (verdict, rows) -> rows.add(verdict.degraded()));
        ofVerdict("belfry.rail.degraded", "1 for each card with such a rail", VerdictMetrics::degradedCards);
        ofVerdict(
                "belfry.verdict.required",
                "Combinations that jobs can get",
                (verdict, rows) -> rows.add(verdict.required()));
        ofVerdict(
                "belfry.verdict.passed",
                "Combinations that jobs can get and that have passed",
                (verdict, rows) -> rows.add(verdict.passed()));
        ofVerdict(
                "belfry.verdict.missing",
                "Combinations that have not passed, and other evidence that the verdict lacks",
                VerdictMetrics::missing);
        ofVerdict("belfry.verdict.fault", "1 for each error that fails the verdict", this::faults);
        ofVerdict("belfry.rail.lost", "1 for each expected rail that is down or gone", VerdictMetrics::lostRails);
    }

    private void ofVerdict(String name, String description, BiConsumer<Verdict, Rows> source) {
        gauge(name, description, rows -> {
            Verdict verdict = verdicts.latest();
            if (verdict.outcome() != Verdict.Outcome.UNKNOWN) {
                source.accept(verdict, rows);
            }
        });
    }

    private static void outcomes(Verdict verdict, Rows rows) {
        for (Verdict.Outcome outcome : EnumSet.complementOf(EnumSet.of(Verdict.Outcome.UNKNOWN))) {
            rows.add(Tags.of("outcome", outcome.word()), verdict.outcome() == outcome ? 1 : 0);
        }
    }

    private static void addTime(Rows rows, @Nullable Instant at) {
        if (at != null) {
            rows.add((double) at.getEpochSecond());
        }
    }

    private static void missing(Verdict verdict, Rows rows) {
        for (Missing.Cause cause : Missing.Cause.values()) {
            long count = verdict.missing().stream()
                    .filter(each -> each.cause() == cause)
                    .count();
            rows.add(Tags.of("reason", cause.word()), (double) count);
        }
    }

    private void faults(Verdict verdict, Rows rows) {
        if (verdict.outcome() == Verdict.Outcome.FAILED) {
            verdicts.faults().stream()
                    .map(finding -> Tags.of("code", finding.code())
                            .and("device", Objects.toString(finding.where().device(), ""))
                            .and("transport", Objects.toString(finding.where().transport(), "")))
                    .distinct()
                    .forEach(tags -> rows.add(tags, 1));
        }
    }

    private static void degradedCards(Verdict verdict, Rows rows) {
        verdict.findings().stream()
                .filter(finding -> finding.is(Code.RAIL_DEGRADED))
                .map(finding ->
                        Tags.of("device", Objects.toString(finding.where().device(), "")))
                .distinct()
                .forEach(tags -> rows.add(tags, 1));
    }

    private static void lostRails(Verdict verdict, Rows rows) {
        for (Rail rail : verdict.lost()) {
            rows.add(Tags.of("device", rail.device(), "port", Integer.toString(rail.port())), 1);
        }
    }
}
