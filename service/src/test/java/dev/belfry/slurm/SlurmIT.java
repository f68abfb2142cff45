package dev.belfry.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.testing.ScratchHost;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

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

    private static String submit(String script, String... options) {
        String wrapped = script.replace("'", "'\\''");
        return node.user("sbatch --parsable %s --wrap '%s'".formatted(String.join(" ", options), wrapped))
                .ok()
                .strip();
    }

    private static void stopHealthChecks() {
        host.sh("chmod -x " + HEALTH_CHECK);
        node.until(() -> host.sh("! pgrep -f 'belfry-slurm [h]ealth-check'"));
    }

    private static void startHealthChecks() {
        host.sh("chmod +x " + HEALTH_CHECK);
    }
}
