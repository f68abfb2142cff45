package dev.belfry.shell.runs;

import static java.util.Objects.requireNonNull;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.text.Json;
import dev.belfry.common.text.LowerCaseEnum;
import dev.belfry.model.machine.Outcome;
import dev.belfry.runs.Run;
import dev.belfry.runs.probe.DeviceResult;
import dev.belfry.shell.client.Reply;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Groups;
import dev.belfry.shell.command.Interrupts;
import dev.belfry.shell.command.Meanings;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Style;
import dev.belfry.shell.terminal.Table;
import dev.belfry.shell.terminal.Units;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotNull;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.BiConsumer;
import org.hibernate.validator.constraints.Range;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Argument;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;
import org.springframework.shell.core.command.annotation.Option;
import tools.jackson.databind.node.ObjectNode;

/** Lists and cancels runs. The commands for each kind of run also use it to start and report theirs. */
@CommandGroup(name = Groups.RUNS)
public final class RunCommands {
    private static final int BAR_WIDTH = 30;
    private static final Duration POLL = Duration.ofMillis(100);

    /** What renders a run's result, by the run's kind in the API. */
    private static final Map<String, BiConsumer<Output, Run>> VIEWS = Map.of(
            "doorbell", DoorbellCommands::showProbes,
            "write_combining", DoorbellCommands::showCombining,
            "peer", PeerCommand::show,
            "tune", TuneCommand::show,
            "atomics", AtomicsCommand::show,
            "all_to_all", OrderingCommands::showAllToAll);

    @Command(name = "runs", description = "List the runs, or show one", help = """
                    runs
                    runs 12""")
    void runs(
            CommandContext context,
            @Argument(index = 0, description = "show this run and its result") @Min(1) @Nullable Long id,
            @Option(description = Meanings.LIMIT) @Range(min = 1, max = 200) @Nullable Long limit,
            @Option(description = Meanings.BEFORE) @Min(1) @Nullable Long before) {
        Call call = Call.of(context);
        if (id != null) {
            report(call.out(), call.client().get("/runs/" + id).echo(call.out(), Run.class));
        } else {
            call.listPage("/runs", limit, before, Run.class, RunCommands::table);
        }
    }

    public static Table table(List<Run> runs) {
        Table table = new Table(">RUN", "WHEN", "WHO", "KIND", "OUTCOME", "");
        for (Run run : runs) {
            List<String> notes = new ArrayList<>(run.findings().stream()
                    .filter(finding -> finding.severity() != Severity.INFO)
                    .map(Finding::code)
                    .distinct()
                    .toList());
            if (run.simulated()) {
                notes.add("(simulated)");
            }
            Object standing =
                    run.state() == Run.State.RUNNING ? "running " + (int) (run.progress() * 100) + "%" : standing(run);
            table.row(run.id(), run.createdAt(), run.author(), run.kind(), standing, String.join(" ", notes));
        }
        return table;
    }

    @Command(name = "runs cancel", description = "Cancel a run that has not ended", help = "runs cancel 12")
    void runsCancel(CommandContext context, @Argument(index = 0, description = "the run") @NotNull @Min(1) Long id) {
        Call call = Call.of(context);
        Run run = call.client().delete("/runs/" + id).echo(call.out(), Run.class);
        call.out()
                .line(
                        "Run " + run.id() + (run.state() == Run.State.FINISHED ? " had already ended: " : ": "),
                        standing(run));
    }

    static <T> T result(Run run, Class<T> type) {
        return Json.MAPPER.treeToValue(requireNonNull(run.result()), type);
    }

    /** Starts a run and follows it with a progress bar; Ctrl-C cancels it. The command fails unless the run passes. */
    static Run start(Call call, String kind, ObjectNode parameters) {
        ObjectNode request = parameters.put("kind", kind);
        Run run = Interrupts.during(() -> follow(call, call.client().post("/runs", request)))
                .echo(call.out(), Run.class);
        report(call.out(), run);
        call.failIf(run.outcome() != Outcome.PASSED || run.state() != Run.State.FINISHED);
        return run;
    }

    /** Prints a run of any kind: its result, its findings and its outcome. */
    static void report(Output out, Run run) {
        BiConsumer<Output, Run> view = VIEWS.get(run.kind());
        if (view != null && run.result() != null && !run.result().isNull()) {
            view.accept(out, run);
        }
        out.gap();
        out.findings(run.findings());
        out.line("Run " + run.id() + ": ", standing(run), Output.simulated(run.simulated()));
    }

    /** Returns the run's outcome if it has finished, and otherwise its state. */
    static LowerCaseEnum standing(Run run) {
        return run.state() == Run.State.FINISHED && run.outcome() != null ? run.outcome() : run.state();
    }

    /**
     * Returns the last cell for a device that has no figures to show. A failure's reason is left out, because a finding
     * gives it below the table.
     */
    static Style.Span notPassed(DeviceResult part) {
        return part.outcome() == Outcome.SKIPPED
                ? Style.FAINT.of("skipped: " + part.reason())
                : Style.Span.of(part.outcome());
    }

    private static Reply follow(Call call, Reply started) {
        Output progress = call.out().errors();
        Reply reply = started;
        Run run = reply.as(Run.class);
        String route = "/runs/" + run.id();
        boolean cancelled = false;
        try {
            while (!run.ended()) {
                progress.overwrite(progressLine(call.name(), run, cancelled));
                try {
                    Interrupts.pause(POLL);
                    reply = call.client().get(route);
                } catch (CancellationException interrupt) {
                    if (cancelled) {
                        throw interrupt;
                    }
                    cancelled = true;
                    reply = call.client().delete(route);
                }
                run = reply.as(Run.class);
            }
            return reply;
        } finally {
            progress.overwrite("");
        }
    }

    private static String progressLine(String name, Run run, boolean cancelled) {
        String bar = Units.bar(run.progress(), BAR_WIDTH);
        String state = cancelled ? "cancelling" : run.state().word() + "; Ctrl-C cancels";
        return name + " [" + bar + ".".repeat(BAR_WIDTH - bar.length()) + "] " + (int) (run.progress() * 100) + "%  "
                + state;
    }
}
