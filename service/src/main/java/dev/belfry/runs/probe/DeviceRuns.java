package dev.belfry.runs.probe;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.Json;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.node.agent.Agent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.DoubleConsumer;
import java.util.function.Predicate;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.stereotype.Component;
import tools.jackson.databind.node.ObjectNode;

/** Has the agent carry out requests one after another, and publishes each result as an event. */
@Component
public final class DeviceRuns {
    private final Agent agent;
    private final ApplicationEventPublisher events;

    DeviceRuns(Agent agent, ApplicationEventPublisher events) {
        this.agent = agent;
        this.events = events;
    }

    /**
     * Gives a result for each request, up to the first that {@code last} accepts.
     *
     * @param requests records whose fields are those of the agent's request
     */
    public <T extends DeviceResult> List<T> run(
            String kind, List<?> requests, Class<T> type, DoubleConsumer progress, Predicate<T> last) {
        List<T> results = new ArrayList<>();
        for (Object request : requests) {
            int before = results.size();
            // Start from the request's fields, because a worker that crashed or never made a queue does not report
            // them.
            ObjectNode fields = Json.MAPPER.valueToTree(request);
            fields.setAll(agent.run(
                            kind, request, ObjectNode.class, done -> progress.accept((before + done) / requests.size()))
                    .removeNulls());
            T result = Json.MAPPER.treeToValue(fields, type);
            events.publishEvent(result);
            results.add(result);
            if (last.test(result)) {
                break;
            }
        }
        return results;
    }

    /** The device for a run that needs only one: the first with an active port, else the first. */
    public static List<Device> one(List<Device> devices) {
        return devices.stream()
                .sorted(Comparator.comparing(device -> device.ports().stream().noneMatch(Device.Port::active)))
                .limit(1)
                .toList();
    }

    /** On the software NIC, the reminder that its timings mean nothing for hardware. */
    public static List<Finding> timingCaveat(Node node) {
        return node.simulated()
                ? List.of(Finding.info(
                        Code.SIMULATED_TIMINGS,
                        "These figures are simulated, and mean nothing for hardware.",
                        "Run it on a node with a real card."))
                : List.of();
    }
}
