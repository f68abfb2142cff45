package dev.belfry.health.metrics;

import static java.util.Objects.requireNonNull;

import dev.belfry.common.text.Json;
import dev.belfry.model.machine.Outcome;
import dev.belfry.runs.Run;
import dev.belfry.runs.alltoall.AllToAll;
import dev.belfry.runs.atomics.Atomics;
import dev.belfry.runs.tuning.Combining;
import dev.belfry.runs.tuning.Contender;
import dev.belfry.runs.tuning.Tuning;
import io.micrometer.core.instrument.Tags;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** The figures of the latest combining, atomics, all-to-all and tune runs. A later run replaces them whole. */
@Component
class ResultMetrics extends Metrics {
    private final Map<String, Combining> combining = new ConcurrentHashMap<>();
    private final Map<List<Object>, Atomics> atomics = new ConcurrentHashMap<>();
    /** Callers choose the ranks and sizes, so only the last run's points are kept, to bound the number of series. */
    private volatile List<AllToAll> points = List.of();

    private volatile @Nullable Tuning tuning;

    ResultMetrics() {
        gauge("belfry.probe.write.combining.ratio", "Share of posts that the NIC took from BlueFlame", this::combining);
        gauge("belfry.probe.atomics.checks", "Forms of atomic in the last run, by outcome", this::checks);
        gauge(
                "belfry.probe.atomics.latency.seconds",
                "Median time from posting an atomic to its completion",
                this::atomicLatency);
        gauge("belfry.probe.all.to.all.phase.seconds", "Mean time of one phase of an all-to-all", this::phases);
        gauge("belfry.probe.all.to.all.umr.wait.ratio", "Share of an all-to-all spent waiting for UMRs", this::umrWait);
        gauge("belfry.probe.tune.gain.ratio", "Median gain of a pair of modes over those then in force", this::gains);
    }

    @EventListener
    void record(Combining result) {
        combining.put(result.device(), result);
    }

    /** A caller's own atomic proves nothing about the other forms, and leaves their figures alone. */
    @EventListener
    void record(Atomics result) {
        if (result.operation() == null) {
            atomics.put(List.of(result.device(), result.transport()), result);
        }
    }

    @EventListener
    void record(Run run) {
        if (run.result() != null && run.kind().equals("all_to_all")) {
            points =
                    Json.MAPPER.treeToValue(run.result(), AllToAll.Report.class).points();
        } else if (run.result() != null && run.kind().equals("tune")) {
            tuning = Json.MAPPER.treeToValue(run.result(), Tuning.class);
        }
    }

    private void combining(Rows rows) {
        for (Combining result : combining.values()) {
            if (result.outcome() == Outcome.PASSED) {
                Tags tags = tags(result.device(), result.simulated());
                result.copies()
                        .forEach(copy -> rows.add(
                                tags.and("bf_copy_mode", copy.bfCopyMode().word()), copy.share()));
            }
        }
    }

    private void checks(Rows rows) {
        for (Atomics result : atomics.values()) {
            result.checks()
                    .forEach(check ->
                            rows.add(tags(result).and("outcome", check.outcome().word()), 1));
        }
    }

    private void atomicLatency(Rows rows) {
        for (Atomics result : atomics.values()) {
            if (result.outcome() == Outcome.PASSED && result.latency() != null) {
                rows.add(tags(result), seconds(result.latency().p50Ns()));
            }
        }
    }

    private void phases(Rows rows) {
        for (AllToAll point : points) {
            AllToAll.Phases phases = point.phases();
            if (point.outcome() == Outcome.PASSED && phases != null) {
                rows.add(tags(point).and("phase", "umr"), seconds(phases.umrNs()));
                rows.add(tags(point).and("phase", "exchange"), seconds(phases.exchangeNs()));
                rows.add(tags(point).and("phase", "wait_on_data"), seconds(phases.waitOnDataNs()));
            }
        }
    }

    private void umrWait(Rows rows) {
        for (AllToAll point : points) {
            if (point.outcome() == Outcome.PASSED && point.umrWaitShare() != null) {
                rows.add(tags(point), point.umrWaitShare());
            }
        }
    }

    private void gains(Rows rows) {
        Tuning result = tuning;
        if (result == null) {
            return;
        }
        for (Tuning.Comparison comparison : result.transports()) {
            for (Contender candidate : comparison.candidates()) {
                Tags tags = tags(requireNonNull(result.device()), result.simulated())
                        .and("transport", comparison.transport().word())
                        .and("mmio_mode", candidate.mmioMode().word())
                        .and("bf_copy_mode", candidate.bfCopyMode().word())
                        .and("objective", result.objective().word())
                        .and("standing", candidate.standing().word());
                rows.add(tags, candidate.medianGain());
            }
        }
    }

    private static Tags tags(Atomics result) {
        return tags(result.device(), result.simulated())
                .and("transport", result.transport().word());
    }

    private static Tags tags(AllToAll point) {
        return tags(point.device(), point.simulated())
                .and("ranks", Integer.toString(point.ranks()), "block_bytes", Integer.toString(point.blockBytes()));
    }

    private static Tags tags(String device, boolean simulated) {
        return Tags.of("device", device, "simulated", Boolean.toString(simulated));
    }

    private static double seconds(long ns) {
        return (double) ns / 1e9;
    }
}
