package dev.belfry.health.metrics;

import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.settings.Transport;
import dev.belfry.node.platform.Platform;
import dev.belfry.runs.peer.OfferRequest;
import dev.belfry.runs.peer.PeerPair;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Meter.MeterProvider;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import org.springframework.boot.context.event.ApplicationStartedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** How this node's rails have fared against those of other nodes. */
@Component
class PeerMetrics {
    private final MeterProvider<Counter> pairs;
    private final Platform platform;

    PeerMetrics(MeterRegistry registry, Platform platform) {
        this.platform = platform;
        pairs = Counter.builder("belfry.peer.pairs")
                .description("Pairs of a rail here and one of another node, by outcome")
                .withRegistry(registry);
    }

    @EventListener
    void record(PeerPair pair) {
        pairs(pair.device(), pair.transport(), pair.outcome(), pair.simulated()).increment();
    }

    /** The node may have been read before anything listened. */
    @EventListener(ApplicationStartedEvent.class)
    void start() {
        platform.lastRead().ifPresent(this::startAtZero);
    }

    /** Each card's failures start at 0, so that {@code increase} sees the first. */
    @EventListener
    void startAtZero(Node node) {
        for (Device device : node.devices()) {
            OfferRequest.TRANSPORTS.forEach(
                    transport -> pairs(device.name(), transport, Outcome.FAILED, node.simulated()));
        }
    }

    private Counter pairs(String device, Transport transport, Outcome outcome, boolean simulated) {
        return pairs.withTags(Tags.of("device", device, "transport", transport.word())
                .and("outcome", outcome.word(), "simulated", Boolean.toString(simulated)));
    }
}
