package dev.belfry.health.verdict;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.common.text.Json;
import dev.belfry.model.effective.Addressing;
import dev.belfry.model.effective.Combination;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.effective.SetupPath;
import dev.belfry.model.effective.ThreadMode;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.machine.Rail;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.settings.Transport;
import dev.belfry.runs.probe.Coverage;
import dev.belfry.runs.probe.Evidence;
import dev.belfry.runs.probe.Tally;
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
import java.util.Optional;
import java.util.Random;
import java.util.Set;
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
            return Json.MAPPER.readValue("""
                    {"name": "%s", "firmware": "28.%d", "blueflameSize": 256, "threadDomain": true, "devx": true,
                     "ports": [{"number": 1, "state": "%s"}], "transports": {"gga_mlx5": {"available": false}}}
                    """.formatted(name, firmware, up ? "active" : "down"), Device.class);
        }
    }

    private final class History {
        final Random random;
        final List<Card> cards = List.of(new Card("mlx5_0"), new Card("mlx5_1"));
        final Map<Transport, MmioMode> modes = new HashMap<>();
        final VerdictFile file = new VerdictFile(directory.resolve("verdict"));
        Evidence evidence = new Evidence();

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
                default -> cards.forEach(each -> ways(each).forEach(way -> probe(each, way, false)));
            }
            evidence.forgetRailsMissingFrom(node());
        }

        void change(Card card, Runnable change) {
            change.run();
            card.passed.clear();
        }

        void restart() throws IOException {
            file.write(verdict(), Optional.empty(), evidence.entries().values());
            evidence = new Evidence();
            file.evidence(false).forEach(evidence::add);
        }

        void probe(Card card, Combination way, boolean killed) {
            if (!card.active()) {
                return;
            }
            Outcome outcome = killed
                    ? Outcome.INCONCLUSIVE
                    : card.broken.contains(way.mmioMode()) ? Outcome.FAILED : Outcome.PASSED;
            evidence.add(Probes.entry(way, outcome, Coverage.QUICK, 2048, node(), Instant.EPOCH));
            card.passed.remove(way);
            if (outcome == Outcome.PASSED) {
                card.passed.add(way);
                card.failed.remove(way);
                card.expected = true;
            } else if (outcome == Outcome.FAILED) {
                card.failed.add(way);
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
                return Verdict.Outcome.SKIPPED;
            }
            return counted.stream().allMatch(card -> card.passed.containsAll(ways(card)))
                    ? Verdict.Outcome.PASSED
                    : Verdict.Outcome.INCONCLUSIVE;
        }

        Verdict verdict() {
            String yaml = modes.entrySet().stream()
                    .map(mode -> mode.getKey().word() + ": {mmioMode: "
                            + mode.getValue().word() + "}")
                    .collect(Collectors.joining(", ", "transports: {", "}"));
            Map<Rail, Device> expected = cards.stream()
                    .filter(card -> card.expected)
                    .collect(Collectors.toMap(card -> new Rail(card.name, 1), Card::device));
            Tally tally =
                    Tally.of(new Resolver(Nodes.settings(yaml), node(), ThreadMode.ANY), expected, evidence.entries());
            return Verdict.of(
                    new Verdict.Facts(1, false, tally, List.of(), List.of()), Optional.empty(), Instant.EPOCH);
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
                assertThat(verdict.missing()).hasSize(verdict.required() - verdict.passed());
                seen.add(verdict.outcome());
            }
        }
        assertThat(seen).hasSize(4);
    }
}
