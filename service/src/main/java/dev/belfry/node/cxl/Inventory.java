package dev.belfry.node.cxl;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The node's CXL devices. It starts from PCI, since most accelerators never appear on the kernel's cxl bus.
 *
 * @param bridges the PCI functions that are CXL root or switch ports
 * @param unknown the addresses of functions that could not be read far enough to tell whether they are CXL
 */
public record Inventory(
        List<CxlDevice> devices,
        List<Bridge> bridges,
        List<Bus.Port> ports,
        List<Bus.Decoder> decoders,
        List<Bus.Region> regions,
        List<String> unknown,
        List<Finding> findings) {
    static final String PCI = "bus/pci/devices";

    public record Bridge(String address, @Nullable String ids, Link link, Errors errors) {}

    /** Opens nothing for writing, and maps no BAR. */
    public static Inventory read(Path sysfsRoot) {
        if (!Files.isDirectory(sysfsRoot)) {
            throw Attributes.refusal(Code.UNREADABLE, sysfsRoot + " is not a directory");
        }
        Path pci = sysfsRoot.resolve(PCI);
        Bus bus = Bus.read(new Attributes(sysfsRoot.resolve("bus/cxl/devices")));
        List<PciFunction> functions =
                new Attributes(pci).children().stream().map(PciFunction::read).toList();
        Map<Boolean, List<PciFunction>> isDevice = functions.stream()
                .collect(Collectors.partitioningBy(function -> function.dvsec().isPresent()
                        || function.hasCxlClass()
                        || bus.memdevAt(function.address()).isPresent()));
        List<Bridge> bridges = isDevice.getOrDefault(false, List.of()).stream()
                .flatMap(Inventory::bridge)
                .toList();
        List<CxlDevice> devices = isDevice.getOrDefault(true, List.of()).stream()
                .map(function -> CxlDevice.of(function, above(function, bridges), bus))
                .toList();
        List<String> unknown = functions.stream()
                .filter(function -> function.dvsec().isEmpty()
                        && (function.lacksPrivilege() || !function.faults().isEmpty()))
                .map(PciFunction::address)
                .toList();
        return new Inventory(
                devices, bridges, bus.ports(), bus.decoders(), bus.regions(), unknown, findings(pci, functions));
    }

    private static Stream<Bridge> bridge(PciFunction function) {
        return Stream.ofNullable(function.capabilities())
                .filter(PcieCapabilities::port)
                .map(found -> new Bridge(
                        function.address(), function.ids(), found.link(), Errors.read(function.directory())));
    }

    private static List<Bridge> above(PciFunction function, List<Bridge> bridges) {
        List<String> ancestors = function.directory().ancestors();
        return bridges.stream()
                .filter(bridge -> ancestors.contains(bridge.address()))
                .toList();
    }

    private static List<Finding> findings(Path pci, List<PciFunction> functions) {
        List<Finding> findings = new ArrayList<>();
        if (!Files.isDirectory(pci)) {
            findings.add(Finding.info(
                    Code.CXL_UNKNOWN,
                    "There is no " + Text.printable(pci.toString())
                            + ", so whether the node has CXL devices is unknown.",
                    "Run it on the host, or give the place where the host's /sys is mounted."));
        }
        long unread = functions.stream().filter(PciFunction::lacksPrivilege).count();
        if (unread > 0) {
            findings.add(Finding.warning(
                    Code.CXL_UNKNOWN,
                    "The CXL type, if any, of %d of the %d PCI functions is unknown: reading past the first 64 bytes of configuration space needs CAP_SYS_ADMIN."
                            .formatted(unread, functions.size()),
                    "Run sudo belfry cxl on the host. It needs no service."));
        }
        for (PciFunction function : functions) {
            if (!function.faults().isEmpty()) {
                findings.add(Finding.warning(
                                Code.MALFORMED_CONFIG_SPACE,
                                "%s: its configuration space was read only in part: %s."
                                        .formatted(function.address(), String.join("; ", function.faults())),
                                "Compare lspci -vvv -s " + function.address() + ", and check the device's firmware.")
                        .onDevice(function.address()));
            }
        }
        return findings;
    }
}
