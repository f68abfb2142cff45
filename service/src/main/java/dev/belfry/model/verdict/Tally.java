package dev.belfry.model.verdict;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.model.effective.Combination;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.machine.Rail;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The doorbell combinations that jobs can get on a node, with any of its builds, set against the probes.
 *
 * @param lost the expected rails that are down or gone
 * @param findings those of the lost rails, and of the probes that did not pass
 * @param used the probes that counted
 */
public record Tally(
        Set<Combination> ways,
        List<Missing> missing,
        List<Rail> lost,
        List<Finding> findings,
        List<ProbeEvidence> used) {

    public int required() {
        return ways.size();
    }

    public int passed() {
        return required() - missing.size();
    }

    public boolean probeFailed() {
        return used.stream().anyMatch(ProbeEvidence::fault);
    }

    static Tally of(Snapshot now) {
        Map<Rail, Device> rails = new TreeMap<>(now.expected().rails());
        Counter counter = new Counter(now);
        for (Device device : now.node().devices()) {
            // Only the rails that jobs use are taken as they are now. An expected rail that UCX now skips, as when its
            // address has gone, keeps its earlier description and so counts as lost.
            device.activeRails().stream().filter(counter::isUsed).forEach(rail -> rails.put(rail, device));
            if (device.error() != null) {
                rails.putIfAbsent(new Rail(device.name(), 1), device);
            }
        }
        rails.forEach(counter::count);
        return counter.tally();
    }

    private static final class Counter {
        private final Node node;
        private final List<Resolver> resolvers;
        private final Map<Combination, ProbeEvidence> probes;
        private final Set<Combination> required = new LinkedHashSet<>();
        private final List<Missing> missing = new ArrayList<>();
        private final List<Rail> lost = new ArrayList<>();
        private final List<Finding> findings = new ArrayList<>();
        private final List<ProbeEvidence> used = new ArrayList<>();

        Counter(Snapshot now) {
            this.node = now.node();
            this.resolvers = now.builds().stream().map(now::resolver).toList();
            this.probes = now.evidence().probes();
        }

        Tally tally() {
            return new Tally(
                    Collections.unmodifiableSet(required),
                    List.copyOf(missing),
                    List.copyOf(lost),
                    findings.stream().distinct().toList(),
                    List.copyOf(used));
        }

        boolean isUsed(Rail rail) {
            return resolvers.stream().anyMatch(resolver -> resolver.uses(rail));
        }

        void count(Rail rail, Device known) {
            List<Resolver> users = resolvers.stream()
                    .filter(resolver -> resolver.uses(known, rail.port()))
                    .toList();
            List<Combination> ways = users.stream()
                    .flatMap(resolver -> resolver.transports().stream()
                            .filter(transport -> !known.lacks(transport))
                            .flatMap(transport -> resolver.combinations(transport, known, rail.port()).stream()))
                    .distinct()
                    .toList();
            required.addAll(ways);
            Device now = node.devices().stream()
                    .filter(device -> device.name().equals(rail.device()))
                    .findFirst()
                    .orElse(null);
            boolean active = now != null && now.activeRails().contains(rail);
            if (active && isUsed(rail)) {
                String basis = Basis.ofProbe(node, rail).digest();
                ways.forEach(way -> weigh(way, basis));
            } else if (now != null && now.error() != null) {
                // Running jobs can use up a healthy card's contexts, so this proves no fault.
                ways.forEach(way ->
                        leaveOut(way, Missing.Cause.INCONCLUSIVE, "the device cannot be opened: " + now.error()));
            } else if (users.stream()
                    .anyMatch(resolver -> resolver.config().transports().allowsRdma())) {
                String reason = now == null
                        ? "the device is gone"
                        : active ? users.get(0).whyUnused(rail).orElseThrow() : "the port is " + state(now, rail);
                ways.forEach(way -> leaveOut(way, Missing.Cause.RAIL_LOST, reason));
                lost.add(rail);
                findings.add(Finding.error(
                                Code.DEVICE_LOST,
                                "Jobs expect the rail " + rail + ", but " + reason + ".",
                                "Mend it. If it is meant to be so, run belfry devices accept, or change belfry.devices.expect.")
                        .onDevice(rail.device()));
            }
        }

        private void weigh(Combination way, String basis) {
            ProbeEvidence probe = probes.get(way);
            if (probe != null && !probe.fault() && probe.node().equals(basis)) {
                use(probe, Missing.Cause.INCONCLUSIVE);
            } else {
                leaveOut(
                        way,
                        Missing.Cause.UNPROBED,
                        probe == null ? "not probed yet" : "not probed since the node changed");
            }
        }

        /**
         * Records a combination that has no current probe as missing. An earlier fault of it still counts, whatever has
         * happened to its rail since.
         */
        private void leaveOut(Combination way, Missing.Cause cause, String reason) {
            ProbeEvidence probe = probes.get(way);
            if (probe != null && probe.fault()) {
                use(probe, Missing.Cause.FAILED);
            } else {
                missing.add(Missing.of(way, cause, reason));
            }
        }

        private void use(ProbeEvidence probe, Missing.Cause unlessPassed) {
            used.add(probe);
            findings.addAll(probe.findings());
            if (probe.outcome() != Outcome.PASSED) {
                missing.add(Missing.of(
                        probe.combination(),
                        unlessPassed,
                        requireNonNullElse(probe.reason(), probe.outcome().word())));
            }
        }

        private static String state(Device device, Rail rail) {
            return device.ports().stream()
                    .filter(port -> port.number() == rail.port())
                    .map(Device.Port::state)
                    .findFirst()
                    .orElse("gone");
        }
    }
}
