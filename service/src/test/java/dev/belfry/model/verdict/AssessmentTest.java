package dev.belfry.model.verdict;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.Json;
import dev.belfry.model.effective.NodeFiles;
import dev.belfry.model.machine.AgentStatus;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.machine.Rail;
import dev.belfry.model.ucxconf.ConfFile;
import dev.belfry.testing.Probes;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Takes one thing at a time from a node that has earned {@code passed}. */
class AssessmentTest {
    private static final Device CARD = Probes.card("mlx5_0", "active", 1);
    private static final Snapshot PASSED = Probes.proved(on(Probes.node(CARD), "mmioMode: db"), 10);
    private static final Build BUILD = PASSED.builds().get(0);

    static Stream<Arguments> oneThingLess() {
        Node node = PASSED.node();
        Evidence evidence = PASSED.evidence();
        Finding unread = Finding.warning(Code.FILE_NOT_READ, "No job reads it.", "Move it.");
        NodeFiles withSiteLine = new NodeFiles(
                List.of(new ConfFile("/opt/ucx/etc/ucx/ucx.conf", "UCX_RNDV_THRESH=8\n".getBytes(UTF_8))),
                BUILD.files().published(),
                List.of());
        AgentStatus down = new AgentStatus(AgentStatus.State.DOWN, true, null, null, 1, "it exited");
        return Stream.of(
                arguments(Missing.Cause.NO_JOB, PASSED.with(new Evidence(evidence.probes(), Map.of()))),
                arguments(
                        Missing.Cause.NO_JOB,
                        with(BUILD, new Build("conda", node.ucx(), "", null, BUILD.files(), List.of()))),
                arguments(
                        Missing.Cause.NO_JOB,
                        with(new Build("", node.ucx(), "a new libucp", null, BUILD.files(), List.of()))),
                arguments(Missing.Cause.NO_JOB, with(new Build("", node.ucx(), "", null, withSiteLine, List.of()))),
                arguments(
                        Missing.Cause.NO_JOB,
                        PASSED.with(
                                evidence.with(List.of(), List.of(Probes.job(PASSED, Outcome.INCONCLUSIVE, null, 11))))),
                arguments(Missing.Cause.UNPROBED, PASSED.with(new Evidence(Map.of(), evidence.jobs()))),
                arguments(
                        Missing.Cause.NOT_READ,
                        with(new Build("", node.ucx(), "", null, BUILD.files(), List.of(unread)))),
                arguments(
                        Missing.Cause.LEFT_ALONE,
                        with(new NodeReading(node, List.of(Probes.card("mlx5_1", "active", 1)), Map.of(), false))),
                arguments(Missing.Cause.OUT_OF_DATE, with(new NodeReading(node, List.of(), Map.of(), true))),
                arguments(
                        Missing.Cause.OUT_OF_DATE, with(new NodeReading(node.with(down), List.of(), Map.of(), false))));
    }

    @ParameterizedTest(name = "{index}: {0}")
    @MethodSource("oneThingLess")
    void whatIsUnknownIsNeverAPass(Missing.Cause cause, Snapshot less) {
        assertThat(Assessment.of(PASSED).outcome()).isEqualTo(Verdict.Outcome.PASSED);

        Assessment assessment = Assessment.of(less);

        assertThat(assessment.outcome()).isEqualTo(Verdict.Outcome.INCONCLUSIVE);
        assertThat(assessment.missing()).extracting(Missing::cause).containsOnly(cause);
    }

    @Test
    void anExpectedRailThatLosesItsAddressIsLostAndOneThatNeverHadItIsNotRequired() {
        String card = """
                {"name": "%s", "ports": [{"number": 1, "state": "active", "linkLayer": "ethernet", "gids": [%s]}]}
                """;
        Device first = Json.MAPPER.readValue(card.formatted("mlx5_0", "{\"index\": 3}"), Device.class);
        Device before = Json.MAPPER.readValue(card.formatted("mlx5_1", "{\"index\": 3}"), Device.class);
        Device after = Json.MAPPER.readValue(card.formatted("mlx5_1", "{\"index\": 0}"), Device.class);
        Function<Device, Assessment> onceSeenAs = known -> Assessment.of(Probes.proved(
                Probes.snapshot(
                        Probes.node(first, after),
                        "ucx: {IB_GID_INDEX: 3}",
                        Map.of(new Rail("mlx5_1", 1), known),
                        Evidence.NONE),
                10));

        assertThat(onceSeenAs.apply(before).faults())
                .map(Finding::message)
                .containsExactly(
                        "Jobs expect the rail mlx5_1:1, but it has no GID 3, which UCX_IB_GID_INDEX asks for.");
        assertThat(onceSeenAs.apply(after).outcome()).isEqualTo(Verdict.Outcome.PASSED);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "down   | {}                                  | false | FAILED",
                "down   | {}                                  | true  | SKIPPED",
                "down   | ucx: {TLS: 'tcp,sm'}                | false | SKIPPED",
                "active | ucx: {NET_DEVICES: eth0}            | false | SKIPPED",
                "active | ucx: {TLS: 'rc_v,sm'}               | false | INCONCLUSIVE",
                "active | {}                                  | true  | INCONCLUSIVE"
            })
    void aNodeIsSkippedOnlyOnTheSitesWord(String port, String yaml, boolean expectsNone, Verdict.Outcome outcome) {
        Snapshot node = on(Probes.node(Probes.card("mlx5_0", port, 1)), yaml);

        Snapshot snapshot = new Snapshot(
                node.published(),
                node.reading(),
                new Expected(Map.of(), expectsNone),
                List.of(),
                node.threads(),
                node.builds(),
                node.evidence());

        assertThat(Assessment.of(snapshot).outcome()).isEqualTo(outcome);
    }

    @ParameterizedTest
    @CsvSource({"active, 2, INCONCLUSIVE", "down, 1, INCONCLUSIVE", "down, 2, FAILED", "active, 3, FAILED"})
    void aCountOfRailsFailsANodeThatHasNeverSeenThemAll(String second, int count, Verdict.Outcome outcome) {
        Snapshot node = on(Probes.node(Probes.card("mlx5_0", "active", 1), Probes.card("mlx5_1", second, 1)), "{}");

        Snapshot snapshot = new Snapshot(
                node.published(),
                node.reading(),
                new Expected(Map.of(), false, count),
                List.of(),
                node.threads(),
                node.builds(),
                node.evidence());

        assertThat(Assessment.of(snapshot).outcome()).isEqualTo(outcome);
    }

    @Test
    void aNodeWithNoCardIsSkippedUnlessItsOnlyCardIsLeftAlone() {
        Node bare = Probes.node();

        assertThat(Assessment.of(on(bare, "{}")).outcome()).isEqualTo(Verdict.Outcome.SKIPPED);
        assertThat(Assessment.of(with(new NodeReading(bare, List.of(CARD), Map.of(), false)))
                        .outcome())
                .isEqualTo(Verdict.Outcome.INCONCLUSIVE);
    }

    private static Snapshot on(Node node, String yaml) {
        return Probes.snapshot(node, yaml, Map.of(), Evidence.NONE);
    }

    private static Snapshot with(Build... builds) {
        return new Snapshot(
                PASSED.published(),
                PASSED.reading(),
                PASSED.expected(),
                List.of(),
                PASSED.threads(),
                List.of(builds),
                PASSED.evidence());
    }

    private static Snapshot with(NodeReading reading) {
        return new Snapshot(
                PASSED.published(),
                reading,
                PASSED.expected(),
                List.of(),
                PASSED.threads(),
                PASSED.builds(),
                PASSED.evidence());
    }
}
