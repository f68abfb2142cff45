package dev.belfry.shell.runs;

import dev.belfry.common.findings.Code;
import dev.belfry.common.text.Text;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.settings.Transport;
import dev.belfry.runs.Run;
import dev.belfry.runs.tuning.Contender;
import dev.belfry.runs.tuning.Estimate;
import dev.belfry.runs.tuning.Objective;
import dev.belfry.runs.tuning.Tuning;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Choices;
import dev.belfry.shell.command.Fields;
import dev.belfry.shell.command.Groups;
import dev.belfry.shell.command.Meanings;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Style;
import dev.belfry.shell.terminal.Table;
import dev.belfry.shell.terminal.Units;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleFunction;
import org.hibernate.validator.constraints.Range;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;
import org.springframework.shell.core.command.annotation.Option;
import tools.jackson.databind.node.ObjectNode;

@CommandGroup(name = Groups.RUNS)
public final class TuneCommand {
    private static final int PLOT_WIDTH = 24;

    static void show(Output out, Run run) {
        Tuning tuning = RunCommands.result(run, Tuning.class);
        for (Tuning.Comparison transport : tuning.transports()) {
            out.gap();
            out.line(Style.BOLD.of(tuning.device() + " " + transport.transport().word()), core(transport));
            if (transport.candidates().isEmpty()) {
                out.line(transport.outcome(), ": ", transport.conclusion());
            } else {
                out.table(table(
                        transport.candidates(), tuning.objective() == Objective.LATENCY ? Units::nanos : Units::rate));
                out.line(transport.transport(), ": ", transport.conclusion());
            }
        }
        out.gap();
        out.line("Result: ", Style.BOLD.of(tuning.summary()), ".");
        if (tuning.recommendation() != null) {
            out.diff(tuning.recommendation().changes());
        }
    }

    @Command(
            name = "tune",
            description = "Time every pair of modes, and recommend one that is clearly better",
            help = """
                    tune
                    tune --objective rate --output tuned.yaml""")
    void tune(
            CommandContext context,
            @Option(description = Meanings.DEVICE) @Nullable String device,
            @Option(description = Meanings.TRANSPORT) @Choices({"rc_mlx5", "dc_mlx5", "ud_mlx5", "gga_mlx5"}) @Nullable
                    Transport transport,
            @Option(description = "what to improve; latency by default") @Nullable Objective objective,
            @Option(description = "samples of each pair of modes; 64 by default") @Range(min = 12, max = 160) @Nullable
                    Long rounds,
            @Option(description = "behind each sample") @Range(min = 1, max = 8192) @Nullable Long messages,
            @Option(description = "repeat the order of an earlier run")
                    @Range(min = 0, max = Integer.MAX_VALUE)
                    @Nullable
                    Long seed,
            @Option(longName = "output", description = "write the recommended settings here, if there are any")
                    @Nullable
                    Path file) {
        Call call = Call.of(context);
        ObjectNode request = new Fields()
                .with("device", device)
                .with("transport", transport)
                .with("objective", objective)
                .with("rounds", rounds)
                .with("messages", messages)
                .with("seed", seed)
                .json();
        Run run = RunCommands.start(call, "tune", request);
        Tuning.Recommendation recommendation = run.outcome() == Outcome.PASSED
                ? RunCommands.result(run, Tuning.class).recommendation()
                : null;
        if (recommendation == null) {
            if (file != null) {
                call.out().line("There is nothing to apply, so " + file + " was not written.");
            }
        } else if (file == null) {
            call.out().gap();
            call.out().line("Save this, and give it to belfry config apply:");
            recommendation.file().lines().forEach(call.out()::line);
        } else {
            save(file, recommendation.file(), run);
            call.out().line("Apply it with: belfry config apply " + file);
        }
    }

    private static void save(Path file, String text, Run run) {
        try {
            Call.write(file, text);
        } catch (IOException e) {
            throw Failure.of(
                    Code.UNWRITABLE,
                    "Cannot write " + Text.cause(e) + ".",
                    "The settings are kept in the run: see belfry runs " + run.id() + " --json.");
        }
    }

    private static String core(Tuning.Comparison transport) {
        if (transport.cpu() == null) {
            return "";
        }
        return ", on core " + transport.cpu()
                + (Boolean.FALSE.equals(transport.nearDevice()) ? ", far from the device" : "");
    }

    private static Table table(List<Contender> candidates, DoubleFunction<String> unit) {
        double low = candidates.stream()
                .mapToDouble(each -> each.value().low())
                .min()
                .orElseThrow();
        double high = candidates.stream()
                .mapToDouble(each -> each.value().high())
                .max()
                .orElseThrow();
        Table table = new Table("MMIO", "COPY", ">MEDIAN", "95% INTERVAL", "", ">GAIN", "");
        for (Contender candidate : candidates) {
            Estimate value = candidate.value();
            table.row(
                    candidate.mmioMode(),
                    candidate.mmioMode().usesBlueFlame() ? candidate.bfCopyMode() : null,
                    unit.apply(value.median()),
                    unit.apply(value.low()) + " to " + unit.apply(value.high()),
                    plot(value, low, high),
                    candidate.gain() == null
                            ? null
                            : Units.percent(candidate.gain().median()),
                    candidate.standing().word().replace('_', ' '));
        }
        return table;
    }

    /** Draws an estimate's interval as dashes around its median, on an axis from {@code low} to {@code high}. */
    static String plot(Estimate value, double low, double high) {
        double scale = high > low ? (PLOT_WIDTH - 1) / (high - low) : 0;
        char[] cells = " ".repeat(PLOT_WIDTH).toCharArray();
        Arrays.fill(
                cells,
                (int) Math.round((value.low() - low) * scale),
                (int) Math.round((value.high() - low) * scale) + 1,
                '-');
        cells[(int) Math.round((value.median() - low) * scale)] = 'o';
        return "|" + new String(cells) + "|";
    }
}
