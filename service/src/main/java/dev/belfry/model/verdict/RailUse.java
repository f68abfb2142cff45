package dev.belfry.model.verdict;

import static java.util.Objects.requireNonNull;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.keys.DeviceList;
import dev.belfry.model.links.RailLinks;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Rail;
import dev.belfry.model.ucxconf.UcxConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** What the site's files say about the rails that jobs may use. */
public final class RailUse {
    private RailUse() {}

    /** Whether the site has ruled RDMA out, in UCX_TLS or by naming only network interfaces in UCX_NET_DEVICES. */
    private static boolean ruledOut(UcxConfig config, Node node) {
        DeviceList devices = config.netDevices();
        boolean onlyInterfaces = !devices.excludes()
                && !devices.items().isEmpty()
                && devices.items().stream()
                        .noneMatch(item -> item.matches("mlx.*|.*:\\d+")
                                || node.device(item).isPresent());
        return !config.transports().allowsRdma() || onlyInterfaces;
    }

    /** The active rails that jobs with this build may use, and that Belfry is told to leave alone. */
    public static List<Rail> leftAlone(Snapshot now, Build build) {
        Resolver resolver = now.resolver(build);
        return requireNonNull(now.reading()).leftAlone().stream()
                .filter(device -> resolver.config().transports().allowsRdma())
                .flatMap(device -> device.activeRails().stream().filter(rail -> resolver.uses(device, rail.port())))
                .toList();
    }

    /** The value of UCX_NET_DEVICES that keeps jobs to the rails that Belfry can prove. Empty if there is none. */
    static String provable(Snapshot now, Build build) {
        return now.resolver(build).rails().stream().map(Rail::toString).collect(Collectors.joining(","));
    }

    /** The links of the rails that jobs may use. */
    static List<RailLinks> links(Snapshot now) {
        List<Resolver> resolvers = now.builds().stream()
                .map(now::resolver)
                .filter(resolver -> resolver.config().transports().allowsRdma())
                .toList();
        return now.links().stream()
                .filter(link -> resolvers.stream().anyMatch(resolver -> resolver.uses(link.rail())))
                .toList();
    }

    /** Whether there is nothing to prove: the node has no card, or the site has said that its jobs use none. */
    static boolean unused(Snapshot now) {
        List<Device> cards = now.node().devices().stream()
                .filter(device -> !device.managesSwitches())
                .toList();
        boolean noRail = cards.isEmpty()
                || (now.expected().none()
                        && cards.stream()
                                .allMatch(card -> card.error() == null
                                        && card.activeRails().isEmpty()));
        return now.builds().stream()
                .allMatch(build -> ruledOut(build.config(), now.node())
                        || (noRail && leftAlone(now, build).isEmpty()));
    }

    /**
     * The fault of a node with fewer active rails than the count in {@code belfry.devices.expect}. A count works even
     * on a node that keeps no state between boots.
     */
    static Optional<Finding> tooFew(Snapshot now) {
        // Running jobs can use up a healthy card's contexts, so one that cannot be opened is not held against the node.
        int active = now.node().devices().stream()
                .filter(device -> !device.managesSwitches())
                .mapToInt(
                        device -> device.error() == null ? device.activeRails().size() : 1)
                .sum();
        int count = now.expected().count();
        return active >= count
                ? Optional.empty()
                : Optional.of(Finding.error(
                        Code.DEVICE_LOST,
                        "Jobs expect " + count + " active rails, but the node has " + active + ".",
                        "belfry devices shows each port. If it is meant to be so, change belfry.devices.expect."));
    }

    /** The fault of a node on which every port that jobs may use is down, as can happen at its very first boot. */
    static Optional<Finding> noneActive(Snapshot now) {
        List<Resolver> resolvers = now.builds().stream().map(now::resolver).toList();
        List<String> down = new ArrayList<>();
        for (Device device : now.node().devices()) {
            if (device.error() != null) {
                return Optional.empty();
            }
            for (Device.Port port : device.ports()) {
                Rail rail = new Rail(device.name(), port.number());
                if (resolvers.stream().anyMatch(resolver -> resolver.uses(rail))) {
                    if (port.active()) {
                        return Optional.empty();
                    }
                    down.add(rail + " is " + port.state());
                }
            }
        }
        return down.isEmpty() || now.expected().none() || unused(now)
                ? Optional.empty()
                : Optional.of(
                        Finding.error(
                                Code.PORT_DOWN,
                                "No rail that jobs may use is active: "
                                        + String.join(", ", down.subList(0, Math.min(4, down.size()))) + ".",
                                "Check the cables and the subnet manager. If this node needs no rail, set belfry.devices.expect=none."));
    }
}
