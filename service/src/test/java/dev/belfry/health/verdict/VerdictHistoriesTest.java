package dev.belfry.health.verdict;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.model.effective.Addressing;
import dev.belfry.model.effective.Combination;
import dev.belfry.model.effective.SetupPath;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.machine.Rail;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.verdict.Assessment;
import dev.belfry.model.verdict.Coverage;
import dev.belfry.model.verdict.Evidence;
import dev.belfry.model.verdict.Snapshot;
import dev.belfry.model.verdict.Verdict;
import dev.belfry.testing.Nodes;
import dev.belfry.testing.Probes;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Plays seeded histories of applies, probes, faults, restarts and cards that come and go. A plain record of what has
 * happened to each card, kept here, says what the verdict must be after every step.
 */
class VerdictHistoriesTest {
    private static final List<Transport> TRANSPORTS = List.of(Transport.RC_MLX5, Transport.DC_MLX5, Transport.UD_MLX5);
    private static final List<MmioMode> MODES = List.of(MmioMode.DB, MmioMode.BF_POST_MT);

    @TempDir
    Path directory;

    private static final class Card {
        final String name;
        final Set<MmioMode> broken = new HashSet<>();
        final Set<Combination> passed = new HashSet<>();
        final Set<Combination> failed = new HashSet<>();
        boolean present = true;
        boolean up = true;
        boolean expected;
        int firmware;

        Card(String name) {
            this.name = name;
        }

        boolean active() {
            return present && up;
        }

        Device device() {
            return Probes.card(name, up ? "active" : "down", firmware);
        }
    }

    private final class History {
        final Random random;
        final List<Card> cards = List.of(new Card("mlx5_0"), new Card("mlx5_1"));
        final Map<Transport, MmioMode> modes = new HashMap<>();
        final VerdictFile file = new VerdictFile(directory.resolve("verdict"), directory);
        Evidence evidence = Evidence.NONE;
        long uptimeMs;
        /** The modes and the cards under which a job last passed, unless something has happened since. */
        String jobPassedOn;

        History(long seed) {
            random = new Random(seed);
            TRANSPORTS.forEach(transport -> modes.put(transport, MmioMode.DB));
        }

        void step() throws IOException {
            Card card = any(cards);
            switch (random.nextInt(20)) {
                case 0, 1 -> modes.put(any(TRANSPORTS), any(MODES));
                case 2 -> card.broken.add(any(MODES));
                case 3, 4, 5 -> card.broken.clear();
                case 6 -> change(card, () -> card.up = false);
                case 7 -> change(card, () -> card.present = false);
                case 8 -> change(card, () -> card.firmware++);
                case 9, 10, 11 -> card.present = card.up = true;
                case 12 -> cards.forEach(each -> each.expected = each.active());
                case 13 -> restart();
                case 14 -> probe(card, any(ways(card)), true);
                case 15 -> probe(card, any(ways(card)), false);
                case 16 -> runJob();
                default -> {
                    cards.forEach(each -> ways(each).forEach(way -> probe(each, way, false)));
                    runJob();
                }
            }
            evidence = Evidence.stillApplying(snapshot());
            if (!situation().equals(jobPassedOn)) {
                jobPassedOn = null;
            }
        }

        void runJob() {
            evidence = Evidence.afterJob(snapshot(), Probes.job(snapshot(), Outcome.PASSED, null, ++uptimeMs));
            jobPassedOn = situation();
        }

        String situation() {
            return new TreeMap<>(modes) + " "
                    + cards.stream()
                            .filter(Card::active)
                            .map(card -> card.name + card.firmware)
                            .toList();
        }

        void change(Card card, Runnable change) {
            change.run();
            card.passed.clear();
        }

        void restart() throws IOException {
            file.write(verdict(), OptionalLong.empty(), snapshot());
            evidence = file.evidence(false);
        }

