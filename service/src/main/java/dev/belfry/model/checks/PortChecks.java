package dev.belfry.model.checks;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.findings.Where;
import dev.belfry.common.text.Text;
import dev.belfry.model.keys.DeviceList;
import dev.belfry.model.machine.Device;
import dev.belfry.model.ucxconf.Assignment;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks the devices, GID index or partition key that a line names against a node's ports. */
record PortChecks(List<Device> devices, Assignment line) {
    /** A network interface, or an RDMA device of a driver other than mlx5. The node's list has neither. */
    private static final Pattern NOT_MLX5 =
            Pattern.compile("(?!mlx5)[\\w.-]+|(?:mlx4|hfi1|qib|irdma|bnxt|efa|rdmap|rxe|siw|erdma|hns)[\\w.-]*:\\d+");

    private static final int ITEMS_MAX = 10;

    private record Rail(String device, Device.Port port) {
        @Override
        public String toString() {
            return device + ":" + port.number();
        }
    }

    List<Finding> devices(DeviceList list) {
        List<String> unknown = list.items().stream()
                .filter(item -> isUnknown(item, list))
                .distinct()
                .toList();
        boolean nothingLeft = !list.excludes() && unknown.containsAll(list.items());
        Severity severity =
                nothingLeft ? Severity.ERROR : list.excludes() ? Severity.WARNING : KeyCheck.strictness(line);
        String effect =
                nothingLeft ? ", so jobs reach no other node." : ", so UCX passes over it and warns in every job.";
        if (unknown.isEmpty()) {
            return List.of();
        }
        String names = unknown.stream().limit(ITEMS_MAX).map(Text::quote).collect(Collectors.joining(", "));
        Optional<String> misspelt = misspelling(unknown.get(0), list.minor());
        String message = line.label() + " names " + names
                + (misspelt.isPresent() ? ", which UCX takes for no device" : ", which this node lacks");
        String fix = misspelt.orElseGet(
                () -> "It has " + rails().map(Rail::toString).collect(Collectors.joining(", ")) + ".");
        return List.of(
                Finding.warning(Code.UNKNOWN_DEVICE, message + effect, fix).as(severity));
    }

    /**
     * Finds the ports that lack the GID index, which UCX skips. If only some do, Belfry's own settings get just a note,
     * since an apply already warns of each rail that it takes away.
     */
    List<Finding> gidIndex(String readAs, DeviceList used) {
        return lacking(
                "GID index",
                readAs,
                used,
                line.origin() == Assignment.Origin.SETTINGS ? Severity.INFO : Severity.WARNING,
                port -> port.gids().stream()
                        .map(gid -> Integer.toString(gid.index()))
                        .toList());
    }

    /** UCX ignores the partition key on RoCE. */
    List<Finding> pkey(String readAs, DeviceList used) {
        return lacking(
                "partition key",
                readAs,
                used,
                KeyCheck.strictness(line),
                port -> port.ethernet()
                        ? List.of()
                        : port.pkeys().stream()
                                .map(pkey -> "0x" + Integer.toHexString(pkey.pkey()))
                                .toList());
    }

    /**
     * A port whose table is empty is not judged.
     *
     * @param ifSome the severity where some ports have the entry. Where none has, it is an error
     */
    private List<Finding> lacking(
            String what, String wanted, DeviceList used, Severity ifSome, Function<Device.Port, List<String>> table) {
        List<Rail> rails = rails().filter(rail -> rail.port().active()
                        && used.allows(rail.device(), rail.port().number()))
                .toList();
        List<Rail> lacking = rails.stream()
                .filter(rail -> !table.apply(rail.port()).isEmpty()
                        && !table.apply(rail.port()).contains(wanted))
                .toList();
        if (wanted.equals("auto") || lacking.isEmpty()) {
            return List.of();
        }
        Rail first = lacking.get(0);
        // gga_mlx5 has a memory domain of its own, so the other transports keep a port that lacks its GID index.
        boolean onlyGga = line.name().equals("UCX_GGA_GID_INDEX");
        String message = "%s: %s has no %s %s, so %s cannot use %s."
                .formatted(
                        line.label(),
                        first,
                        what,
                        wanted,
                        onlyGga ? "gga_mlx5" : "jobs",
                        lacking.stream().map(Rail::toString).collect(Collectors.joining(", ")));
        String fix = "Use auto or one of " + String.join(", ", table.apply(first.port()))
                + (onlyGga ? "." : ", or leave the port out of UCX_NET_DEVICES.");
        return List.of(Finding.error(Code.UNKNOWN_DEVICE, message, fix)
                .as(lacking.size() == rails.size() ? Severity.ERROR : ifSome)
                .at(Where.NODE.onDevice(first.device())));
    }

    private boolean isUnknown(String item, DeviceList list) {
        if (rails().anyMatch(
                        rail -> list.matches(item, rail.device(), rail.port().number()))) {
            return false;
        }
        // A device that could not be opened has no ports to compare.
        boolean unread =
                devices.stream().anyMatch(device -> device.ports().isEmpty() && item.startsWith(device.name() + ":"));
        return misspelling(item, list.minor()).isPresent()
                || (!devices.isEmpty() && !unread && !NOT_MLX5.matcher(item).matches());
    }

    /** The fix for an item that names no device on any node. */
    private static Optional<String> misspelling(String item, int minor) {
        if (item.startsWith("^")) {
            return Optional.of(
                    minor < DeviceList.EXCLUDES_SINCE
                            ? "Name the devices to use: ^ needs UCX 1." + DeviceList.EXCLUDES_SINCE + "."
                            : "Put one ^ at the start, where it excludes every name in the list.");
        } else if (item.matches("(?s).*[\\[*?].*")) {
            return Optional.of("Name each device: UCX has no wildcards, and a range such as [0-3] needs 1."
                    + DeviceList.RANGES_SINCE + ".");
        } else if (item.matches("(?s).*[\\s;=].*")) {
            return Optional.of("Put a comma alone between names.");
        }
        return minor < DeviceList.EXCLUDES_SINCE && item.matches("mlx\\d_\\w+")
                ? Optional.of("Add the port, as in " + item + ":1.")
                : Optional.empty();
    }

    private Stream<Rail> rails() {
        return devices.stream().flatMap(device -> device.ports().stream().map(port -> new Rail(device.name(), port)));
    }
}
