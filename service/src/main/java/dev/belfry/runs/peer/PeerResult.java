package dev.belfry.runs.peer;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.Json;
import dev.belfry.model.machine.Outcome;
import dev.belfry.runs.Run;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What both sides' runs say together, as this node sees it. A pair passes only if it passed at both ends.
 *
 * @param runs this node's runs, one a round
 * @param peerRuns the peer's, in the same order
 * @param job as the end that fared worse saw it
 */
public record PeerResult(
        Outcome outcome,
        boolean simulated,
        List<Long> runs,
        List<Long> peerRuns,
        List<PeerPair> pairs,
        @Nullable PeerJob job,
        List<Finding> findings) {
    /** Joins this node's runs with the peer's. All of them must have ended. */
    public static PeerResult of(List<Run> ours, List<Run> theirs) {
        List<PeerPair> mirrored = pairs(theirs).toList();
        List<PeerPair> pairs = pairs(ours)
                .map(pair -> mirrored.stream()
                        .filter(other -> pair.outcome() == Outcome.PASSED || other.outcome() == Outcome.FAILED)
                        .filter(other -> pair.mirrors(other) && pair.outcome() != other.outcome())
                        .findFirst()
                        .map(pair::withOutcomeOf)
                        .orElse(pair))
                .sorted(Comparator.comparing(PeerPair::device)
                        .thenComparing(PeerPair::port)
                        .thenComparing(PeerPair::peerDevice)
                        .thenComparing(PeerPair::peerPort))
                .toList();

        // Both ends word a finding about a pair alike, so it is kept once.
        Map<String, Finding> findings = new LinkedHashMap<>();
        List<Run> all = new ArrayList<>(ours);
        all.addAll(theirs);
        for (Run run : all) {
            run.findings().forEach(finding -> findings.putIfAbsent(finding.message(), finding));
        }
        return new PeerResult(
                Outcome.of(all.stream().map(Run::outcome)),
                all.stream().anyMatch(Run::simulated),
                ours.stream().map(Run::id).toList(),
                theirs.stream().map(Run::id).toList(),
                pairs,
                job(all).orElse(null),
                List.copyOf(findings.values()));
    }

    static Stream<PeerPair> pairs(List<Run> runs) {
        return reports(runs).flatMap(report -> report.pairs().stream());
    }

    static Optional<PeerJob> job(List<Run> runs) {
        return reports(runs)
                .flatMap(report -> Stream.ofNullable(report.job()))
                .min(Comparator.comparing(PeerJob::outcome));
    }

    private static Stream<PeerReport> reports(List<Run> runs) {
        return runs.stream()
                .filter(run -> run.result() != null && run.result().isObject())
                .map(run -> Json.MAPPER.treeToValue(run.result(), PeerReport.class));
    }
}
