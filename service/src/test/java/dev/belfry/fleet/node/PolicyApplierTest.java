package dev.belfry.fleet.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belfry.apply.Applier;
import dev.belfry.fleet.client.FleetProperties;
import dev.belfry.fleet.resources.NodeAssignment;
import dev.belfry.fleet.resources.NodeState;
import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.fleet.resources.PeerOffer;
import dev.belfry.fleet.resources.WitnessProof;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.SettingsPatch;
import dev.belfry.node.agent.Agent;
import dev.belfry.node.platform.Platform;
import dev.belfry.runs.Runs;
import dev.belfry.runs.peer.Peers;
import dev.belfry.store.revisions.Revisions;
import dev.belfry.store.revisions.Verify;
import dev.belfry.testing.Nodes;
import dev.belfry.testing.TestService;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A node's side of a rollout, on a real service whose agent the test can swap for a faulty one. */
class PolicyApplierTest {
    private static final Settings DB = SettingsPatch.readSettings("mmioMode: db".getBytes(UTF_8));
    private static final Settings EARLIER = SettingsPatch.readSettings("mmioMode: auto".getBytes(UTF_8));

    @TempDir
    static Path directory;

    private static TestService service;
    private static Process agent;
    private static int witnessWaitSeconds;

    private PolicyHold hold;
    private PolicyApplier policyApplier;
    private long generation;

    @BeforeAll
    static void start() {
        service = new TestService(TestService.withUcx())
                .start("--belfry.agent.socket=" + directory.resolve("agent.sock"));
    }

    @AfterAll
    static void stop() throws IOException {
        service.close();
        agent.destroy();
    }

    @BeforeEach
    void beginHealthy() throws IOException {
        runAgent();
        service.admin().put("config", "mmioMode: auto").ok();
        Files.deleteIfExists(directory.resolve("fleet.json"));
        witnessWaitSeconds = 30;
        restart();
    }