        void probe(Card card, Combination way, boolean killed) {
            if (!card.active()) {
                return;
            }
            Outcome outcome = killed
                    ? Outcome.INCONCLUSIVE
                    : card.broken.contains(way.mmioMode()) ? Outcome.FAILED : Outcome.PASSED;
            evidence = Evidence.afterProbes(
                    snapshot(), List.of(Probes.entry(way, outcome, Coverage.QUICK, 2048, node(), ++uptimeMs)));
            card.passed.remove(way);
            if (outcome == Outcome.PASSED) {
                card.passed.add(way);
                card.failed.remove(way);
                card.expected = true;
            } else if (outcome == Outcome.FAILED) {
                card.failed.add(way);
                card.passed.retainAll(ways(card));
                jobPassedOn = null;
            }
        }

        /** Each transport's own mode on each path, and on the verbs path ud_mlx5's too, whose register it shares. */
        List<Combination> ways(Card card) {
            return TRANSPORTS.stream()
                    .flatMap(transport -> Stream.of(
                            way(
                                    card,
                                    transport,
                                    transport == Transport.UD_MLX5 ? SetupPath.VERBS : SetupPath.DEVX,
                                    transport),
                            way(card, transport, SetupPath.VERBS, transport),
                            way(card, transport, SetupPath.VERBS, Transport.UD_MLX5)))
                    .distinct()
                    .toList();
        }

        Combination way(Card card, Transport transport, SetupPath path, Transport modeOf) {
            return new Combination(
                    new Rail(card.name, 1),
                    transport,
                    path,
                    modes.get(modeOf),
                    BfCopyMode.GENERIC,
                    false,
                    Addressing.DEFAULT);
        }

        Verdict.Outcome due() {
            List<Card> counted = cards.stream()
                    .filter(card -> card.active() || card.expected)
                    .toList();
            if (counted.stream().anyMatch(card -> !card.active() || !Collections.disjoint(card.failed, ways(card)))) {
                return Verdict.Outcome.FAILED;
            } else if (counted.isEmpty()) {
                return cards.stream().anyMatch(card -> card.present) ? Verdict.Outcome.FAILED : Verdict.Outcome.SKIPPED;
            }
            return jobPassedOn != null && counted.stream().allMatch(card -> card.passed.containsAll(ways(card)))
                    ? Verdict.Outcome.PASSED
                    : Verdict.Outcome.INCONCLUSIVE;
        }

        Verdict verdict() {
            return Verdict.of(snapshot(), Assessment.of(snapshot()), Instant.EPOCH);
        }

        Snapshot snapshot() {
            String yaml = modes.entrySet().stream()
                    .map(mode -> mode.getKey().word() + ": {mmioMode: "
                            + mode.getValue().word() + "}")
                    .collect(Collectors.joining(", ", "transports: {", "}"));
            Map<Rail, Device> expected = cards.stream()
                    .filter(card -> card.expected)
                    .collect(Collectors.toMap(card -> new Rail(card.name, 1), Card::device));
            return Probes.snapshot(node(), yaml, expected, evidence);
        }

        Node node() {
            return Nodes.of(Nodes.X86, 256, true)
                    .with(cards.stream()
                            .filter(card -> card.present)
                            .map(Card::device)
                            .toList());
        }

        <T> T any(List<T> choices) {
            return choices.get(random.nextInt(choices.size()));
        }
    }

    @Test
    void theVerdictIsWhatTheHistoryWarrantsAfterEveryStep() throws IOException {
        Set<Verdict.Outcome> seen = new HashSet<>();
        for (long seed = 0; seed < 30; seed++) {
            History history = new History(seed);
            for (int step = 0; step < 40; step++) {
                history.step();
                Verdict verdict = history.verdict();

                assertThat(verdict.outcome()).as("seed %d, step %d", seed, step).isEqualTo(history.due());
                assertThat(verdict.missing())
                        .filteredOn(each -> each.transport() != null)
                        .hasSize(verdict.required() - verdict.passed());
                seen.add(verdict.outcome());
            }
        }
        assertThat(seen).hasSize(4);
    }
}
