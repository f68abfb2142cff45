package dev.belfry.fleet.controller;

import static dev.belfry.fleet.resources.NodeState.APPLIED;
import static dev.belfry.fleet.resources.NodeState.APPLYING;
import static dev.belfry.fleet.resources.NodeState.SOAKING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.fleet.resources.PeerOffer;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WitnessesTest {
    private ModelCluster fleet;

    private void begin(int nodes, String spec) {
        fleet = new ModelCluster(nodes);
        fleet.hosts
                .keySet()
                .forEach(node ->
                        fleet.amend(node, "'verdict': {'outcome': 'passed', 'cause': ''}, 'observedGeneration': 1"));
        fleet.edit(spec);
    }

    /** A changing node makes an offer, whose id is its name and the number of the try. */
    private void offer(String node, String... unreached) {
        fleet.report(node, APPLYING, null);
        String tried = Stream.of(unreached).map(name -> "'" + name + "'").collect(Collectors.joining(","));
        fleet.amend(
                node,
                "'witness': {'offer': {'id': '%1$s-%2$d', 'node': '%1$s', 'addresses': 'of %1$s'}, 'reached': '', 'unreached': [%3$s]}"
                        .formatted(node, unreached.length, tried));
    }

    private void answer(String witness, String addresses) {
        fleet.amend(
                witness,
                "'witnessing': {'id': '%s', 'node': '%s', 'addresses': '%s'}"
                        .formatted(
                                fleet.transports.get(witness).witnessRequest().id(), witness, addresses));
    }

    private List<String> asked(String id) {
        return fleet.transports.values().stream()
                .filter(node -> node.witnessRequest() != null
                        && node.witnessRequest().id().equals(id))
                .map(NodeTransport::name)
                .toList();
    }

    private PeerOffer reply(String node) {
        return fleet.transports.get(node).witnessReply();
    }

    @Test
    void addressesGoToAnUnchangedNeighbourAndBack() {
        begin(4, "");
        fleet.answer(APPLIED, "n0");
        offer("n1");
        assertThat(asked("n1-0")).containsExactly("n2");
        assertThat(fleet.transports.get("n2").witnessRequest().addresses()).isEqualTo("of n1");
        assertThat(reply("n1")).isNull();
        answer("n2", "of n2");
        assertThat(reply("n1")).isEqualTo(new PeerOffer("n1-0", "n2", "of n2"));
    }

    @Test
    void aWitnessThatWasNotReachedIsNotTriedAgainNorGivenToTheNextNode() {
        begin(5, "'maxUnavailable': 2, 'canaryNodes': 2");
        offer("n0");
        answer("n2", "of n2");
        offer("n0", "n2");
        assertThat(asked("n0-1")).containsExactly("n3");
        offer("n1");
        assertThat(asked("n1-0")).containsExactly("n4");
    }

    @Test
    void aNodeThatIsAwayOrHasAFaultIsNoWitness() {
        begin(4, "");
        fleet.setReady("n1", false);
        fleet.amend("n2", "'verdict': {'outcome': 'failed', 'cause': ''}");
        offer("n0");
        assertThat(asked("n0-0")).containsExactly("n3");
    }

    @Test
    void aNodeIsToldWhenItsWitnessDeclinesAndWhenNoneIsLeft() {
        begin(2, "");
        offer("n0");
        answer("n1", "");
        assertThat(reply("n0")).isEqualTo(new PeerOffer("n0-0", "n1", ""));
        offer("n0", "n1");
        assertThat(reply("n0")).isEqualTo(new PeerOffer("n0-1", "", ""));

        fleet.report("n0", APPLIED, null);
        fleet.amend("n0", "'witness': {'reached': '', 'unreached': ['n1']}");
        assertThat(fleet.condition("Witnessed").message())
                .isEqualTo("n0 proved the settings on loopback alone, with no witness.");
    }

    @Test
    void aNodeOnWhichNothingWasProbedIsNotSaidToHaveProvedAnything() {
        begin(1, "");
        fleet.report("n0", APPLIED, null);
        fleet.amend(
                "n0", "'witness': {'reached': '', 'unreached': []}, 'verdict': {'outcome': 'skipped', 'cause': ''}");
        assertThat(fleet.condition("Witnessed").message())
                .startsWith("Nothing was probed on n0")
                .doesNotContain("proved");
    }

    @Test
    void aWitnessThatStaysSilentIsPassedOverAtTheNextOffer() {
        begin(3, "");
        offer("n0");
        fleet.amend(
                "n0",
                "'witness': {'offer': {'id': 'again', 'node': 'n0', 'addresses': 'a'}, 'reached': '', 'unreached': []}");
        assertThat(asked("again")).containsExactly("n2");
    }

    @Test
    void aFewNodesTakeTurnsAtTheOneUnchangedWitness() {
        begin(4, "'maxUnavailable': 3, 'canaryNodes': 3");
        fleet.answer(SOAKING, "n0");
        offer("n1");
        offer("n2");
        assertThat(asked("n2-0")).isEmpty();
        answer("n3", "of n3");
        fleet.answer(SOAKING, "n1");
        assertThat(asked("n2-0")).containsExactly("n3");
    }

    @Test
    void aLongQueueUsesChangedNodesToo() {
        begin(11, "'maxUnavailable': 10, 'canaryNodes': 10");
        fleet.answer(SOAKING, "n0");
        fleet.underway().stream().skip(1).forEach(this::offer);
        assertThat(fleet.transports.get("n0").witnessRequest()).isNotNull();
    }
}
