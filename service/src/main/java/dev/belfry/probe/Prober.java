package dev.belfry.probe;

import dev.belfry.agent.Agent;
import dev.belfry.agent.Outcome;
import dev.belfry.findings.Finding;
import dev.belfry.text.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.stereotype.Component;
import tools.jackson.databind.node.ObjectNode;

/** Runs probes one after another, and tells listeners of each. */
@Component
public final class Prober {
    private final Agent agent;
    private final ApplicationEventPublisher events;

    Prober(Agent agent, ApplicationEventPublisher events) {
        this.agent = agent;
        this.events = events;
    }

    public List<Probe> all(List<ProbeRequest> plan, DoubleConsumer progress) {
        return run(plan, progress, probe -> false);
    }

    /** One failure settles an apply, and each lost doorbell takes its full deadline to show. */
    public List<Probe> untilFailure(List<ProbeRequest> plan) {
        return run(plan, done -> {}, probe -> probe.outcome() == Outcome.FAILED);
    }

    /** The finding for probes of which none passed and none failed. */
    public static Finding noDevice(List<Probe> probes) {
        String why = probes.isEmpty()
                ? "this node has no mlx5 device, or belfry.devices leaves none"
                : probes.stream()
                        .map(probe -> probe.device() + ": " + probe.reason())
                        .distinct()
                        .limit(4)
                        .collect(Collectors.joining("; "));
        return Finding.error(
                "no_device",
                "No probe could run: " + why.replaceAll("\\.$", "") + ".",
                "Run belfry doctor to find the cause.");
    }

    private List<Probe> run(List<ProbeRequest> plan, DoubleConsumer progress, Predicate<Probe> last) {
        List<Probe> probes = new ArrayList<>();
        for (ProbeRequest request : plan) {
            int before = probes.size();
            // A worker that crashed or never made a queue cannot report what it was asked to do.
            ObjectNode fields = Json.MAPPER.valueToTree(request);
            fields.setAll(agent.run(
                            "doorbell",
                            request,
                            ObjectNode.class,
                            done -> progress.accept((before + done) / plan.size()))
                    .removeNulls());
            Probe probe = Json.MAPPER.treeToValue(fields, Probe.class);
            events.publishEvent(probe);
            probes.add(probe);
            if (last.test(probe)) {
                break;
            }
        }
        return probes;
    }
}
