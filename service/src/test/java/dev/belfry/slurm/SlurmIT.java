package dev.belfry.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.common.text.Json;
import dev.belfry.testing.Api;
import dev.belfry.testing.Command;
import dev.belfry.testing.ScratchHost;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The packaged prolog, epilog and health check under a real Slurm. The tests follow one node from its boot. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SlurmIT {
    private static final String HEALTH_CHECK = "/usr/share/belfry/jobs/slurm-health-check";
    private static final String IN_SERVICE = "idle none";

    private static SlurmNode node;
    private static ScratchHost host;

    @BeforeAll
    static void boot(@TempDir Path directory) throws IOException {
        node = SlurmNode.start(directory);
        host = node.host();
        node.awaitState(IN_SERVICE);
    }

    @AfterAll
    static void shutDown() throws IOException {
        if (node != null) {
            node.close();
        }
    }

    @Test
    @Order(1)
    void beforeAnyVerdictThePrologLetsAJobOntoAHealthyNodeAndKeepsItOffABrokenOne() {
        stopHealthChecks();
        int trials = node.trials();
        assertThat(node.user("srun echo ran").ok()).isEqualTo("ran\n");
        assertThat(node.trials()).isGreaterThan(trials);
        assertThatAJobIsRefusedAndThatTheNodeIsThenResumed();
    }

    @Test
    @Order(2)
    void slurmdStartsAfterTheFirstVerdictAndAFreshPassNeedsNoTrial() {
        stopHealthChecks();
        node.startService();
        assertThat(node.user("belfry check --strict").ok()).startsWith("passed");
        int trials = node.trials();
        node.user("srun true").ok();
        assertThat(node.trials()).isEqualTo(trials);
    }

    @Test
    @Order(3)
    void aFailedVerdictDrainsAnIdleNodeWithItsCauseAndOnlyBelfrysOwnDrainIsUndone() {
        startHealthChecks();
        host.sh("touch /run/card/down");
        node.awaitState("drained Belfry: .*mlx5_0:1.*");
        String nhc = Api.read(Tools.CHECKOUT.resolve("config/jobs/nhc.conf")).replaceAll("(?m)^#.*\n", "");
        assertThat(Api.read(Tools.CHECKOUT.resolve("docs/how-to/slurm.md"))).contains(nhc);
        assertThat(nhc).endsWith("-r 0 " + HEALTH_CHECK);

        stopHealthChecks();
        host.sh("scontrol update NodeName=n1 State=DRAIN Reason='new fan'");
        assertThat(healthCheck().status()).as("what NHC goes by").isOne();
        host.sh("rm /run/card/down");
        node.until(() -> node.user("belfry check --strict").ok());
        healthCheck().ok();
        assertThat(node.state()).isEqualTo("drained new fan");

        host.sh("scontrol update NodeName=n1 State=DRAIN Reason='Belfry: an earlier fault'");
        healthCheck().ok();
        node.awaitState(IN_SERVICE);
    }

    @Test
    @Order(4)
    void aUserChecksAnAllocationAndIsToldWhenAJobMissesTheRevision() {
        host.sh("belfry config set --mmio-mode db");
        String meet = SlurmNode.howTo("sh").stream()
                .filter(block -> block.startsWith("srun"))
                .findFirst()
                .orElseThrow();
        assertThat(node.user(meet.replace("per-node=1", "per-node=2")).ok())
                .contains("revision  1", "rc_mlx5", "2 of 2 ranks passed");

        String job = submit("srun --ntasks=2 " + waitFor("explained"), "--ntasks=2");
        String explain = "belfry explain --json --job " + job;
        node.until(() -> node.user("test -e task.0 -a -e task.1").ok());
        JsonNode reading = Json.MAPPER.readTree(node.user(explain).ok());
        assertThat(reading.get("processes").findValuesAsString("revision")).containsOnly("1");
        assertThat(reading.findValuesAsString("code")).doesNotContain("file_not_read");

        host.sh("sleep 2; belfry config set --mmio-mode bf_post_mt");
        assertThat(node.user("belfry explain --job " + job).ok())
                .contains("The job started before Belfry's revision 2");
        node.user("touch explained").ok();
        node.awaitState(IN_SERVICE);
    }

    @Test
    @Order(5)
    void aNodeThatIsNeverIdleIsProbedBetweenItsJobsAndNeverDuringOne() {
        List<String> jobs = Stream.of("first", "second", "third")
                .map(job -> submit("belfry check --json >%s.start; %s".formatted(job, waitFor(job)), "--exclusive"))
                .toList();
        String beforeFirst = holdUntilATurnIsOverdue("first");
        node.user("touch first").ok();
        String beforeSecond = holdUntilATurnIsOverdue("second");
        assertThat(beforeSecond).isGreaterThan(beforeFirst);

        host.sh("echo --fault lost-doorbell >/run/card/options");
        node.restartAgent();
        node.user("touch second").ok();
        node.awaitState("drained Belfry: .*doorbell.*");
        assertThat(host.sh("scontrol show job " + jobs.get(2)))
                .as("the epilog drained the node, so the third job never came to it")
                .contains("JobState=PENDING", "Restarts=0");

        host.sh(": >/run/card/options");
        node.restartAgent();
        node.user("touch third").ok();
        startHealthChecks();
        node.until(() -> assertThat(node.user("cat third.start").out()).contains("\"outcome\":\"passed\""));
    }

    @Test
    @Order(6)
    void aJobWhoseEpilogNeverRanDoesNotHoldTheCanaryBackForEver() {
        node.awaitState(IN_SERVICE);
        host.sh("SLURM_JOB_ID=999 /usr/share/belfry/jobs/slurm-prolog");
        node.until(() -> host.sh("test ! -e /run/belfry/inhibit-canary"));
    }

    @Test
    @Order(7)
    void anOrdinaryUserIsShownWhatTheWorldReadableFilesHold() {
        assertThat(node.user("belfry status").ok())
                .containsPattern("revision +2\n")
                .containsPattern("setting +UCX_IB_MMIO_MODE=bf_post_mt\n")
                .containsPattern("verdict +passed: ");
        assertThat(node.user("belfry config show --json").json().get("settings"))
                .isEqualTo(host.command("belfry", "config", "show", "--json")
                        .run()
                        .json()
                        .get("settings"));
    }

    @Test
    @Order(8)
    void aDeadServicesLastPassLetsNoJobOntoABrokenNode() {
        stopHealthChecks();
        node.killService();
        assertThatAJobIsRefusedAndThatTheNodeIsThenResumed();
    }

    private static void assertThatAJobIsRefusedAndThatTheNodeIsThenResumed() {
        node.awaitState(IN_SERVICE);
        host.sh("touch /run/card/down");
        String job = submit("touch refused.ran");
        node.awaitState("drained Belfry: the trial job failed: \\w.*");
        node.until(() -> assertThat(host.sh("scontrol show job " + job))
                .contains("JobState=PENDING", "Restarts=1")
                .doesNotContain("Priority=0"));
        node.user("test ! -e refused.ran && scancel " + job).ok();

        host.sh("rm /run/card/down");
        startHealthChecks();
        node.awaitState(IN_SERVICE);
    }

    /** Returns when the evidence dated from as the job started, once it is known not to have been renewed since. */
    private static String holdUntilATurnIsOverdue(String job) {
        node.until(() -> node.user("test -s " + job + ".start && test -e /run/belfry/verdict.due")
                .ok());
        JsonNode atStart = node.user("cat " + job + ".start").json();
        assertThat(atStart.get("outcome").asString()).isEqualTo("passed");
        assertThat(node.user("sleep 1.5; belfry check --json").json().get("probedAt"))
                .isEqualTo(atStart.get("probedAt"));
        return atStart.get("probedAt").asString();
    }

    private static String submit(String script, String... options) {
        String wrapped = script.replace("'", "'\\''");
        return node.user("sbatch --parsable %s --wrap '%s'".formatted(String.join(" ", options), wrapped))
                .ok()
                .strip();
    }

    private static String waitFor(String file) {
        return "sh -c 'touch task.$SLURM_PROCID; until [ -e " + file + " ]; do sleep 0.2; done'";
    }

    /** As NHC runs it. It is read by sh, since slurmd is kept from running it meanwhile. */
    private static Command.Result healthCheck() {
        return host.command("env", "-i", "SLURMD_NODENAME=n1", "/bin/sh", HEALTH_CHECK)
                .run();
    }

    private static void stopHealthChecks() {
        host.sh("chmod -x " + HEALTH_CHECK);
        node.until(() -> host.sh("! pgrep -f 'slurm[- ]health-check'"));
    }

    private static void startHealthChecks() {
        host.sh("chmod +x " + HEALTH_CHECK);
    }
}
