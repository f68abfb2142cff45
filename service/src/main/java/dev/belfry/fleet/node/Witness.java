package dev.belfry.fleet.node;

import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Text;
import dev.belfry.fleet.client.FleetProperties;
import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.fleet.resources.PeerOffer;
import dev.belfry.runs.peer.Offer;
import dev.belfry.runs.peer.OfferRequest;
import dev.belfry.runs.peer.Peers;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves as another node's witness, under this node's own settings. The other node's run has the result for both. */
final class Witness {
    private static final Logger LOG = LoggerFactory.getLogger(Witness.class);

    private final Peers peers;
    private final String name;

    /**
     * How long this node keeps its queues open. That is longer than the other node waits for the answer, so the queues
     * are still there whenever that node accepts the answer.
     */
    private final int waitSeconds;

    private @Nullable PeerOffer answer;

    Witness(Peers peers, FleetProperties properties) {
        this.peers = peers;
        this.name = properties.nodeName();
        this.waitSeconds = Math.min(
                OfferRequest.WAIT_SECONDS_MAX, (int) properties.witnessWait().toSeconds() + 15);
    }

    /** Serves the object's request if it is new, and gives the answer to it. */
    @Nullable
    PeerOffer answer(NodeTransport object) {
        PeerOffer request = object.witnessRequest();
        if (request == null) {
            return null;
        }
        // After a restart, only the object knows which request has been served.
        answer = Stream.of(answer, object.report().witnessing())
                .filter(earlier -> earlier != null && earlier.id().equals(request.id()))
                .findFirst()
                .orElseGet(() -> new PeerOffer(request.id(), name, serve(request)));
        return answer;
    }

    /** This node's addresses, or none if it declines. */
    private String serve(PeerOffer request) {
        Offer ours = null;
        try {
            Offer theirs = Addresses.unpack(request);
            ours = peers.offer(OfferRequest.of(null, waitSeconds, waitSeconds), PolicyHold.AUTHOR);
            peers.connect(ours.run(), theirs, null);
        } catch (Refusal refusal) {
            LOG.warn(
                    "Cannot be the witness of {}: {}",
                    Text.printable(request.node()),
                    Text.printable(Text.cause(refusal)));
            if (ours == null) {
                return "";
            }
            // The two offers are incompatible. Ours is still sent, so that the other node finds the same cause and
            // reports it.
            peers.withdraw(ours.run());
        }
        return Addresses.pack(ours);
    }
}
