package dev.belfry.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.testing.Api;
import dev.belfry.testing.PerftestPair;
import java.io.IOException;
import java.util.Map;

/** The soak's steps in which someone uses the node, each with the answer that it must get. */
final class Operator {
    /** The reserve has room for four forced rollbacks, and undoing a refused apply may take some of it. */
    private static final int FORCED_ON_A_FULL_DISK = 3;

    private final SoakNode node;
    private int forcedSinceFull;

    Operator(SoakNode node) {
        this.node = node;
    }

    void apply() {
        node.expectDone(node.acknowledged.put(node.otherMode(), "none"));
    }

    void plan() {
        node.admin().put("config?dryRun=plan", "mmioMode: " + node.otherMode()).ok();
    }

    void rollback() {
        node.expectDone(node.acknowledged.rollBack(node.otherMode(), "verify=none"));
    }

    void diskHasFilled() {
        forcedSinceFull = 0;
    }

    void dryRun() {
        assertThat(node.admin()
                        .patch("config?dryRun=probe", "ucx: {RNDV_THRESH: " + (1 + node.random.nextInt(64)) + "k}")
                        .status())
                .isIn(200, 422);
    }

    void provedApply() {
        String mode = node.cards.fault().equals(Cards.DEAF) ? "db" : node.otherMode();
        if (!mode.equals(
                node.admin().get("config").ok().at("/settings/mmioMode").asString())) {
            Api.Response response = node.acknowledged.put(mode, "quick");
            if (node.cards.faultReaches(mode)) {
                assertThat(response.status()).as(response.body()).isEqualTo(422);
            } else if (node.ownFile.breaksJobs()) {
                assertNotProved(response);
            } else {
                node.expectDone(response);
            }
        }
    }

    /**
     * Under a line that stops jobs, the trial job must refuse an apply. The exception is a service that does not know its
     * UCX: ucx_info needs scratch space, and after failing on a full disk it is not asked again for a minute. The apply
     * then goes on without a job, and must say so.
     */
    private void assertNotProved(Api.Response response) {
        if (response.status() == 200) {
            assertThat(response.json().at("/extent/missing").findValuesAsString("reason"))
                    .as(response.body())
                    .anyMatch(reason -> reason.matches("a real job cannot be run: .* cannot be asked: .*"));
        } else if (response.status() != 422) {
            assertThat(node.disk.isFull()).as(response.body()).isTrue();
            SoakNode.assertRefusedForTheDisk(response);
        }
    }

    void forcedRollback() {
        Api.Response response = node.acknowledged.rollBack(node.otherMode(), "force=true");
        if (!node.disk.isFull()) {
            response.ok();
        } else if (++forcedSinceFull <= FORCED_ON_A_FULL_DISK) {
            response.ok();
            node.count("forced rollbacks on a full disk");
        } else {
            node.expectDone(response);
        }
    }

    void probe() {
        // One transport is enough to show a fault, and spares the wait for each of the others.
        String only = node.cards.fault().equals(Cards.DEAF) ? ", \"transport\": \"ud_mlx5\"" : "";
        if (node.expectDone(node.admin().post("runs?wait=true", "{\"kind\": \"doorbell\"" + only + "}"))) {
            node.cards.probed(node.acknowledged.modeOfJobs());
        }
    }

    /** Waits until the service has made up its mind, and runs a real job on the same cards under the same files. */
    void judge() throws IOException {
        if (!node.cards.fault().isEmpty() || node.cards.railLost()) {
            // Nothing tells of a card that has broken in silence until its next probe.
            probe();
        }
        String outcome = node.verdict.awaitDecided();
        PerftestPair.Result job = new PerftestPair(node.ucx.perftest(), 2, node.cards.faults())
                .run(
                        node.directory.resolve("job"),
                        Map.of(
                                "UCX_CONFIG_DIR",
                                node.disk.stateDir().resolve("ucx").toString(),
                                "UCX_NET_DEVICES",
                                Cards.FAULTY + ":1"));
        assertThat(job.ran() || !outcome.equals("passed"))
                .as("passed, beside %s", job.log())
                .isTrue();
        node.count(outcome + " beside a job that " + (job.ran() ? "ran" : "failed"));
    }

    /**
     * Undoes every fault, and waits for the verdict to pass with no probe asked for. Without this step, a verdict that
     * never passed would meet every check.
     */
    void mend() throws IOException {
        node.disk.free();
        node.cards.mend();
        node.ownFile.write("");
        // This moves the block past any site line that outranks it.
        node.acknowledged.put(node.otherMode(), "none").ok();
        node.verdict.awaitPassed();
        judge();
    }
}
