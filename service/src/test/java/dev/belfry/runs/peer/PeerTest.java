package dev.belfry.runs.peer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belfry.model.settings.Transport;
import dev.belfry.runs.Run;
import dev.belfry.shell.Cli;
import dev.belfry.testing.Api;
import dev.belfry.testing.Command;
import dev.belfry.testing.TestService;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Two services, each with its own agent and state. The second has a third card, on another fabric. */
class PeerTest {
    private static final String UCX = "--belfry.ucx.info=" + Tools.tool("ucx-1.22", "ucx_info");

    @RegisterExtension
    static final TestService OURS = new TestService(
            UCX,
            "--belfry.simulation.options[0]=--node=11",
            "--belfry.simulation.options[1]=--devices=2",
            "--belfry.simulation.options[2]=--pkeys=0xffff,0x8001");

    @RegisterExtension
    static final TestService THEIRS =
            new TestService(UCX, "--belfry.simulation.options=--node=12,--devices=3,--subnet=1@mlx5_2");

    private static final String ONE_QUEUE = "\"device\": \"mlx5_0\", \"transport\": \"ud_mlx5\"";

    @TempDir
    Path directory;

    @AfterEach
    void nothingIsLeftBehind() {
        for (TestService service : List.of(OURS, THEIRS)) {
            assertThat(service.admin().get("runs").ok().findValuesAsString("state"))
                    .doesNotContain("running");
            long agent = service.admin().get("status").ok().at("/agent/pid").asLong();
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> ProcessHandle.of(agent)
                            .orElseThrow()
                            .children()
                            .findAny()
                            .isEmpty());
        }
    }

    @Test
    void eachRailReachesItsPartnerOnEveryTransportAndBothNodesRecordIt() {
        Command.Result passed = peer("--json");
        JsonNode result = passed.json();
        assertThat(passed.status()).as(passed.out()).isZero();
        assertThat(pairs(result))
                .containsExactly(
                        "mlx5_0 mlx5_0 rc_mlx5 passed",
                        "mlx5_0 mlx5_0 dc_mlx5 passed",
                        "mlx5_0 mlx5_0 ud_mlx5 passed",
                        "mlx5_1 mlx5_1 rc_mlx5 passed",
                        "mlx5_1 mlx5_1 dc_mlx5 passed",
                        "mlx5_1 mlx5_1 ud_mlx5 passed");
        assertThat(result.get("pairs"))
                .allSatisfy(pair -> assertThat(Stream.of("sent", "received", "bytesChecked"))
                        .allMatch(count -> pair.get(count).asLong() > 0));
        assertThat(result.get("findings").findValuesAsString("message"))
                .singleElement()
                .asString()
                .contains("mlx5_2:1", "was not tried");
        assertThat(Cli.of(THEIRS).run("runs", result.at("/peerRuns/0")).ok())
                .containsPattern("mlx5_1:1 +mlx5_1:1 +dc_mlx5 .* passed")
                .contains("A UCX job between the two: passed, on rc_mlx5/", "(simulated)");
        assertThat(OURS.admin().get("/actuator/prometheus").body())
                .containsPattern("belfry_runs_total\\{.*kind=\"peer\".*outcome=\"passed\".*} [1-9]");
    }

    @Test
    void everyPairFindsTheRailOnAnotherFabricAndNeitherVerdictFails() {
        JsonNode verdict = THEIRS.admin().get("status").ok().get("verdict");
        Command.Result failed = peer("--every-pair", "--device=mlx5_1", "--transport=rc_mlx5", "--json");
        assertThat(failed.status()).isEqualTo(1);
        assertThat(pairs(failed.json()))
                .containsExactly(
                        "mlx5_1 mlx5_0 rc_mlx5 passed", "mlx5_1 mlx5_1 rc_mlx5 passed", "mlx5_1 mlx5_2 rc_mlx5 failed");
        assertThat(failed.json().get("findings")).singleElement().satisfies(finding -> {
            assertThat(finding.get("code").asString()).isEqualTo("peer_unreachable");
            assertThat(finding.get("message").asString())
                    .contains("mlx5_1:1 (fe80::2:c903:0:b02)", "mlx5_2:1 (", "differ in subnet");
        });
        assertThat(THEIRS.admin().get("status").ok().get("verdict")).isEqualTo(verdict);
        assertThat(OURS.admin().get("status").ok().at("/verdict/outcome").asString())
                .isNotEqualTo("failed");
    }

    @Test
    void aCandidateThatPassesOnLoopbackFailsAgainstThePeerAndIsNotPublished() throws IOException {
        String candidate = "ucx: {UCX_IB_PKEY: 0x1, UCX_NET_DEVICES: 'mlx5_1:1'}";
        assertThat(OURS.admin()
                        .put("config?dryRun=probe", candidate)
                        .ok()
                        .get("verified")
                        .asBoolean())
                .isTrue();

        Command.Result failed = peer("--settings", file(candidate));
        assertThat(failed.status()).isEqualTo(1);
        assertThat(failed.out())
                .containsOnlyOnce("peer_unreachable")
                .contains("rc_mlx5, dc_mlx5, ud_mlx5", "partition (0x0001 and 0x7fff)")
                .doesNotContainPattern("(?m)^mlx5_0");
        assertThat(OURS.admin().get("config").ok().get("revision").asLong()).isZero();
    }

    @Test
    void aCandidateUnderWhichEveryRailPassesAndNoJobRunsFailsAndIsToBlame() throws IOException {
        JsonNode failed = peer("--settings", file("ucx: {UCX_UNIFIED_MODE: 'y'}"), "--wait=5", "--json")
                .json();
        assertThat(pairs(failed)).hasSize(6).allMatch(pair -> pair.endsWith("passed"));
        assertThat(failed.get("outcome").asString()).isEqualTo("failed");
        assertThat(failed.at("/job/outcome").asString()).isEqualTo("failed");

        JsonNode inForce = peer("--json").json();
        String against = "peer/offers/" + failed.at("/runs/0") + "/against/" + inForce.at("/runs/0");
        assertThat(OURS.admin().get(against).ok().get("outcome").asString()).isEqualTo("failed");
    }

    @Test
    void railsAloneProveNothingAgainstANodeThatOffersNoJob() {
        JsonNode ours = offer(OURS, "");
        JsonNode theirs = offer(THEIRS, "");
        connect(THEIRS, theirs, ((ObjectNode) ours.deepCopy()).without("job"), "")
                .ok();
        JsonNode run = connect(OURS, ours, ((ObjectNode) theirs.deepCopy()).without("job"), "?wait=true")
                .ok();
        ended(THEIRS, theirs);

        assertThat(pairs(run.get("result"))).containsExactly("mlx5_0 mlx5_0 ud_mlx5 passed");
        assertThat(run.get("outcome").asString()).isEqualTo("inconclusive");
        assertThat(run.at("/findings/0/message").asString()).contains("could not start the trial job");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rc_x    | ib      | 0 | rc_mlx5 passed, dc_mlx5 skipped, ud_mlx5 passed
            rc_x    | dc_x    | 1 | rc_mlx5 failed, dc_mlx5 failed, ud_mlx5 passed
            rc_x    | ud_x    | 1 | rc_mlx5 failed, ud_mlx5 passed
            """)
    void eachSideHasItsOwnTransportsAndTheyMustShareOneForData(
            String ours, String theirs, int failures, String outcomes) {
        String request = "{\"device\": \"mlx5_0\", \"settings\": {\"ucx\": {\"TLS\": \"%s,self\"}}}";
        JsonNode ourOffer =
                OURS.admin().post("peer/offers", request.formatted(ours)).ok();
        JsonNode theirOffer =
                THEIRS.admin().post("peer/offers", request.formatted(theirs)).ok();
        connect(THEIRS, theirOffer, ourOffer, "").ok();
        Api.Response run = connect(OURS, ourOffer, theirOffer, "?wait=true");
        ended(THEIRS, theirOffer);

        assertThat(String.join(", ", pairs(run.ok().get("result"))).replace("mlx5_0 mlx5_0 ", ""))
                .isEqualTo(outcomes);
        assertThat(run.codes()).filteredOn("peer_unreachable"::equals).hasSize(failures);
    }

    @Test
    void anOfferIsUsedOnceAndOnlyByAnotherNode() {
        JsonNode ours = offer(OURS, "");
        JsonNode theirs = offer(THEIRS, "");
        assertThat(connect(OURS, ours, ours, "").refused(422, "bad_value").toString())
                .contains("own address");
        connect(OURS, ours, ((ObjectNode) theirs.deepCopy()).put("simulated", false), "")
                .refused(422, "bad_value");
        connect(OURS, ours, theirs, "?round=1").refused(422, "bad_value");
        JsonNode huge = theirs.deepCopy();
        ((ObjectNode) huge.at("/rails/0/queues/0/address")).put("nonce", "0".repeat(70_000));
        assertThat(connect(OURS, ours, huge, "").refused(422, "bad_value").toString())
                .contains("not a node's offer");

        connect(THEIRS, theirs, ours, "").ok();
        assertThat(connect(OURS, ours, theirs, "?wait=true").ok().get("outcome").asString())
                .isEqualTo("passed");
        connect(OURS, ours, theirs, "").refused(409, "bad_value");
        assertThat(ended(THEIRS, theirs).get("outcome").asString()).isEqualTo("passed");
    }

    @Test
    void anOfferWhoseCallerDiedExpires() {
        JsonNode offer = offer(OURS, ", \"expiresInSeconds\": 1");
        // Holding this lock delays the clean-up that follows the run's end. The answers must not depend on it.
        synchronized (OURS.bean(Peers.class)) {
            JsonNode run = ended(OURS, offer);
            assertThat(run.get("outcome").asString()).isEqualTo("inconclusive");
            assertThat(run.at("/findings/0/code").asString()).isEqualTo("run_timeout");
            connect(OURS, offer, offer, "").refused(409, "bad_value");
        }
    }

    @Test
    void offersAreBoundedAndHoldUpNoOtherWork() {
        List<JsonNode> open =
                Stream.generate(() -> offer(THEIRS, "")).limit(Peers.OFFERS_MAX).toList();
        Command.Result busy = peer("--device=mlx5_0", "--transport=ud_mlx5");
        assertThat(busy.err()).contains("At " + THEIRS.admin().url(), "8 peer runs are already open");
        assertThat(THEIRS.admin()
                        .post("runs?wait=true", "{\"kind\": \"doorbell\", " + ONE_QUEUE + "}")
                        .ok()
                        .get("outcome")
                        .asString())
                .isEqualTo("passed");
        open.forEach(offer -> withdraw(THEIRS, offer));
    }

    @Test
    void aWithdrawnOfferMakesRoomBeforeItsQueuesAreFreed() {
        List<JsonNode> open =
                Stream.generate(() -> offer(THEIRS, "")).limit(Peers.OFFERS_MAX).toList();
        Peers peers = THEIRS.bean(Peers.class);
        synchronized (peers) {
            withdraw(THEIRS, open.get(0));
            Offer next = peers.offer(new OfferRequest(null, "mlx5_0", Transport.UD_MLX5, null, null), "admin");
            assertThat(peers.withdraw(next.run()).state()).isEqualTo(Run.State.CANCELLED);
        }
        open.forEach(offer -> withdraw(THEIRS, offer));
    }

    @Test
    void wrongRequestsAreRefusedWithTheirCause() throws IOException {
        OURS.reader().post("peer/offers", "{}").refused(403, "forbidden");
        OURS.admin().post("peer/offers", "{\"transport\": \"gga_mlx5\"}").refused(422, "bad_value");
        OURS.admin().post("peer/offers", "{\"waitSeconds\": 61}").refused(422, "bad_value");
        OURS.admin().post("peer/offers", "{\"setings\": {}}").refused(422, "unknown_key");
        OURS.admin()
                .post("peer/offers", "{\"settings\": {\"bfCopyMode\": \"dc\"}}")
                .refused(422, "bad_value");
        OURS.admin()
                .post("peer/offers/1/connect", "{\"node\": \"n\", \"rails\": [null]}")
                .refused(422, "bad_value");
        assertThat(peer("--settings", file("mmioMode: fast")).err()).contains("typed.txt", "mmioMode");
        Command.Result wrongToken = Cli.of(OURS)
                .run(
                        "peer",
                        THEIRS.admin().url(),
                        "--peer-token-file",
                        file(OURS.admin().token()));
        assertThat(wrongToken.err())
                .contains("At " + THEIRS.admin().url(), "--peer-token-file")
                .doesNotContain("BELFRY_");
    }

    private Path file(String text) throws IOException {
        return Files.writeString(directory.resolve("typed.txt"), text);
    }

    private static Command.Result peer(Object... options) {
        List<Object> words = new ArrayList<>(List.of(
                "peer",
                THEIRS.admin().url(),
                "--peer-token-file",
                THEIRS.stateDir().resolve("admin.token")));
        words.addAll(List.of(options));
        return Cli.of(OURS).run(words.toArray());
    }

    private static JsonNode offer(TestService service, String more) {
        return service.admin().post("peer/offers", "{" + ONE_QUEUE + more + "}").ok();
    }

    private static Api.Response connect(TestService service, JsonNode own, JsonNode other, String query) {
        return service.admin().post("peer/offers/" + own.get("run") + "/connect" + query, other.toString());
    }

    private static void withdraw(TestService service, JsonNode offer) {
        service.admin().send("DELETE", "runs/" + offer.get("run"), null).ok();
    }

    private static JsonNode ended(TestService service, JsonNode offer) {
        return await().atMost(Duration.ofMinutes(1))
                .until(
                        () -> service.admin().get("runs/" + offer.get("run")).ok(),
                        run -> run.get("state").asString().equals("finished"));
    }

    private static List<String> pairs(JsonNode result) {
        return result.get("pairs")
                .valueStream()
                .map(pair -> String.join(
                        " ",
                        Stream.of("device", "peerDevice", "transport", "outcome")
                                .map(field -> pair.get(field).asString())
                                .toList()))
                .toList();
    }
}
