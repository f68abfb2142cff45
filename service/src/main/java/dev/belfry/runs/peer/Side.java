package dev.belfry.runs.peer;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.Text;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.machine.Rail;
import dev.belfry.model.settings.Transport;
import dev.belfry.node.agent.Agent;
import dev.belfry.node.agent.PeerQueue;
import dev.belfry.runs.RunKind;
import dev.belfry.runs.peer.OfferedRail.OfferedQueue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** This node's side of one peer run: the queues and the job behind an offer, from their making to their results. */
final class Side implements AutoCloseable {
    private record Connection(Offer peer, List<RailPair> pairs, boolean everyPair, boolean withJob) {}

    private final Node node;
    private final JobRank job;
    private final Map<Rail, Map<Transport, PeerQueue>> queuesByRail = new LinkedHashMap<>();
    private final List<OfferedRail> rails = new ArrayList<>();
    /** Completed once: by the caller, or with null when the offer expires. */
    private final CompletableFuture<@Nullable Connection> connection = new CompletableFuture<>();

    Side(Node node, JobRank job) {
        this.node = node;
        this.job = job;
    }

    /** Has the agent make all the queues at once, and waits for their addresses. */
    void open(Agent agent, List<QueueRequest> plan, Predicate<Transport> carriesData) {
        for (QueueRequest request : plan) {
            queuesByRail
                    .computeIfAbsent(request.rail(), rail -> new EnumMap<>(Transport.class))
                    .put(request.transport(), PeerQueue.open(agent, "peer", request));
        }
        Map<String, Integer> seen = new HashMap<>();
        for (Device device : node.devices()) {
            for (Device.Port port : device.ports()) {
                String linkLayer = requireNonNullElse(port.linkLayer(), "unknown");
                int position = seen.merge(linkLayer, 1, Integer::sum) - 1;
                List<OfferedQueue> queues = new ArrayList<>();
                queuesOf(new Rail(device.name(), port.number()))
                        .forEach((transport, queue) ->
                                queues.add(offered(transport, !carriesData.test(transport), queue)));
                if (!queues.isEmpty()) {
                    rails.add(new OfferedRail(device.name(), port.number(), linkLayer, position, gid(queues), queues));
                }
            }
        }
    }

    Node node() {
        return node;
    }

    List<OfferedRail> rails() {
        return List.copyOf(rails);
    }

    /** Gives this side the peer's offer. Returns false if this side's own offer has been used, or has expired. */
    boolean connect(Offer peer, @Nullable Integer round) {
        List<RailPair> pairs =
                round == null ? RailPair.bySubnet(rails, peer.rails()) : RailPair.inRound(rails, peer.rails(), round);
        return connection.complete(new Connection(peer, pairs, round != null, round == null || round == 0));
    }

    /** Waits to be connected, then runs every pair at once, so that those that fail wait out their time together. */
    RunKind.Result run(Duration lifetime, Consumer<PeerPair> listener) {
        Connection connected = awaitConnection(lifetime);
        if (connected == null) {
            Finding expired = Finding.warning(
                    Code.RUN_TIMEOUT,
                    "The offer was not connected within " + lifetime.toSeconds() + " s.",
                    "Make another, and give it the other node's offer before it expires.");
            return new RunKind.Result(Outcome.INCONCLUSIVE, List.of(expired), null);
        }
        connected.pairs().forEach(this::start);
        if (connected.withJob()) {
            job.connect(connected.peer());
        }

        String peer = connected.peer().node();
        List<PeerPair> pairs = new ArrayList<>();
        List<Finding> findings = new ArrayList<>();
        for (RailPair pair : connected.pairs()) {
            Map<Transport, QueueResult> results = results(pair, peer);
            results.forEach((transport, result) -> pairs.add(report(pair, transport, result)));
            findings.addAll(PairFindings.of(node.hostname(), peer, pair, results));
        }
        for (OfferedRail rail : rails) {
            if (!connected.everyPair()
                    && !connected.peer().oneDevice()
                    && connected.pairs().stream().noneMatch(pair -> pair.ours().equals(rail))) {
                findings.add(PairFindings.unpaired(node.hostname(), rail, peer));
            }
        }
        pairs.forEach(listener);
        List<Outcome> outcomes =
                new ArrayList<>(pairs.stream().map(PeerPair::outcome).toList());
        PeerJob tried = null;
        if (connected.withJob()) {
            JobRank.Result result = job.await(connected.peer());
            tried = result.job();
            outcomes.add(tried.outcome());
            findings.addAll(result.findings());
        }
        return new RunKind.Result(
                Outcome.of(outcomes.stream()), findings, new PeerReport(node.hostname(), peer, pairs, tried));
    }

