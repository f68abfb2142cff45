package dev.belfry.shell.runs;

import dev.belfry.model.effective.SetupPath;
import dev.belfry.model.machine.Latency;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.settings.Transport;
import dev.belfry.runs.Run;
import dev.belfry.runs.probe.Coverage;
import dev.belfry.runs.probe.DoorbellReport;
import dev.belfry.runs.probe.Probe;
import dev.belfry.runs.tuning.Combining;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Group;
import dev.belfry.shell.parsing.Param;
import dev.belfry.shell.parsing.Params;
import dev.belfry.shell.tables.ProbeTables;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Style;
import dev.belfry.shell.terminal.Table;
import dev.belfry.shell.terminal.Units;
import java.util.List;
import org.springframework.shell.core.command.Command;

/** Whether doorbells arrive, and whether BlueFlame writes are combined. */
public final class DoorbellCommands {
    public static final Command PROBE = Group.RUNS
            .command(
                    "probe",
                    Params.DEVICE,
                    Param.word("--transport", Transport.PROBED, "only this transport"),
                    Param.word(
                            "--path", SetupPath.class, "set the queues up this way; by default each way that jobs can"),
                    Params.MMIO_MODE,
                    Params.BF_COPY_MODE,
                    Param.word("--coverage", Coverage.class, "which cases to cover; quick by default"),
                    Param.number("--messages", 1, 10_000_000, "post this many in each mode"))
            .description("Ring doorbells in the current modes, or in others, and time them")
            .help(Group.examples("probe", "probe --transport dc_mlx5 --mmio-mode bf_post --coverage full"))
            .execute(Call.to(call -> RunCommands.start(call, "doorbell", call.fields())));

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

    public static final Command COMBINING = Group.RUNS
            .command(
                    "combining",
                    Params.DEVICE,
                    Param.number("--posts", 1, 1_000_000, "NOPs in each mode; 1,016 by default"))
            .description("Measure how often the NIC really takes a post from BlueFlame")
            .help(Group.examples("combining", "combining --device mlx5_0 --posts 100000"))
            .execute(Call.to(call -> RunCommands.start(call, "write_combining", call.fields())));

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
