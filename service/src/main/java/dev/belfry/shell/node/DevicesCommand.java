package dev.belfry.shell.node;

import static dev.belfry.shell.terminal.Units.known;
import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.text.Json;
import dev.belfry.health.verdict.AcceptedRails;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Rail;
import dev.belfry.model.settings.Transport;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Groups;
import dev.belfry.shell.command.Meanings;
import dev.belfry.shell.runs.AtomicsCommand;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Style;
import dev.belfry.shell.terminal.Table;
import dev.belfry.shell.terminal.Units;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;
import org.springframework.shell.core.command.annotation.Option;

@CommandGroup(name = Groups.NODE)
public final class DevicesCommand {
    @Command(name = "devices", description = "Show what each device is, and what it can do", help = "devices")
    void devices(
            CommandContext context, @Option(longName = "device", description = Meanings.DEVICE) @Nullable String name) {
        Call call = Call.of(context);
        Node node = call.client().get("/node").as(Node.class);
        List<Device> devices = node.select(name);
        Output out = call.out();
        out.json(Json.MAPPER
                .createObjectNode()
                .put("simulated", node.simulated())
                .putPOJO("devices", devices));
        if (devices.isEmpty()) {
            out.line("This node has no mlx5 device, or belfry.devices leaves none.");
        }
        for (Device device : devices) {
            out.gap();
            out.line(Style.BOLD.of(device.name()), Output.simulated(device.simulated()));
            out.table(facts(device));
        }
    }

    @Command(
            name = "devices accept",
            description = "Accept the active rails and their links as what this node should have",
            help = "devices accept")
    void accept(CommandContext context) {
        Call call = Call.of(context);
        AcceptedRails accepted = call.client()
                .send("POST", "/devices/accept", new byte[0], Map.of())
                .echo(call.out(), AcceptedRails.class);
        String rails = accepted.expected().stream().map(Rail::toString).collect(Collectors.joining(", "));
        call.out()
                .line(
                        "This node now expects ",
                        rails.isEmpty() ? "no rail" : rails,
                        Output.simulated(accepted.simulated()),
                        ".");
    }

    private static void describe(Device.Port port, Table table) {
        table.row(
                "port " + port.number(),
                "%s, %s, MTU %s".formatted(port.state(), known(port.linkLayer()), known(port.mtu()))
                        + (port.rate() == null ? "" : ", " + port.rate())
                        + (port.networkInterface() == null ? "" : ", interface " + port.networkInterface()));
        for (Device.Gid gid : port.gids()) {
            boolean probed = Objects.equals(port.gidIndex(), gid.index());
            table.row(
                    "  GID " + gid.index(),
                    Stream.of(
                                    gid.gid(),
                                    gid.type(),
                                    gid.networkInterface(),
                                    probed ? "used by the probe unless a GID index is set" : null)
                            .filter(Objects::nonNull)
                            .collect(Collectors.joining(", ")));
        }
        for (Device.Pkey pkey : port.pkeys()) {
            table.row(
                    "  pkey " + pkey.index(),
                    "0x%04x, %s member".formatted(pkey.pkey(), pkey.fullMember() ? "full" : "limited"));
        }
    }

    static Table facts(Device device) {
        Table table = new Table();
        if (device.error() != null) {
            table.row("error", Style.BAD.of(device.error()));
        }
        String part = device.partId() == null ? "" : " (0x%04x)".formatted(device.partId());
        table.row("model", known(device.model()) + part)
                .row("firmware", known(device.firmware()))
                .row("board", known(device.boardId()))
                .row("PCI address", known(device.pciAddress()))
                .row("PCIe link", known(device.pcieLink()))
                .row("NUMA node", known(device.numaNode()));
        if (device.virtualFunction()) {
            table.row("role", "virtual function, so never an expected rail");
        } else if (device.managesSwitches()) {
            table.row("role", "manages the NVSwitches, so no rail for jobs");
        }
        device.ports().forEach(port -> describe(port, table));
        Integer size = device.blueflameSize();
        table.row("BlueFlame", size == null ? Units.UNKNOWN : size == 0 ? "no" : "yes, " + size + " bytes")
                .row("thread domain", known(device.threadDomain()))
                .row("DEVX", known(device.devx()));
        for (Transport transport : Transport.PROBED) {
            Device.Availability has =
                    device.transports().getOrDefault(transport.word(), new Device.Availability(null, null, null));
            String paths =
                    has.paths() == null || has.paths().isEmpty() ? "" : ", by " + String.join(" or ", has.paths());
            table.row(transport, known(has.available()) + (has.reason() == null ? paths : ": " + has.reason()));
        }
        Device.Atomics atomics = requireNonNullElse(device.atomics(), new Device.Atomics(null, null, null));
        Device.Offloads offloads = requireNonNullElse(device.offloads(), new Device.Offloads(null, null, null, null));
        table.row("atomics", AtomicsCommand.scope(atomics.scope()))
                .row("masked atomics", known(atomics.masked()))
                .row("PCIe atomics", known(atomics.pcie()))
                .row("UMR", known(offloads.umr()))
                .row("DMA copy", known(offloads.dmaCopy()))
                .row("transpose", known(offloads.transpose()))
                .row("wait-on-data", known(offloads.waitOnData()))
                .row("DPA", known(device.dpa()));
        Stream.ofNullable(device.dpaNote()).flatMap(Output::sentences).forEach(sentence -> table.row("", sentence));
        return table;
    }
}