    /** The agent frees a queue and its buffer when the connection closes. */
    @Override
    public void close() {
        connection.complete(null);
        job.close();
        queuesByRail.values().forEach(queues -> queues.values().forEach(PeerQueue::close));
    }

    private @Nullable Connection awaitConnection(Duration lifetime) {
        try {
            return connection
                    .completeOnTimeout(null, lifetime.toMillis(), TimeUnit.MILLISECONDS)
                    .get();
        } catch (InterruptedException | ExecutionException e) {
            throw new CancellationException();
        }
    }

    private void start(RailPair pair) {
        queuesOf(pair.ours().rail()).forEach((transport, queue) -> {
            if (queue.address() != null) {
                pair.theirs().queue(transport).map(OfferedQueue::address).ifPresent(queue::connect);
            }
        });
    }

    /** For each transport that either side offers. */
    private Map<Transport, QueueResult> results(RailPair pair, String peer) {
        Map<Transport, QueueResult> results = new EnumMap<>(Transport.class);
        for (OfferedQueue theirs : pair.theirs().queues()) {
            results.put(theirs.transport(), notOffered(pair, node.hostname()));
        }
        queuesOf(pair.ours().rail()).forEach((transport, queue) -> {
            OfferedQueue theirs = pair.theirs().queue(transport).orElse(null);
            if (queue.address() == null || (theirs != null && theirs.address() != null)) {
                results.put(transport, QueueResult.read(queue.result()));
            } else if (theirs == null || theirs.outcome() == Outcome.SKIPPED) {
                results.put(transport, notOffered(pair, peer));
            } else {
                String why = Text.printable(peer + " could not make its queue: " + theirs.reason());
                Finding finding = Finding.warning(Code.UNVERIFIED, why, "Run belfry probe on that node.");
                results.put(transport, QueueResult.untried(Outcome.INCONCLUSIVE, why, List.of(finding)));
            }
        });
        return results;
    }

    private static QueueResult notOffered(RailPair pair, String node) {
        Outcome outcome = pair.sharesNoCarrier() ? Outcome.FAILED : Outcome.SKIPPED;
        return QueueResult.untried(outcome, Text.printable(node) + " does not offer it", List.of());
    }

    private PeerPair report(RailPair pair, Transport transport, QueueResult result) {
        return new PeerPair(
                pair.ours().device(),
                pair.ours().port(),
                pair.theirs().device(),
                pair.theirs().port(),
                transport,
                result.outcome(),
                result.reason(),
                node.simulated(),
                result.differences(),
                result.sent(),
                result.received(),
                result.bytesChecked());
    }

    private Map<Transport, PeerQueue> queuesOf(Rail rail) {
        return queuesByRail.getOrDefault(rail, Map.of());
    }

    private static OfferedQueue offered(Transport transport, boolean auxiliary, PeerQueue queue) {
        JsonNode address = queue.address();
        if (address != null) {
            return new OfferedQueue(transport, auxiliary, address, null, null);
        }
        QueueResult result = QueueResult.read(queue.result());
        return new OfferedQueue(transport, auxiliary, null, result.outcome(), result.reason());
    }

    private static @Nullable String gid(List<OfferedQueue> queues) {
        return queues.stream()
                .map(OfferedQueue::address)
                .filter(Objects::nonNull)
                .findFirst()
                .map(address -> address.path("gid").stringValue(null))
                .orElse(null);
    }
}
