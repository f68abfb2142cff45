package dev.belfry.runs.peer;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.belfry.model.effective.Addressing;
import dev.belfry.model.effective.Combination;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.effective.SetupPath;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Rail;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.settings.Transport;
import java.util.ArrayList;
import java.util.List;

/** What the agent is asked for: one transport on one port, set up and addressed as a job's would be. */
record QueueRequest(
        String device,
        int port,
        Transport transport,
        SetupPath path,
        MmioMode mmioMode,
        BfCopyMode bfCopyMode,
        boolean relaxedOrdering,
        @JsonUnwrapped Addressing addressing,
        long waitMs,
        long timeoutMs) {
    /** Each of the transports that jobs open, on each active port that they may use. */
    static List<QueueRequest> plan(Resolver resolver, List<Transport> transports, OfferRequest asked) {
        List<QueueRequest> plan = new ArrayList<>();
        for (Device device : resolver.node().select(asked.device())) {
            for (Rail rail : device.activeRails()) {
                for (Transport transport : transports) {
                    if (resolver.uses(rail) && resolver.config().opens(transport) && !device.lacks(transport)) {
                        // One combination is enough. The others differ only in how they post, which the loopback probe
                        // proves.
                        plan.add(of(
                                resolver.combinations(transport, device, rail.port())
                                        .get(0),
                                asked));
                    }
                }
            }
        }
        return plan;
    }

    private static QueueRequest of(Combination way, OfferRequest asked) {
        return new QueueRequest(
                way.rail().device(),
                way.rail().port(),
                way.transport(),
                way.path(),
                way.mmioMode(),
                way.bfCopyMode(),
                way.relaxedOrdering(),
                way.addressing(),
                asked.patience().toMillis(),
                asked.timeout().toMillis());
    }

    Rail rail() {
        return new Rail(device, port);
    }
}
