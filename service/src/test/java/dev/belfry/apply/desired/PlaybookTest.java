package dev.belfry.apply.desired;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.common.text.Json;
import dev.belfry.shell.Cli;
import dev.belfry.testing.Command;
import dev.belfry.testing.TestService;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/**
 * The shipped playbooks, run by Ansible against three services. The second loses doorbells, but only BlueFlame's. The
 * inventory's first host cannot be reached. A play takes seconds, so each test starts from what the one before it left.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PlaybookTest {
    private static final String OPTIONS = "--belfry.simulation.options=--node=";

    /** YAML would read the values as a boolean and a number. */
    private static final String GOOD =
            "# db \u2014 for now\nmmioMode: db\nucx:\n  UCX_MEMTYPE_CACHE: no\n  IB_PKEY: 0x7fff";

    @RegisterExtension
    static final TestService FIRST = new TestService(
            "--belfry.simulation.options[0]=--node=1", "--belfry.simulation.options[1]=--pkeys=0xffff,0x8001");

    @RegisterExtension
    static final TestService FAULTY = new TestService("--fault=lost-doorbell=blueflame", OPTIONS + 2);

    @RegisterExtension
    static final TestService THIRD = new TestService(OPTIONS + 3);

    private static final List<TestService> NODES = List.of(FIRST, FAULTY, THIRD);

    @TempDir
    static Path directory;

    @BeforeAll
    static void writeInventory() throws IOException {
        Path ssh = Files.writeString(directory.resolve("ssh"), "#!/bin/sh\necho No route to host >&2\nexit 255\n");
        Files.setPosixFilePermissions(ssh, PosixFilePermissions.fromString("rwx------"));
        StringBuilder inventory = new StringBuilder("gone ansible_connection=ssh ansible_ssh_executable=" + ssh + "\n");
        for (int i = 0; i < NODES.size(); i++) {
            TestService node = NODES.get(i);
            inventory.append("node%d belfry_url=%s belfry_token_file=%s belfry_desired_file=%s%n"
                    .formatted(
                            i,
                            node.admin().url(),
                            node.stateDir().resolve("admin.token"),
                            directory.resolve("desired" + i + ".yaml")));
        }
        Files.writeString(directory.resolve("hosts"), inventory);
    }

    @Test
    @Order(1)
    void moreUnreachableHostsThanTheBudgetStopTheRolloutBeforeAnyChange() throws IOException {
        Command.Result stopped =
                rollOut("mmioMode: db", Map.of("belfry_max_unreachable", 0, "belfry_hosts", "gone,node0"));
        assertThat(stopped.status()).as(stopped.out()).isNotZero();
        assertThat(stopped.out())
                .containsPattern("gone is unreachable.*No route to host")
                .contains("Unreachable, with a budget of 0: gone.")
                .containsPattern("fatal: \\[gone].*belfry_max_unreachable");
        assertThat(modes()).containsExactly("", "", "");
    }

    @Test
    @Order(2)
    void aCandidateThatPassesOnLoopbackAndFailsAgainstTheWitnessIsPublishedNowhere() throws IOException {
        Command.Result stopped = rollOut("ucx: {UCX_IB_PKEY: 0x1}", Map.of("belfry_hosts", "node0,node2"));
        assertThat(stopped.status()).as(stopped.out()).isNotZero();
        assertThat(stopped.out())
                .containsPattern(
                        "fatal: \\[node0].*peer_unreachable.*partition \\(0x0001 and 0x7fff\\).*\"witness\": \"node2\"");
        assertThat(NODES)
                .allMatch(
                        node -> node.admin().get("config").ok().get("revision").asLong() == 0);
    }

    @Test
    @Order(3)
    void aCheckOfOneHostSaysThatItHasNoWitnessAndPublishesNothing() throws IOException {
        Path file = Files.writeString(directory.resolve("new settings.yaml"), "{\"mmioMode\": \"db\"}");
        assertThat(play("rollout.yaml", Map.of("belfry_settings", file.toString(), "belfry_hosts", "node0"), true)
                        .ok())
                .contains("Skipped the witness, since there is no other node");
        assertThat(modes()).containsOnly("");
    }

    @Test
    @Order(4)
    void aFailedProofStopsItsWaveAndTheChangedNodesCanBePutBack() throws IOException {
        FIRST.admin()
                .put("config", "{mmioMode: auto, ucx: {UCX_MEMTYPE_CACHE: no}}")
                .ok();
        Command.Result stopped = rollOut(
                "mmioMode: bf_post_mt",
                Map.of("belfry_revert_on_failure", true, "belfry_witness", false, "belfry_hosts", "node*"));
        assertThat(stopped.status()).as(stopped.out()).isNotZero();
        assertThat(stopped.out())
                .containsPattern("fatal: \\[node1].*doorbell_lost")
                .contains("Skipped the witness, since belfry_witness is off", "node0 went from revision 1 to 2");
        assertThat(FIRST.admin().get("revisions").ok().get("items").findValuesAsString("mmioMode"))
                .containsExactly("auto", "bf_post_mt", "auto");
        assertThat(directory.resolve("desired0.yaml")).hasContent("mmioMode: auto\nucx:\n  UCX_MEMTYPE_CACHE: 'no'");
        assertThat(modes()).as("the third node shares the faulty one's wave").containsExactly("auto", "", "");
        assertThat(directory.resolve("desired2.yaml")).doesNotExist();
    }

    @Test
    @Order(5)
    void goodSettingsReachEveryNodeOnceItHasReachedAWitness() throws IOException {
        String out = rollOut(GOOD, Map.of("belfry_rollout", "to-db")).ok();
        assertThat(modes()).containsExactly("db", "db", "db");
        assertThat(THIRD.publishedFile()).content().contains("UCX_MEMTYPE_CACHE=no", "UCX_IB_PKEY=0x7fff");
        assertThat(directory.resolve("desired2.yaml")).usingCharset(UTF_8).hasContent(GOOD);
        assertThat(THIRD.admin().get("revisions/1").ok().path("comment").asString())
                .isEqualTo("Ansible: new settings.yaml");
        assertThat(out)
                .as("an unchanged witness, and then the changed node")
                .contains(
                        "node0 reached its witness node2 (simulated)",
                        "node1 reached its witness node0",
                        "node2 reached its witness node0",
                        "Unreachable, with a budget of 1: gone.");
    }

    @Test
    @Order(6)
    void aSurveyShowsWhichNodesDiffer() throws IOException {
        FAULTY.admin().patch("config", "bfCopyMode: generic").ok();
        Path survey = directory.resolve("the survey");
        play("survey.yaml", Map.of("belfry_survey", survey.toString())).ok();
        JsonNode groups =
                Cli.withNoService().run("compare", survey, "--json").json().get("groups");
        assertThat(groups.findValuesAsString("nodes")).containsExactly("gone", "node1", "node[0,2]");
        assertThat(survey.resolve("gone.json")).content().contains("No route to host");
        assertThat(groups.at("/1/differences").findValuesAsString("fact")).containsExactly("settings.bfCopyMode");
        assertThat(groups.at("/2/facts/verdict").asString()).isEqualTo("passed");
        assertThat(groups.at("/2/facts/rails").asString()).isEqualTo("mlx5_0:1 active infiniband mtu 4096");
    }

    @Test
    @Order(7)
    void aRevertRestoresEachNodesOwnEarlierSettingsOnceAndSparesALaterChange() throws IOException {
        Command.Result first = play("revert.yaml", Map.of("belfry_rollout", "to-db"));
        assertThat(first.status()).as(first.out()).isNotZero();
        assertThat(first.out())
                .containsPattern("fatal: \\[gone].*was not put back")
                .containsPattern("fatal: \\[node1].*Revision 2 came after to-db");
        assertThat(modes()).containsExactly("auto", "db", "");
        assertThat(directory.resolve("desired2.yaml")).hasContent("{}");

        String second = play(
                        "revert.yaml",
                        Map.of("belfry_rollout", "to-db", "belfry_hosts", "node0,node1", "belfry_overwrite", true))
                .ok();
        assertThat(second).containsPattern("node0 .*changed=0");
        assertThat(modes()).containsExactly("auto", "", "");
        assertThat(FAULTY.admin().get("revisions/3").ok().path("forced").asBoolean())
                .as("no settings at all means BlueFlame, which this node cannot prove")
                .isTrue();
    }

    private static Command.Result rollOut(String settings, Map<String, Object> more) throws IOException {
        Path file = Files.writeString(directory.resolve("new settings.yaml"), settings);
        Map<String, Object> variables = new HashMap<>(more);
        variables.put("belfry_settings", file.toString());
        variables.put("belfry_waves", List.of(1, 2));
        return play("rollout.yaml", variables);
    }

    private static Command.Result play(String playbook, Map<String, Object> variables) {
        return play(playbook, variables, false);
    }

    private static Command.Result play(String playbook, Map<String, Object> variables, boolean check) {
        Command.Result result = Command.of(
                        Tools.system("ansible-playbook"),
                        "-vv",
                        "--connection=local",
                        check ? "--check" : "--diff",
                        "--inventory",
                        directory.resolve("hosts"),
                        "--extra-vars",
                        Json.MAPPER.writeValueAsString(variables),
                        "--extra-vars",
                        "ansible_python_interpreter=" + Tools.system("python3"),
                        Tools.CHECKOUT.resolve("config/ansible/" + playbook))
                .env("HOME", directory)
                .env("ANSIBLE_REMOTE_TEMP", directory)
                .env("ANSIBLE_PIPELINING", "true")
                .env("LC_ALL", "C.UTF-8")
                .run();
        NODES.forEach(node -> assertThat(result.out() + result.err())
                .doesNotContain(node.admin().token()));
        return result;
    }

    private static List<String> modes() {
        return NODES.stream()
                .map(node ->
                        node.admin().get("config").ok().at("/settings/mmioMode").asString(""))
                .toList();
    }
}
