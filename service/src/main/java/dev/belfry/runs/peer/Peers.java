package dev.belfry.runs.peer;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.input.Requests;
import dev.belfry.common.text.Text;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.machine.Node;
import dev.belfry.model.settings.Transport;
import dev.belfry.node.agent.Agent;
import dev.belfry.node.conf.Resolvers;
import dev.belfry.node.platform.Platform;
import dev.belfry.runs.Run;
import dev.belfry.runs.RunKind;
import dev.belfry.runs.Runs;
import dev.belfry.runs.job.TrialJobs;
import dev.belfry.store.revisions.Revisions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** The steps of a peer run: offer, then connect. Neither waits for the other node, and {@link Runs} has the result. */
@Component
public final class Peers {
    static final String KIND = "peer";

    static final int OFFERS_MAX = 8;

    private final Semaphore room = new Semaphore(OFFERS_MAX);
    private final Map<Long, Side> sides = new ConcurrentHashMap<>();
    private final Agent agent;
    private final Platform platform;
    private final Revisions revisions;
    private final Resolvers resolvers;
    private final TrialJobs jobs;
    private final Runs runs;
    private final ApplicationEventPublisher events;

    Peers(
            Agent agent,
            Platform platform,
            Revisions revisions,
            Resolvers resolvers,
            TrialJobs jobs,
            Runs runs,
            ApplicationEventPublisher events) {
        this.agent = agent;
        this.platform = platform;
        this.revisions = revisions;
        this.resolvers = resolvers;
        this.jobs = jobs;
        this.runs = runs;
        this.events = events;
    }

    /** Makes a job's rank and a queue for each rail and transport, which a run holds until it is connected or expires. */
    public Offer offer(OfferRequest request, String author) {
        Duration lifetime = request.lifetime();
        Node node = platform.readNow();
        Resolver resolver = resolvers.of(
                requireNonNullElse(request.settings(), revisions.current().settings()), node);
        List<QueueRequest> plan = plan(request, resolver);
        if (!room.tryAcquire()) {
            throw Refusal.Kind.BUSY.refusal(
                    Code.BUSY,
                    OFFERS_MAX + " peer runs are already open.",
                    "Try again shortly, or find one with belfry runs and cancel it.");
        }
        JobRank job = startJob(request, node);
        Side side = new Side(node, job);
        OfferedJob offered;
        Run run;
        try {
            side.open(agent, plan, resolver.config()::uses);
            offered = job.offer();
            RunKind.Task task = progress -> side.run(lifetime, events::publishEvent);
            // The lock keeps a run that ends at once from being released before it is listed.
            synchronized (this) {
                run = runs.startNow(KIND, node, author, task, () -> release(side));
                sides.put(run.id(), side);
            }
        } catch (RuntimeException e) {
            room.release();
            release(side);
            throw e;
        }
        return new Offer(
                run.id(),
                node.hostname(),
                node.simulated(),
                request.device() != null,
                run.createdAt().plus(lifetime),
                side.rails(),
                offered);
    }

    /**
     * Starts the traffic of an offer, and returns at once. The other side must do the same within its wait.
     *
     * @param round null to pair the rails by subnet and order; else which round of every pair this is, from 0
     */
    public Run connect(long run, Offer peer, @Nullable Integer round) {
        Side side = runs.get(run).ended() ? null : sides.get(run);
        if (side != null) {
            requireAnotherNode(side, peer);
            if (round != null) {
                Requests.within(
                        "round",
                        round,
                        0,
                        Math.max(side.rails().size(), peer.rails().size()) - 1);
            }
        }
        if (side == null || !side.connect(peer, round)) {
            String why = runs.get(run).kind().equals(KIND)
                    ? "The offer of run " + run + " has been used or withdrawn, or has expired."
                    : "Run " + run + " is not a peer run.";
            throw Refusal.Kind.HELD.refusal(Code.BAD_VALUE, why, "Make a new offer on each node.");
        }
        return runs.get(run);
    }

    /** Compares a run under candidate settings with one under the settings in force. Refuses unless both have ended. */
    public Regression compare(long candidate, long inForce) {
        return Regression.of(ended(candidate), ended(inForce));
    }

    private JobRank startJob(OfferRequest request, Node node) {
        try {
            return new JobRank(node.hostname(), jobs.offer(request.settings(), request.patience(), request.timeout()));
        } catch (RuntimeException e) {
            room.release();
            throw e;
        }
    }

    private Run ended(long id) {
        Run run = runs.get(id);
        if (!run.kind().equals(KIND) || !run.ended()) {
            throw Refusal.Kind.HELD.refusal(
                    Code.BAD_VALUE,
                    "Run " + id + " is not a peer run that has ended.",
                    "Connect it with wait=true first.");
        }
        return run;
    }

    /** Ends the run, if it has not ended, and frees its queues. */
    public Run withdraw(long run) {
        return runs.cancel(run);
    }

    private static List<QueueRequest> plan(OfferRequest request, Resolver resolver) {
        Transport named = request.transport();
        if (named != null && !OfferRequest.TRANSPORTS.contains(named)) {
            throw Refusal.of(Finding.badValue(
                    "transport",
                    named.word(),
                    OfferRequest.TRANSPORTS.stream().map(Transport::word).toList()));
        }
        if (request.settings() != null) {
            Refusal.onError(resolver.findings());
        }
        List<QueueRequest> plan =
                QueueRequest.plan(resolver, named == null ? OfferRequest.TRANSPORTS : List.of(named), request);
        if (plan.isEmpty()) {
            throw Refusal.of(
                    Code.NO_DEVICE,
                    "This node has no rail to offer: no active port has a transport that the settings let jobs use.",
                    "Run belfry doctor to find the cause.");
        }
        return plan;
    }

    /**
     * Refuses a peer that packets cannot reach, and this node's own offer, which would pass over loopback and prove
     * nothing of the fabric.
     */
    private static void requireAnotherNode(Side side, Offer peer) {
        if (peer.simulated() != side.node().simulated()) {
            throw Refusal.of(
                    Code.BAD_VALUE,
                    "One of the two nodes is simulated and the other is real, so no packet can pass between them.",
                    "Choose a peer of the same kind.");
        }
        for (OfferedRail ours : side.rails()) {
            String gid = ours.gid();
            if (gid != null && peer.rails().stream().anyMatch(theirs -> gid.equals(theirs.gid()))) {
                throw Refusal.of(
                        Code.BAD_VALUE,
                        "The offer of " + Text.quote(peer.node()) + " has this node's own address, " + gid + ".",
                        peer.simulated()
                                ? "Choose another node. Simulated ones differ by --belfry.simulation.options=--node=N."
                                : "Choose another node, or give the two ports addresses of their own.");
            }
        }
    }

    /** Makes room as part of a run's end, so that a caller who has seen the end can make another offer at once. */
    @EventListener
    void makeRoom(Run ended) {
        if (ended.kind().equals(KIND)) {
            room.release();
        }
    }

    private synchronized void release(Side side) {
        sides.values().remove(side);
        side.close();
    }
}
