package dev.belfry.ansible;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belfry.common.text.Json;
import dev.belfry.shell.Cli;
import dev.belfry.testing.Command;
import dev.belfry.testing.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/**
 * The shipped playbooks, run over SSH against three services. The second loses doorbells, but only BlueFlame's. The
 * inventory's first host cannot be reached. A play takes seconds, so each test starts from what the one before it left.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PlaybookTest {
    private static final String UCX = "--belfry.ucx.info=/usr/bin/ucx_info";
    private static final String NODE = "--belfry.simulation.options[0]=--node=";
    private static final String PARTITIONS = "--belfry.simulation.options[1]=--pkeys=";

    /** YAML would read the values as a boolean and a number. */
    private static final String GOOD =
            "# db \u2014 for {{ now }}\nmmioMode: db\nucx:\n  UCX_MEMTYPE_CACHE: no\n  IB_PKEY: 0x7fff";

    @RegisterExtension
    static final TestService FIRST = new TestService(UCX, NODE + 1, PARTITIONS + "0xffff,0x8001");

    @RegisterExtension
    static final TestService FAULTY = new TestService(UCX, NODE + 2, "--fault=lost-doorbell=blueflame");

    @RegisterExtension
    static final TestService THIRD = new TestService(UCX, NODE + 3);

    private static final List<TestService> NODES = List.of(FIRST, FAULTY, THIRD);

    @TempDir
    static Path directory;

    private static ControlMachine control;
    private static String rollout;

    @BeforeAll
    static void startSshd() throws IOException {
        control = ControlMachine.start(directory);
        for (int i = 0; i < NODES.size(); i++) {
            control.add("node" + i, NODES.get(i));
        }
    }

    @AfterAll
    static void stopSshd() throws IOException {
        if (control != null) {
            control.close();
        }
    }

    @Test
    @Order(1)
    void moreUnreachableHostsThanTheBudgetStopTheRolloutBeforeAnyChange() throws IOException {
        assertThat(failed(rollOut("mmioMode: db", Map.of("belfry_max_unreachable", 0, "belfry_hosts", "gone,node0"))))
                .containsPattern("gone is unreachable, and is left as it is: .*ssh")
                .contains("stopped. Of 2 nodes, 0 changed.", "Unreachable, with a budget of 0: gone.");
        assertThat(modes()).containsExactly("", "", "");
    }

    @Test
    @Order(2)
    void aCandidateThatPassesOnLoopbackAndFailsAgainstTheWitnessIsPublishedNowhere() throws IOException {
        assertThat(failed(rollOut("ucx: {UCX_IB_PKEY: 0x1}", Map.of("belfry_hosts", "node0,node2"))))
                .containsPattern("node0 did not reach its witness node2: .*partition \\(0x0001 and 0x7fff\\)")
                .endsWith("Failed: node0.\n");
        assertThat(NODES)
                .allMatch(
                        node -> node.admin().get("config").ok().get("revision").asLong() == 0);
    }

    @Test
    @Order(3)
    void aCheckOfOneHostSaysThatItHasNoWitnessAndPublishesNothing() throws IOException {
        String everything = rollOut("{\"mmioMode\": \"db\"}", Map.of("belfry_hosts", "node0"), "--check", "-vvv")
                .env("ANSIBLE_STDOUT_CALLBACK", "default")
                .run()
                .ok();
        assertThat(everything)
                .contains("passed its check", "on loopback only, since there is no other node")
                .doesNotContain(FIRST.admin().token());
        assertThat(modes()).containsOnly("");
    }

    @Test
    @Order(4)
    void aFailedProofStopsItsWaveAndTheChangedNodesCanBePutBack() throws IOException {
        FIRST.admin()
                .put("config", "{mmioMode: auto, ucx: {UCX_MEMTYPE_CACHE: no}}")
                .ok();
        String out = failed(rollOut(
                "mmioMode: bf_post_mt",
                Map.of("belfry_revert_on_failure", true, "belfry_witness", false, "belfry_hosts", "node*")));
        assertThat(out)
                .containsPattern("(?m)^node1 failed its proof: .*\\(doorbell_lost")
                .contains("since belfry_witness is off")
                .endsWith("Failed: node1.\nPut back: node0.\n");
        assertThat(FIRST.admin().get("revisions").ok().get("items").findValuesAsString("mmioMode"))
                .containsExactly("auto", "bf_post_mt", "auto");
        assertThat(Json.MAPPER.readTree(control.desiredFile("node0")))
                .isEqualTo(FIRST.admin().get("revisions/1").ok().get("settings"));
        assertThat(modes()).as("the third node shares the faulty one's wave").containsExactly("auto", "", "");
        assertThat(control.desiredFile("node2")).doesNotExist();
    }

    @Test
    @Order(5)
    void aRolloutThatIsKilledResumesUnderItsNameAndCanBeRunOnceMore() throws IOException {
        Process killed = rollOut(GOOD, Map.of()).start(directory.resolve("killed.log"));
        await().atMost(Duration.ofMinutes(3))
                .until(() -> !killed.isAlive()
                        || Files.readString(directory.resolve("killed.log")).contains("comes to node1, node2"));
        killed.descendants().toList().forEach(ProcessHandle::destroyForcibly);
        killed.destroyForcibly().onExit().join();
        assertThat(modes()).containsExactly("db", "", "");
        String user = FIRST.admin().get("revisions/4").ok().path("user").asString();
        assertThat(user).matches("rollout \\d{8}T\\d{6}Z by alice");
        rollout = user.split(" ")[1];

        assertThat(rollOut(GOOD, Map.of()).run().ok().replaceFirst("(?m)(left as it is): .*", "$1"))
                .isEqualTo("""
                        Rollout NAME comes to node0.
                        Rollout NAME comes to node1, node2.
                        gone is unreachable, and is left as it is
                        Rollout NAME is complete. Of 4 nodes, 2 changed, and 1 had the settings already.
                        2 reached a witness (simulated).
                        Unreachable, with a budget of 1: gone.
                        To undo it, run revert.yaml -e belfry_rollout=NAME
                        """.replace("NAME", rollout));
        assertThat(modes()).containsExactly("db", "db", "db");
        assertThat(THIRD.publishedFile()).content().contains("UCX_MEMTYPE_CACHE=no", "UCX_IB_PKEY=0x7fff");
        assertThat(control.desiredFile("node2")).usingCharset(UTF_8).hasContent(GOOD);
        JsonNode revision = THIRD.admin().get("revisions/1").ok();
        assertThat(revision.path("user").asString()).isEqualTo(user);
        assertThat(revision.path("comment").asString()).isEqualTo("Ansible: new settings.yaml");

        assertThat(rollOut(GOOD, Map.of("belfry_hosts", "node1,node2", "belfry_waves", 2))
                        .run()
                        .ok())
                .contains(
                        "Rollout " + rollout + " is complete. Of 2 nodes, 0 changed, and 2 had the settings already.");
    }

    @Test
    @Order(6)
    void aNodeInTheWrongPartitionIsNamedAndItsNeighboursAreNot() throws IOException {
        try (TestService odd = new TestService(UCX, NODE + 4, PARTITIONS + "0x8002").start()) {
            control.add("odd", odd);
            String out = failed(control.playbook(
                    "reach.yaml", Map.of("belfry_hosts", "node0,odd,node1,node2", "belfry_witness_wait", 10)));
            assertThat(out.lines())
                    .satisfiesExactly(
                            line -> assertThat(line).matches("odd does not reach the other nodes: .*partition.*"),
                            line -> assertThat(line).isEqualTo("3 of 4 nodes reach each other (simulated)."),
                            line -> assertThat(line).isEqualTo("Cut off: odd."));
            // The fault is older than any new settings, so it is no reason to stop their rollout.
            assertThat(rollOut("mmioMode: db", Map.of("belfry_hosts", "odd,node0"), "--check")
                            .run()
                            .ok())
                    .contains("does not work under the settings in force either")
                    .doesNotContain("reached a witness");
            assertThat(odd.admin().get("config").ok().get("revision").asLong()).isZero();

            Files.writeString(
                    THIRD.publishedFile(), "UCX_RNDV_THRESH=8192\n" + Files.readString(THIRD.publishedFile()));
            FAULTY.admin().patch("config", "bfCopyMode: generic").ok();
            control.playbook("survey.yaml", Map.of("belfry_survey", survey().toString()))
                    .run()
                    .ok();
        }
    }

    @Test
    @Order(7)
    void aSurveyShowsWhichNodesDiffer() {
        JsonNode groups =
                Cli.withNoService().run("compare", survey(), "--json").json().get("groups");
        Map<String, JsonNode> facts = new HashMap<>();
        groups.forEach(group -> facts.put(group.get("nodes").asString(), group.get("facts")));
        assertThat(facts).containsOnlyKeys("gone", "node0", "node1", "node2", "odd");
        assertThat(survey().resolve("gone.json")).content().contains("unanswered", "ssh");
        assertThat(facts.get("node1").get("settings.bfCopyMode").asString()).isEqualTo("generic");
        assertThat(facts.get("node0").get("verdict").asString()).isEqualTo("passed");
        assertThat(facts.get("node2").get("site.UCX_RNDV_THRESH").asString()).isEqualTo("8192");
        assertThat(facts.get("node2").get("partitions").asString()).isEqualTo("0x7fff");
        assertThat(facts.get("odd").get("partitions").asString()).isEqualTo("0x0002");
    }

    @Test
    @Order(8)
    void aRevertRestoresEachNodesOwnEarlierSettingsOnceAndSparesALaterChange() {
        assertThat(failed(control.playbook(
                        "revert.yaml", Map.of("belfry_rollout", rollout, "belfry_hosts", "gone,node*"))))
                .contains("gone was not put back", "node1 was not put back: Revision 2 came after " + rollout)
                .endsWith("changed 3 of these 4 nodes. This run put 2 back, and failed on 2.\n");
        assertThat(modes()).containsExactly("auto", "db", "");
        assertThat(control.desiredFile("node2")).hasContent("{}");

        Map<String, Object> again =
                Map.of("belfry_rollout", rollout, "belfry_hosts", "node0,node1", "belfry_overwrite", true);
        assertThat(control.playbook("revert.yaml", again).run().ok())
                .as("no settings at all means BlueFlame, which the second node cannot prove")
                .contains("node1 is back at the settings of revision 0, without a proof", "This run put 1 back.");
        assertThat(modes()).containsExactly("auto", "", "");
        assertThat(FAULTY.admin().get("revisions/3").ok().path("user").asString())
                .isEqualTo("revert " + rollout + " by alice");
    }

    private static Path survey() {
        return directory.resolve("the survey");
    }

    private static Command rollOut(String settings, Map<String, Object> more, String... options) throws IOException {
        Path file = Files.writeString(directory.resolve("new settings.yaml"), settings);
        Map<String, Object> variables =
                new HashMap<>(Map.of("belfry_settings", file.toString(), "belfry_waves", List.of(1, 2)));
        variables.putAll(more);
        return control.playbook("rollout.yaml", variables, options);
    }

    /** The output, once the playbook is known to have failed a host. */
    private static String failed(Command playbook) {
        Command.Result result = playbook.run();
        assertThat(result.status()).as(result.out() + result.err()).isEqualTo(2);
        return result.out();
    }

    private static List<String> modes() {
        return NODES.stream()
                .map(node ->
                        node.admin().get("config").ok().at("/settings/mmioMode").asString(""))
                .toList();
    }
}
