package dev.belfry.runs.peer;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.machine.Rail;
import dev.belfry.model.settings.Transport;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * An active port, with a queue for each transport.
 *
 * @param position its place among all the node's ports of its link layer, counting those that are not offered
 * @param gid the GID that the settings choose; null if no queue could be made
 */
public record OfferedRail(
        String device,
        int port,
        String linkLayer,
        int position,
        @Nullable String gid,
        List<OfferedQueue> queues) {
    public OfferedRail {
        Offer.require(Offer.isName(device) && Offer.isName(linkLayer) && (gid == null || Offer.isName(gid)));
        Offer.require(queues != null && queues.stream().allMatch(queue -> queue != null));
    }

    /**
     * Either an address, or the outcome and reason of a queue that was not made.
     *
     * @param auxiliary whether UCX_TLS lets jobs use it only to connect another transport
     * @param address as the agent's protocol has it
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record OfferedQueue(
            Transport transport,
            boolean auxiliary,
            @Nullable JsonNode address,
            @Nullable Outcome outcome,
            @Nullable String reason) {
        /** The longest address. It keeps a request far below the length at which the agent drops the connection. */
        private static final int ADDRESS_CHARS_MAX = 4096;

        public OfferedQueue {
            address = address == null || address.isNull() ? null : address;
            Offer.require(transport != null
                    && (address == null
                            ? outcome != null
                            : address.isObject() && address.toString().length() <= ADDRESS_CHARS_MAX));
        }
    }

    Rail rail() {
        return new Rail(device, port);
    }

    /** The transports that jobs can send their data on. */
    List<Transport> carriers() {
        return queues.stream()
                .filter(queue -> !queue.auxiliary() && queue.outcome() != Outcome.SKIPPED)
                .map(OfferedQueue::transport)
                .toList();
    }

    Optional<OfferedQueue> queue(Transport transport) {
        return queues.stream().filter(queue -> queue.transport() == transport).findFirst();
    }
}
