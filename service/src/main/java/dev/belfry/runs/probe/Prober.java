package dev.belfry.runs.probe;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.model.effective.Combination;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.verdict.Basis;
import dev.belfry.model.verdict.ProbeEvidence;
import dev.belfry.node.platform.Boot;
import dev.belfry.node.snapshot.Snapshots;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.function.DoubleConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Runs probes, and hands what each shows to the owner of the snapshot. */
@Component
public final class Prober {
    /** Each card's probe keeps a core busy while it runs. */
    private static final int CARDS_AT_ONCE = Math.min(8, Runtime.getRuntime().availableProcessors());

    /** Probes, and what they showed. */
    public record Probed(List<Probe> probes, List<ProbeEvidence> evidence) {}

    private final DeviceRuns runs;
    private final Snapshots snapshots;
    private final Clock clock;

    Prober(DeviceRuns runs, Snapshots snapshots, Clock clock) {
        this.runs = runs;
        this.snapshots = snapshots;
        this.clock = clock;
    }

    /** Runs the probes one at a time, so that none disturbs another's timings. */
    public List<Probe> all(Node node, List<ProbeRequest> plan, DoubleConsumer progress) {
        try (Batch batch = new Batch(node)) {
            return batch.inOrder(plan, progress, () -> false);
        }
    }

    /** Runs the probes one at a time, and ends early once {@code stop} is true. */
    public void until(BooleanSupplier stop, Node node, List<ProbeRequest> plan) {
        try (Batch batch = new Batch(node)) {
            batch.inOrder(plan, done -> {}, stop);
        }
    }

    /**
     * Probes several cards side by side, and stops at the first failure. One failure is enough to refuse an apply, and
     * each lost doorbell costs a full wait.
     */
    public Probed untilFailure(Node node, List<ProbeRequest> plan) {
        try (Batch batch = new Batch(node)) {
            List<Callable<List<Probe>>> cards = new ArrayList<>();
            plan.stream()
                    .collect(Collectors.groupingBy(ProbeRequest::device, LinkedHashMap::new, Collectors.toList()))
                    .values()
                    .forEach(card -> cards.add(() -> batch.inOrder(card, done -> {}, () -> batch.failed)));
            List<Probe> probes = Parallel.all("probe", CARDS_AT_ONCE, cards).stream()
                    .flatMap(List::stream)
                    .toList();
            return new Probed(probes, List.copyOf(batch.evidence));
        }
    }

    /**
     * Passes evidence to the snapshot: a fault at once, so that the verdict fails promptly, and the rest when the batch
     * ends, so that the verdict does not change with each probe.
     */
    private final class Batch implements AutoCloseable {
        private final Node node;
        private final List<ProbeEvidence> evidence = new ArrayList<>();
        private int handedOver;
        private volatile boolean failed;

        Batch(Node node) {
            this.node = node;
        }

        /** A card that has hung one probe would hang the rest, so they are not tried. */
        List<Probe> inOrder(List<ProbeRequest> plan, DoubleConsumer progress, BooleanSupplier stop) {
            List<Probe> probes = new ArrayList<>();
            Set<String> hung = new HashSet<>();
            for (ProbeRequest request : plan) {
                if (stop.getAsBoolean()) {
                    break;
                }
                int before = probes.size();
                DoubleConsumer share = done -> progress.accept((before + done) / plan.size());
                Probe probe = hung.contains(request.device())
                        ? Probe.notRun(request, "an earlier probe of this device hung", node.simulated())
                        : runs.run("doorbell", List.of(request), Probe.class, share, last -> false)
                                .get(0);
                if (probe.findings().stream().anyMatch(finding -> finding.is(Code.RUN_TIMEOUT))) {
                    hung.add(request.device());
                }
                note(request.combination(), probe);
                probes.add(probe);
            }
            return probes;
        }

        private synchronized void note(Combination way, Probe probe) {
            evidence.add(
                    probe.asEvidence(way, Basis.ofProbe(node, way.rail()).digest(), clock.instant(), Boot.uptimeMs()));
            if (probe.outcome() == Outcome.FAILED) {
                failed = true;
                handOver();
            }
        }

        @Override
        public void close() {
            handOver();
        }

        private synchronized void handOver() {
            if (handedOver < evidence.size()) {
                snapshots.add(List.copyOf(evidence.subList(handedOver, evidence.size())));
                handedOver = evidence.size();
            }
        }
    }

    /** The transport that a caller named, or else all that the agent can post on. */
    public static List<Transport> transports(@Nullable Transport named) {
        if (named == Transport.RC_GDA) {
            throw Refusal.of(
                    Code.BAD_VALUE,
                    "rc_gda posts from a GPU, so the agent cannot probe it.",
                    "Probe rc_mlx5 with mmioMode db, the same doorbell from the CPU.");
        }
        return named == null ? Transport.PROBED : List.of(named);
    }

    /** The finding for probes of which none passed and none failed. */
    public static Finding noDevice(List<? extends DeviceResult> probes) {
        String why = probes.isEmpty()
                ? "this node has no mlx5 device, or belfry.devices leaves none"
                : probes.stream()
                        .map(probe -> probe.device() + ": " + probe.reason())
                        .distinct()
                        .limit(4)
                        .collect(Collectors.joining("; "));
        return Finding.error(
                Code.NO_DEVICE,
                "No probe could run: " + why.replaceAll("\\.$", "") + ".",
                "Run belfry doctor to find the cause.");
    }
}
