package dev.belfry.runs.peer;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.Json;
import dev.belfry.common.text.Text;
import dev.belfry.model.machine.Outcome;
import dev.belfry.node.agent.PeerQueue;
import dev.belfry.node.ucx.JobReport;
import dev.belfry.runs.job.TrialJobs;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * This node's rank of the trial job in a peer run. The rails' queues can name the cause of a failure, but only a real
 * job proves that jobs will run.
 */
final class JobRank implements AutoCloseable {
    record Result(PeerJob job, List<Finding> findings) {}

    private final String node;
    private final TrialJobs.Started started;

    JobRank(String node, TrialJobs.Started started) {
        this.node = node;
        this.started = started;
    }

    /** Waits until UCX has made its worker. */
    OfferedJob offer() {
        PeerQueue rank = started.rank();
        if (rank == null) {
            return new OfferedJob(null, started.whyNot());
        }
        JsonNode address = rank.address();
        return address == null
                ? new OfferedJob(null, requireNonNullElse(report(rank).reason(), "it gave no reason"))
                : new OfferedJob(address.path("worker").asString(), null);
    }

    /** Starts the traffic, if both ends have a worker, and does not wait for it. */
    void connect(Offer peer) {
        PeerQueue rank = started.rank();
        String theirs = worker(peer);
        if (rank != null && rank.address() != null && theirs != null) {
            rank.connect(Json.MAPPER.createObjectNode().put("worker", theirs));
        }
    }

    Result await(Offer peer) {
        PeerQueue rank = started.rank();
        if (rank == null) {
            return untried(node, requireNonNull(started.whyNot()));
        } else if (rank.address() != null && worker(peer) == null) {
            return untried(
                    peer.node(),
                    peer.job() == null
                            ? "its release of Belfry has none"
                            : peer.job().reason());
        }
        JobReport report = report(rank);
        String where = Text.printable("At " + node + ", with " + peer.node() + ": ");
        return new Result(
                new PeerJob(
                        report.passed() || report.outcome() == Outcome.FAILED ? report.outcome() : Outcome.INCONCLUSIVE,
                        report.reason(),
                        report.lanes()),
                report.findings().stream()
                        .filter(finding -> !report.passed())
                        .map(finding -> finding.withMessage(where + finding.message()))
                        .toList());
    }

    /** The agent ends the rank when the connection closes. */
    @Override
    public void close() {
        if (started.rank() != null) {
            started.rank().close();
        }
    }

    private static @Nullable String worker(Offer offer) {
        return offer.job() == null ? null : offer.job().worker();
    }

    private static JobReport report(PeerQueue rank) {
        return Json.MAPPER.treeToValue(rank.result(), JobReport.class);
    }

    private static Result untried(String node, @Nullable String why) {
        String reason =
                Text.printable(node + " could not start the trial job: " + why).replaceFirst("\\.?$", ".");
        return new Result(
                new PeerJob(Outcome.INCONCLUSIVE, reason, List.of()),
                List.of(Finding.warning(Code.UNVERIFIED, reason, "Run belfry try on that node.")));
    }
}
