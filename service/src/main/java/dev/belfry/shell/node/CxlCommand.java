package dev.belfry.shell.node;

import static dev.belfry.shell.terminal.Units.UNKNOWN;
import static dev.belfry.shell.terminal.Units.known;

import dev.belfry.node.cxl.Bus;
import dev.belfry.node.cxl.CxlDevice;
import dev.belfry.node.cxl.Errors;
import dev.belfry.node.cxl.Inventory;
import dev.belfry.node.cxl.Link;
import dev.belfry.node.cxl.MemoryRange;
import dev.belfry.node.cxl.Protocols;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Groups;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Style;
import dev.belfry.shell.terminal.Table;
import dev.belfry.shell.terminal.Units;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;
import org.springframework.shell.core.command.annotation.Option;

/** Reads sysfs as the calling user, since the service lacks the privilege to read all of configuration space. */
@CommandGroup(name = Groups.NODE)
public final class CxlCommand {
    @Command(name = "cxl", description = "List CXL devices, ports and regions; needs root, and no service", help = """
                    cxl
                    cxl --sysfs-root /host/sys""")
    void cxl(
            CommandContext context,
            @Option(longName = "sysfs-root", description = "where sysfs is; BELFRY_SYSFS_ROOT or /sys by default")
                    @Nullable
                    Path sysfsRoot) {
        Call call = Call.of(context);
        Inventory inventory = Inventory.read(
                sysfsRoot != null ? sysfsRoot : Path.of(call.env().getOrDefault("BELFRY_SYSFS_ROOT", "/sys")));
        Output out = call.out();
        out.json(inventory);
        for (CxlDevice device : inventory.devices()) {
            out.gap();
            out.line(Style.BOLD.of(device.address()), device.ids() == null ? "" : " [" + device.ids() + "]");
            out.table(facts(device));
        }
        for (Inventory.Bridge bridge : inventory.bridges()) {
            out.gap();
            out.line(Style.BOLD.of(bridge.address()), " [" + known(bridge.ids()) + "], a CXL port");
            out.table(link(new Table(), bridge.link()).row("errors", errors(bridge.errors())));
        }
        bus(out, inventory);
        if (inventory.devices().isEmpty() && inventory.findings().isEmpty()) {
            out.gap();
            out.line("This node has no CXL devices.");
        }
        out.gap();
        out.findings(inventory.findings());
        call.failOn(inventory.findings());
    }

    private static Table facts(CxlDevice device) {
        String type = device.type().word();
        Table table = new Table()
                .row(
                        "type",
                        device.reason() != null
                                ? type + ": " + device.reason()
                                : type.matches("\\d") ? "Type " + type : "CXL.io only")
                .row("capable", protocols(device.capable()))
                .row("enabled", protocols(device.enabled()))
                .row("negotiated", protocols(device.negotiated()))
                .row("NUMA node", known(device.numaNode()));
        if (device.cacheBytes() != null) {
            table.row("cache", Units.bytes(BigInteger.valueOf(device.cacheBytes())));
        }
        for (MemoryRange range : device.ranges()) {
            table.row(
                    "range " + range.number(),
                    "%s at %s, %s, %s, %s"
                            .formatted(
                                    Units.bytes(range.sizeBytes()),
                                    range.base(),
                                    range.media(),
                                    range.memoryClass(),
                                    range.active() ? "active" : "not active"));
        }
        Bus.Memdev memdev = device.memdev();
        if (memdev != null) {
            table.row(
                    "memdev",
                    "%s, %s RAM, %s persistent, firmware %s"
                            .formatted(
                                    memdev.name(),
                                    size(memdev.ramBytes()),
                                    size(memdev.pmemBytes()),
                                    known(memdev.firmware())));
        }
        if (Boolean.TRUE.equals(device.viral())) {
            table.row("viral", Style.BAD.of("yes: it met an error that it could not contain"));
        }
        return link(table, device.link())
                .row("errors", errors(device.errors()))
                .row("back-invalidate", device.backInvalidate().word() + ": " + device.backInvalidateReason());
    }

    private static Table link(Table table, @Nullable Link link) {
        if (link == null) {
            return table.row("link", UNKNOWN);
        }
        return table.row("link", speed(link.current()) + ", " + modes(link.negotiated()))
                .row("link capable", speed(link.maximum()) + ", " + modes(link.capable()))
                .row("flit", link.flitBytes() == null ? UNKNOWN : link.flitBytes() + " bytes");
    }

    private static void bus(Output out, Inventory inventory) {
        Table ports = new Table("PORT", "PARENT", "UPSTREAM", "DOWNSTREAM");
        inventory
                .ports()
                .forEach(port ->
                        ports.row(port.name(), port.parent(), port.upstream(), String.join(", ", port.downstream())));
        Table decoders = new Table("DECODER", "KIND", "PORT", "START", ">SIZE", ">WAYS", "MODE", "TARGETS");
        inventory
                .decoders()
                .forEach(decoder -> decoders.row(
                        decoder.name(),
                        decoder.kind(),
                        decoder.port(),
                        known(decoder.start()),
                        size(decoder.sizeBytes()),
                        decoder.interleaveWays(),
                        decoder.mode(),
                        decoder.targets()));
        Table regions = new Table("REGION", "MODE", "START", ">SIZE", ">WAYS", "COMMITTED", "TARGETS");
        inventory
                .regions()
                .forEach(region -> regions.row(
                        region.name(),
                        region.mode(),
                        known(region.start()),
                        size(region.sizeBytes()),
                        region.interleaveWays(),
                        known(region.committed()),
                        String.join(", ", region.targets())));
        for (Table table : List.of(ports, decoders, regions)) {
            out.gap();
            out.table(table);
        }
    }

    private static String protocols(@Nullable Protocols set) {
        if (set == null) {
            return UNKNOWN;
        }
        String names = ((set.io() ? " io" : "") + (set.cache() ? " cache" : "") + (set.mem() ? " mem" : "")).strip();
        return names.isEmpty() ? "none" : names;
    }

    private static String modes(Link.@Nullable Modes modes) {
        if (modes == null) {
            return "protocols unknown";
        }
        return protocols(modes.protocols())
                + (modes.virtualHierarchy() ? ", virtual hierarchy" : "")
                + (modes.multiLogicalDevice() ? ", multi-logical device" : "")
                + (modes.latencyOptimisedFlit() ? ", latency-optimised flits" : "")
                + (modes.portBasedRouting() ? ", port-based routing" : "");
    }

    private static String speed(Link.@Nullable Speed speed) {
        return speed == null ? "speed unknown" : speed.gigatransfers() + " GT/s x" + speed.lanes();
    }

    private static String errors(Errors errors) {
        if (errors.correctable() == null && errors.nonFatal() == null && errors.fatal() == null) {
            return "unknown: the kernel keeps no AER totals for it";
        }
        return "%s correctable, %s non-fatal, %s fatal; %s of them internal"
                .formatted(
                        known(errors.correctable()),
                        known(errors.nonFatal()),
                        known(errors.fatal()),
                        known(errors.internal()));
    }

    private static String size(@Nullable BigInteger bytes) {
        return bytes == null ? UNKNOWN : Units.bytes(bytes);
    }
}
