package dev.belfry.fleet.controller;

import static dev.belfry.fleet.resources.NodeState.APPLIED;
import static dev.belfry.fleet.resources.NodeState.FAILED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.fleet.resources.PolicyStatus.Phase;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The fields of a policy that shape its waves. */
class WavesTest {
    private final ModelCluster fleet = new ModelCluster(6);

    @Test
    void noWaveIsLargerThanTheCanariesUntilThatManyHaveTheSettings() {
        fleet.edit("'maxUnavailable': 4, 'canaryNodes': 2, 'maxFailures': 1");
        assertThat(fleet.underway()).containsExactly("n0", "n1");
        fleet.answer(APPLIED, "n0");
        fleet.answer(FAILED, "n1");
        assertThat(fleet.underway()).containsExactly("n2");
        fleet.answer(APPLIED, "n2");
        assertThat(fleet.underway()).containsExactly("n3", "n4", "n5");
    }

    @Test
    void withNoFailureAllowedOneStopsALargeRollout() {
        fleet.edit("'maxUnavailable': 3, 'canaryNodes': 3");
        fleet.answer(FAILED, "n0");
        fleet.answer(APPLIED, "n1", "n2");
        assertThat(fleet.phase()).isEqualTo(Phase.STOPPED);
        assertThat(fleet.assigned).hasSize(3);
    }

    @Test
    void allowedFailuresTakeNoRoomFromTheWaves() {
        fleet.edit("'maxFailures': '34%'");
        fleet.answer(FAILED, "n0", "n1");
        assertThat(fleet.underway()).containsExactly("n2");
        fleet.answer(FAILED, "n2");
        assertThat(fleet.phase()).isEqualTo(Phase.STOPPED);
    }

    @Test
    void aWaveKeepsToOneRackAndARackIsFinishedFirst() {
        List.of("n0", "n2", "n4").forEach(node -> fleet.label(node, Map.of("rack", "a")));
        List.of("n1", "n3").forEach(node -> fleet.label(node, Map.of("rack", "b")));
        fleet.edit("'maxUnavailable': 2, 'topologyKey': 'rack'");
        List<List<String>> waves = new ArrayList<>();
        while (!fleet.underway().isEmpty()) {
            waves.add(fleet.underway());
            fleet.answer(APPLIED, fleet.underway().toArray(String[]::new));
        }
        assertThat(waves).hasToString("[[n5], [n0, n2], [n4], [n1, n3]]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            In           | '8'      | [n0]
            NotIn        | '8'      | [n1, n2, n3, n4, n5]
            Exists       | ""       | [n0, n1, n2]
            DoesNotExist | ""       | [n3, n4, n5]
            Gt           | '4'      | [n0]
            Lt           | '8'      | [n1]
            """)
    void anExpressionSelectsAsTheSchedulerWould(String operator, String values, String selected) {
        fleet.label("n0", Map.of("cards", "8"));
        fleet.label("n1", Map.of("cards", "4"));
        fleet.label("n2", Map.of("cards", "many"));
        fleet.edit(
                "'maxUnavailable': 9, 'canaryNodes': 9, 'matchExpressions': [{'key': 'cards', 'operator': '%s', 'values': [%s]}]"
                        .formatted(operator, values));
        assertThat(fleet.underway()).hasToString(selected);
    }

    @Test
    void throughDyingControllersAndNodesEveryLimitHoldsAndEveryNodeIsReachedOnce() {
        for (int seed = 0; seed < 60; seed++) {
            Random random = new Random(seed);
            ModelCluster model = new ModelCluster(1 + random.nextInt(12));
            List<String> names = List.copyOf(model.hosts.keySet());
            names.forEach(node -> model.label(node, Map.of("rack", "r" + random.nextInt(3))));
            List<String> away = new ArrayList<>(
                    names.stream().filter(node -> random.nextInt(4) == 0).toList());
            away.forEach(node -> model.setReady(node, false));
            int budget = 1 + random.nextInt(4);
            int canaries = 1 + random.nextInt(2);
            model.policy(
                    "p",
                    "'maxUnavailable': %d, 'canaryNodes': %d, 'maxFailures': 99, 'topologyKey': 'rack'"
                            .formatted(budget, canaries));
            int applied = 0;
            while (model.pass(1 + random.nextInt(3)) > 0 || !model.underway().isEmpty() || !away.isEmpty()) {
                List<String> underway = model.underway();
                assertThat(underway)
                        .as("seed %d", seed)
                        .noneMatch(away::contains)
                        .hasSizeLessThanOrEqualTo(applied < canaries ? Math.min(budget, canaries - applied) : budget);
                assertThat(underway.stream()
                                .map(node -> model.hosts.get(node).labels().get("rack"))
                                .distinct())
                        .as("seed %d", seed)
                        .hasSizeLessThan(2);
                if (!away.isEmpty() && random.nextInt(6) == 0) {
                    model.setReady(away.remove(0), true);
                } else if (!underway.isEmpty()) {
                    boolean fails = random.nextInt(5) == 0;
                    applied += fails ? 0 : 1;
                    model.report(underway.get(random.nextInt(underway.size())), fails ? FAILED : APPLIED, null);
                }
            }
            assertThat(model.assigned).as("seed %d", seed).containsExactlyInAnyOrderElementsOf(names);
        }
    }
}
