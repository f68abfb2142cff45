package dev.belfry.shell.runs;

import dev.belfry.model.effective.SetupPath;
import dev.belfry.model.machine.Latency;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.verdict.Coverage;
import dev.belfry.runs.Run;
import dev.belfry.runs.probe.DoorbellReport;
import dev.belfry.runs.probe.Probe;
import dev.belfry.runs.tuning.Combining;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Choices;
import dev.belfry.shell.command.Fields;
import dev.belfry.shell.command.Groups;
import dev.belfry.shell.command.Meanings;
import dev.belfry.shell.tables.ProbeTables;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Style;
import dev.belfry.shell.terminal.Table;
import dev.belfry.shell.terminal.Units;
import java.util.List;
import org.hibernate.validator.constraints.Range;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;
import org.springframework.shell.core.command.annotation.Option;
import tools.jackson.databind.node.ObjectNode;

/** The commands that prove that doorbells arrive, and measure whether BlueFlame writes are combined. */
@CommandGroup(name = Groups.RUNS)
public final class DoorbellCommands {
    @Command(
            name = "probe",
            description = "Ring doorbells in the current modes, or in others, and time them",
            help = """
                    probe
                    probe --transport dc_mlx5 --mmio-mode bf_post --coverage full""")
    void probe(
            CommandContext context,
            @Option(description = Meanings.DEVICE) @Nullable String device,
            @Option(description = Meanings.TRANSPORT) @Choices({"rc_mlx5", "dc_mlx5", "ud_mlx5", "gga_mlx5"}) @Nullable
                    Transport transport,
            @Option(description = "set the queues up this way; by default each way that jobs can") @Nullable
                    SetupPath path,
            @Option(longName = "mmio-mode", description = Meanings.MMIO_MODE) @Nullable MmioMode mmioMode,
            @Option(longName = "bf-copy-mode", description = Meanings.BF_COPY_MODE) @Nullable BfCopyMode bfCopyMode,
            @Option(description = "which cases to cover; quick by default") @Nullable Coverage coverage,
            @Option(description = "post this many in each mode") @Range(min = 1, max = 10_000_000) @Nullable
                    Long messages) {
        ObjectNode request = new Fields()
                .with("device", device)
                .with("transport", transport)
                .with("path", path)
                .with("mmioMode", mmioMode)
                .with("bfCopyMode", bfCopyMode)
                .with("coverage", coverage)
                .with("messages", messages)
                .json();
        RunCommands.start(Call.of(context), "doorbell", request);
    }

    static void showProbes(Output out, Run run) {
        List<Probe> probes = RunCommands.result(run, DoorbellReport.class).probes();
        out.table(ProbeTables.timings(probes));
        List<Latency> latencies = probes.stream()
                .map(Probe::latency)
                .filter(latency -> latency != null && latency.count() > 0)
                .toList();
        if (!latencies.isEmpty()) {
            out.gap();
            out.line(
                    "Post to completion",
                    latencies.size() > 1 ? ", all probes together" : "",
                    run.simulated() ? Style.NOTICE.of(" (simulated: it says nothing about hardware)") : "");
            out.table(ProbeTables.histogram(latencies));
        }
    }

    private static final int BAR_WIDTH = 20;

    @Command(
            name = "combining",
            description = "Measure how often the NIC really takes a post from BlueFlame",
            help = """
                    combining
                    combining --device mlx5_0 --posts 100000""")
    void combining(
            CommandContext context,
            @Option(description = Meanings.DEVICE) @Nullable String device,
            @Option(description = "NOPs in each mode; 1,016 by default") @Range(min = 1, max = 1_000_000) @Nullable
                    Long posts) {
        ObjectNode request =
                new Fields().with("device", device).with("posts", posts).json();
        RunCommands.start(Call.of(context), "write_combining", request);
    }

    static void showCombining(Output out, Run run) {
        Table table = new Table("DEVICE", "MMIO", "COPY", ">POSTS", ">COMBINED", ">SHARE", "");
        for (Combining device : RunCommands.result(run, Combining.Report.class).devices()) {
            device.copies().forEach(row -> add(table, device, row, Units.bar(row.share(), BAR_WIDTH)));
            if (device.control() != null) {
                add(table, device, device.control(), Style.FAINT.of("the control, which must be 0"));
            }
            if (device.outcome() != Outcome.PASSED) {
                table.row(device.device(), RunCommands.notPassed(device));
            }
        }
        out.table(table);
    }

    private static void add(Table table, Combining device, Combining.Row row, Object remark) {
        table.row(
                device.device(),
                row.mmioMode(),
                row.mmioMode().usesBlueFlame() ? row.bfCopyMode() : null,
                Units.count(row.posts()),
                Units.count(row.combined()),
                Units.percent(row.share()),
                remark);
    }
}