    @Test
    void aFaultThatAppearsDuringTheSoakFailsTheNodeOnceAndARevertGoesBack() throws IOException {
        NodeAssignment assignment = assign(1);
        policyApplier.advance();
        assertThat(hold.progress().state()).isEqualTo(NodeState.SOAKING);

        runAgent("--fault=lost-doorbell");
        finish();
        assertThat(hold.progress().findings().get(0).code()).isEqualTo("doorbell_lost");

        runAgent();
        restart();
        policyApplier.accept(object(assignment));
        finish();
        assertThat(hold.progress().state())
                .as("the same assignment is never tried again")
                .isEqualTo(NodeState.FAILED);

        generation++;
        policyApplier.accept(object(assignment.reverted()));
        finish();
        assertThat(hold.progress().state()).isEqualTo(NodeState.REVERTED);
        assertThat(current()).isEqualTo(EARLIER);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            virtual-function | UCX_NET_DEVICES: "mlx5_0:1" | true
            virtual-function | UCX_IB_GID_INDEX: "0"       | true
            virtual-function | UCX_IB_GID_INDEX: auto      | false
            adapter          | UCX_IB_GID_INDEX: "0"       | false
            """)
    void whatDiffersBetweenPodsIsRefusedOnAVirtualFunction(String role, String key, boolean refused)
            throws IOException {
        runAgent("--role=" + role);
        Settings settings = SettingsPatch.readSettings(("ucx: {" + key + "}").getBytes(UTF_8));
        policyApplier.accept(object(new NodeAssignment(
                "p", settings, settings.digest(), List.of(), Verify.NONE, false, 0, 1, 0, false, 1, 0, false, false)));
        finish();

        assertThat(hold.progress().state()).isEqualTo(refused ? NodeState.FAILED : NodeState.APPLIED);
        assertThat(hold.progress().findings().stream()
                        .anyMatch(finding -> finding.code().equals("differs_between_pods")))
                .isEqualTo(refused);
    }

    @Test
    void aRestartDoesNotCutASoakShort() {
        assign(3600);
        policyApplier.advance();
        restart();

        assertThat(policyApplier.advance()).get().matches(left -> left.toMinutes() >= 50);
        assertThat(hold.progress().state()).isEqualTo(NodeState.SOAKING);
    }

    @Test
    void aForcedRollbackDuringTheSoakIsReportedAndNotUndone() {
        long before = service.bean(Revisions.class).current().revision();
        assign(1);
        policyApplier.advance();
        service.admin()
                .post("revisions/" + before + "/restore?force=true", null)
                .ok();
        finish();

        assertThat(hold.progress().stateWith(current())).isEqualTo(NodeState.OVERRIDDEN);
        assertThat(current()).isEqualTo(EARLIER);
    }

    @Test
    void settingsThatBreakAPairWithEachWitnessArePublishedNowhere() throws IOException {
        // The witness's port has the default partition alone.
        runAgent("--node=42", "--pkeys=0xffff,0x8001");
        try (TestService witness =
                new TestService(TestService.withUcx(), "--belfry.simulation.options=--node=41").start()) {
            NodeAssignment assignment = assign(Nodes.settings("ucx: {IB_PKEY: 0x1}"), 0, true);

            reply(assignment, "declines", offer -> "");
            reply(assignment, "b", offer -> serve(witness, offer));
            reply(assignment, "c", offer -> serve(witness, offer));
        }

        assertThat(hold.progress().state()).isEqualTo(NodeState.FAILED);
        assertThat(hold.progress().findings().get(0).code()).isEqualTo("peer_unreachable");
        assertThat(hold.progress().findings().get(0).message()).contains("no witness, of declines, b, c.", "partition");
        assertThat(hold.progress().proof().offer()).isNull();
        assertThat(current()).isEqualTo(EARLIER);
    }

    @Test
    void settingsUnderWhichNoJobRunsWithAnUnchangedNodeArePublishedNowhere() throws IOException {
        runAgent("--node=42");
        try (TestService witness =
                new TestService(TestService.withUcx(), "--belfry.simulation.options=--node=41").start()) {
            NodeAssignment assignment = assign(Nodes.settings("ucx: {UNIFIED_MODE: 'y'}"), 0, true);

            reply(assignment, "b", offer -> serve(witness, offer));
            reply(assignment, "", offer -> "");
        }

        assertThat(hold.progress().state()).isEqualTo(NodeState.FAILED);
        assertThat(hold.progress().findings().get(0).message()).contains("no witness, of b.", "A job under UCX");
        assertThat(current()).isEqualTo(EARLIER);
    }

    @ParameterizedTest
    @CsvSource({"--subnet=7@mlx5_1, b", "--subnet=7, ''"})
    void aPairThatFailsUnderTheSettingsInForceTooStopsNothing(String elsewhere, String reached) throws IOException {
        runAgent("--node=42", "--devices=2", elsewhere);
        try (TestService witness = new TestService(
                        TestService.withUcx(), "--belfry.simulation.options=--node=41,--devices=2,--subnet=8@mlx5_1")
                .start()) {
            NodeAssignment assignment = assign(0, true);

            reply(assignment, "b", offer -> serve(witness, offer));
            reply(assignment, "", offer -> "");
        }

        assertThat(hold.progress().state()).isEqualTo(NodeState.APPLIED);
        assertThat(hold.progress().proof().reached()).isEqualTo(reached);
        runAgent();
        service.admin().post("devices/accept", null).ok();
    }

    @Test
    void withNoWitnessToBeHadTheNodeGoesOnAndSaysSo() {
        reply(assign(0, true), "", offer -> "");

        assertThat(hold.progress().state()).isEqualTo(NodeState.APPLIED);
        assertThat(hold.progress().proof()).isEqualTo(new WitnessProof(null, "", List.of()));
    }

    @Test
    void simulatedPodsThatShareOneAddressAreNoWitnessesToEachOther() {
        reply(assign(0, true), "b", offer -> serve(service, offer));

        assertThat(hold.progress().state()).isEqualTo(NodeState.APPLIED);
        assertThat(hold.progress().proof().reached()).isEmpty();
    }

    private String serve(TestService witness, PeerOffer offer) {
        NodeTransport object = object(null);
        object.getMetadata().setAnnotations(Map.of(NodeTransport.WITNESS_REQUEST, offer.annotation()));
        return new Witness(witness.bean(Peers.class), properties("b"))
                .answer(object)
                .addresses();
    }

    /** Answers each offer as the controller would, until the node has done with this witness. */
    private void reply(NodeAssignment assignment, String witness, Function<PeerOffer, String> addresses) {
        Map<String, String> answers = new HashMap<>();
        await().atMost(Duration.ofMinutes(2)).until(() -> {
            policyApplier.advance();
            WitnessProof proof = hold.progress().proof();
            if (proof != null && proof.offer() != null && !proof.unreached().contains(witness)) {
                NodeTransport object = object(assignment);
                object.getMetadata()
                        .setAnnotations(Map.of(
                                NodeTransport.WITNESS_REPLY,
                                new PeerOffer(
                                                proof.offer().id(),
                                                witness,
                                                answers.computeIfAbsent(
                                                        proof.offer().id(), id -> addresses.apply(proof.offer())))
                                        .annotation()));
                policyApplier.accept(object);
                return false;
            }
            return proof != null;
        });
    }

    private NodeAssignment assign(int soakSeconds) {
        return assign(soakSeconds, false);
    }

    private NodeAssignment assign(int soakSeconds, boolean witness) {
        return assign(DB, soakSeconds, witness);
    }

    private NodeAssignment assign(Settings settings, int soakSeconds, boolean witness) {
        NodeAssignment assignment = new NodeAssignment(
                "p",
                settings,
                settings.digest(),
                List.of(),
                Verify.QUICK,
                witness,
                soakSeconds,
                1,
                0,
                false,
                1,
                0,
                false,
                false);
        generation++;
        policyApplier.accept(object(assignment));
        return assignment;
    }

    private NodeTransport object(NodeAssignment assignment) {
        NodeTransport object = new NodeTransport();
        object.getMetadata().setUid("u");
        object.getMetadata().setGeneration(generation);
        object.setSpec(assignment);
        return object;
    }

    private void restart() {
        hold = new PolicyHold(directory.resolve("fleet.json"));
        policyApplier = new PolicyApplier(
                service.bean(Applier.class),
                service.bean(Revisions.class),
                service.bean(Platform.class),
                hold,
                new WitnessTrial(service.bean(Peers.class), service.bean(Runs.class), properties("a")));
    }

    private static FleetProperties properties(String node) {
        return new FleetProperties(node, "", "", Duration.ofSeconds(30), Duration.ofSeconds(witnessWaitSeconds));
    }

    private void finish() {
        await().atMost(Duration.ofMinutes(2))
                .until(() -> policyApplier.advance().isEmpty());
    }

    private static Settings current() {
        return service.bean(Revisions.class).current().settings();
    }

    private static void runAgent(String... options) throws IOException {
        if (agent != null) {
            agent.destroy();
            agent.onExit().join();
        }
        agent = Tools.sidecarAgent(directory.resolve("agent.sock"), options);
        await().atMost(Duration.ofMinutes(1))
                .until(() -> service.bean(Agent.class).ping().up());
    }
}
