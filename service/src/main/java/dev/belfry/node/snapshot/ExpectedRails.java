package dev.belfry.node.snapshot;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Json;
import dev.belfry.common.text.Text;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.machine.Rail;
import dev.belfry.model.verdict.Evidence;
import dev.belfry.model.verdict.Expected;
import dev.belfry.model.verdict.ProbeEvidence;
import dev.belfry.node.platform.DeviceSelection;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The rails that this node should have: each on which a probe has ever passed, unless the site names them. */
@Component
public final class ExpectedRails {
    private static final Logger LOG = LoggerFactory.getLogger(ExpectedRails.class);

    private final JdbcClient jdbc;
    private final DeviceSelection selection;

    private final Map<Rail, Device> learnt = new TreeMap<>();
    private final Set<Rail> unsaved = new TreeSet<>();

    ExpectedRails(JdbcClient jdbc, DeviceSelection selection) {
        this.jdbc = jdbc;
        this.selection = selection;

        jdbc.sql("SELECT device, port, document FROM expected_rail").query(row -> {
            learnt.put(
                    new Rail(row.getString(1), row.getInt(2)), Json.MAPPER.readValue(row.getString(3), Device.class));
        });
    }

    /** Learns each rail that jobs use and on which {@code evidence} has a pass, and gives all that are expected. */
    synchronized Expected expected(Node node, Evidence evidence, Predicate<Rail> used) {
        learn(node, evidence.probes().values(), used);
        Map<Rail, Device> expected = new TreeMap<>(selection.expect().isEmpty() ? learnt : Map.of());
        selection
                .namedRails()
                .forEach(rail -> expected.put(
                        rail,
                        learnt.getOrDefault(rail, node.device(rail.device()).orElse(Device.named(rail.device())))));
        expected.keySet().removeIf(rail -> !selection.selects(rail.device()));
        return new Expected(expected, selection.expect().equals(List.of("none")), selection.expectedCount());
    }

    /** Makes the rails that are active now the only ones that are expected. */
    public synchronized List<Rail> accept(Node node) {
        if (!node.activeRails().containsAll(selection.namedRails())
                || node.activeRails().size() < selection.expectedCount()) {
            throw Refusal.of(Finding.error(
                    Code.BAD_VALUE,
                    "belfry.devices.expect decides which rails this node should have.",
                    "Change that property, and restart the service."));
        }
        List<Rail> active =
                lasting(node).flatMap(device -> device.activeRails().stream()).toList();
        for (Rail rail : List.copyOf(learnt.keySet())) {
            if (!active.contains(rail)) {
                jdbc.sql("DELETE FROM expected_rail WHERE device = ? AND port = ?")
                        .params(rail.device(), rail.port())
                        .update();
                learnt.remove(rail);
                unsaved.remove(rail);
            }
        }
        expect(node, rail -> true);
        return selection.namedRails().isEmpty() ? active : selection.namedRails();
    }

    private void learn(Node node, Collection<ProbeEvidence> entries, Predicate<Rail> used) {
        Set<Rail> passed = entries.stream()
                .filter(entry -> entry.outcome() == Outcome.PASSED)
                .map(entry -> entry.combination().rail())
                .collect(Collectors.toSet());
        expect(node, rail -> passed.contains(rail) && used.test(rail));
    }

    /** A virtual function comes and goes with its pod, and a card that manages switches is no rail. */
    private static Stream<Device> lasting(Node node) {
        return node.devices().stream().filter(device -> !device.virtualFunction() && !device.managesSwitches());
    }

    /** A rail that cannot be saved is still expected, and is saved at a later call. */
    private void expect(Node node, Predicate<Rail> wanted) {
        for (Device device : lasting(node).toList()) {
            for (Rail rail : device.activeRails()) {
                if (!device.equals(learnt.get(rail)) && wanted.test(rail)) {
                    learnt.put(rail, device);
                    unsaved.add(rail);
                }
            }
        }
        try {
            for (Rail rail : List.copyOf(unsaved)) {
                jdbc.sql("INSERT OR REPLACE INTO expected_rail (device, port, document) VALUES (?, ?, ?)")
                        .params(rail.device(), rail.port(), Json.MAPPER.writeValueAsString(learnt.get(rail)))
                        .update();
                unsaved.remove(rail);
            }
        } catch (DataAccessException e) {
            LOG.debug("Cannot record which rails are expected: {}", Text.cause(e));
        }
    }
}
