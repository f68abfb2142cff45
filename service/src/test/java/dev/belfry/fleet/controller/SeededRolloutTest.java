package dev.belfry.fleet.controller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.fleet.resources.NodeState;
import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.fleet.resources.PolicyStatus;
import dev.belfry.fleet.resources.PolicyStatus.Phase;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Rollouts in which nodes die, vanish, join and fail at random, and controllers die between any two writes. */
class SeededRolloutTest {
    private static final int SEEDS = Integer.getInteger("seeds", 80);

    private Random random;
    private ModelCluster fleet;
    private int joined;

    /** The nodes that this test has harmed after they began to change. It keeps this count apart from the planner's. */
    private final Set<String> casualties = new HashSet<>();

    @Test
    void theBudgetIsNeverExceededAndNoStopIsForgotten() {
        Map<Phase, Integer> endings = new EnumMap<>(Phase.class);
        for (int seed = 0; seed < SEEDS; seed++) {
            try {
                endings.merge(play(seed), 1, Integer::sum);
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("seed " + seed, e);
            }
        }
        assertThat(endings).containsKeys(Phase.COMPLETE, Phase.DEGRADED, Phase.STOPPED, Phase.REVERTED);
    }

    private Phase play(int seed) {
        random = new Random(seed * 7919L);
        joined = 2 + random.nextInt(9);
        casualties.clear();
        fleet = new ModelCluster(joined);
        fleet.hosts.keySet().forEach(node -> fleet.label(node, Map.of("rack", "r" + random.nextInt(2))));
        int budget = 1 + random.nextInt(4);
        int allowed = random.nextInt(3);
        fleet.policy(
                "p",
                "'maxUnavailable': %d, 'maxFailures': %d, 'revertOnFailure': %b, 'topologyKey': 'rack'"
                        .formatted(budget, allowed, random.nextInt(3) == 0));
        boolean canaryPassed = false;
        for (int step = 0; step < 50; step++) {
            Set<String> begun = new HashSet<>(fleet.assigned);
            if (random.nextInt(10) == 0) {
                fleet.changeLeader();
            }
            assertThat(statuses(fleet.plan()))
                    .as("the leader's plan, beside a new leader's")
                    .isEqualTo(statuses(fleet.planAfresh()));
            fleet.pass(1 + random.nextInt(4));

            List<String> changing = changing(false);
            canaryPassed |= fleet.transports.values().stream().anyMatch(node -> node.state() == NodeState.APPLIED);
            assertThat(changing).hasSizeLessThanOrEqualTo(canaryPassed ? budget : 1);
            if (casualties.size() > allowed) {
                assertThat(begun).as("no node begins after a stop").containsAll(fleet.assigned);
                assertThat(fleet.phase()).isIn(Phase.STOPPED, Phase.REVERTING, Phase.REVERTED);
            } else {
                assertThat(fleet.phase()).as("no stop without cause").isNotIn(Phase.STOPPED, Phase.REVERTING);
            }
            happen(changing);
        }
        return finish(allowed);
    }

    private void happen(List<String> changing) {
        String node = "n" + random.nextInt(joined);
        NodeTransport object = fleet.transports.get(node);
        boolean present = fleet.hosts.containsKey(node) && fleet.hosts.get(node).ready();
        boolean live = object != null && (object.state() == NodeState.SOAKING || object.state() == NodeState.APPLIED);
        boolean blamed = live && !fleet.status("p").completed();
        int dice = random.nextInt(24);
        if (dice == 0 && present) {
            boolean midway = object != null && object.state() == NodeState.SOAKING;
            fleet.hosts.remove(node);
            if (blamed || midway) {
                casualties.add(node);
            }
        } else if (dice == 1 && present && (blamed || !live)) {
            fleet.hosts.get(node).setStatus(ModelCluster.ready(false));
            if (blamed) {
                casualties.add(node);
            }
            fleet.settle();
        } else if (dice == 2 && fleet.hosts.containsKey(node)) {
            fleet.hosts.get(node).setStatus(ModelCluster.ready(true));
        } else if (dice == 3) {
            fleet.label("n" + joined++, Map.of("rack", "r" + random.nextInt(2)));
        } else if (dice == 4 && present && blamed && object.state() == NodeState.APPLIED) {
            casualties.add(node);
            fleet.verdict("failed", node);
            fleet.verdict("passed", node);
        } else if (!changing.isEmpty()) {
            String chosen = changing.get(random.nextInt(changing.size()));
            NodeState state = dice == 5 ? NodeState.FAILED : dice < 12 ? NodeState.SOAKING : NodeState.APPLIED;
            fleet.report(chosen, state, null);
            if (state == NodeState.FAILED) {
                casualties.add(chosen);
            }
        }
    }

    /** Every node that is left comes back, and does as it is told. */
    private Phase finish(int allowed) {
        fleet.hosts.values().forEach(host -> host.setStatus(ModelCluster.ready(true)));
        fleet.settle();
        while (!fleet.underway().isEmpty()) {
            String node = fleet.underway().get(0);
            fleet.answer(changing(true).contains(node) ? NodeState.REVERTED : NodeState.APPLIED, node);
        }
        if (casualties.size() <= allowed) {
            assertThat(fleet.assigned).containsAll(fleet.hosts.keySet());
            assertThat(fleet.status("p").failures())
                    .extracting(PolicyStatus.Failure::node)
                    .containsExactlyInAnyOrderElementsOf(casualties);
        } else if (fleet.phase() == Phase.REVERTED) {
            assertThat(fleet.hosts.keySet())
                    .extracting(node -> fleet.transports.get(node).report().settingsDigest())
                    .doesNotContain(fleet.status("p").settingsDigest());
        } else {
            assertThat(fleet.phase()).isEqualTo(Phase.STOPPED);
        }
        return fleet.phase();
    }

    /** The nodes that are up, and on their way to the new settings or back from them. */
    private List<String> changing(boolean back) {
        return fleet.underway().stream()
                .filter(node -> fleet.hosts.get(node).ready()
                        && fleet.transports.get(node).spec().revert() == back)
                .toList();
    }

    private static List<PolicyStatus> statuses(Plan plan) {
        return plan.steps().stream().map(Plan.Step::status).toList();
    }
}
