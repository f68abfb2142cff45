package dev.belfry.shell.runs;

import static dev.belfry.shell.terminal.Units.known;
import static java.util.Objects.requireNonNullElse;

import dev.belfry.model.machine.Latency;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.settings.Transport;
import dev.belfry.runs.Run;
import dev.belfry.runs.atomics.Atomics;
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
import java.util.List;
import org.hibernate.validator.constraints.Range;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;
import org.springframework.shell.core.command.annotation.Option;
import tools.jackson.databind.node.ObjectNode;

@CommandGroup(name = Groups.RUNS)
public final class AtomicsCommand {
    @Command(
            name = "atomics",
            description = "Prove the NIC's compare-and-swap and fetch-add, or post one of your own",
            help = """
                    atomics
                    atomics --op compare_swap --initial 5 --compare 5 --swap 9""")
    void atomics(
            CommandContext context,
            @Option(description = Meanings.DEVICE) @Nullable String device,
            @Option(description = Meanings.TRANSPORT) @Choices({"rc_mlx5", "dc_mlx5"}) @Nullable Transport transport,
            @Option(longName = "mmio-mode", description = Meanings.MMIO_MODE) @Nullable MmioMode mmioMode,
            @Option(longName = "bf-copy-mode", description = Meanings.BF_COPY_MODE) @Nullable BfCopyMode bfCopyMode,
            @Option(description = "post one compare_swap or fetch_add, in place of the checks") @Nullable String op,
            @Option(description = "what its target holds first; values are decimal or 0x, and 0 by default") @Nullable
                    String initial,
            @Option(description = "what a compare_swap expects") @Nullable String compare,
            @Option(description = "what it stores on a hit") @Nullable String swap,
            @Option(description = "what a fetch_add adds") @Nullable String add,
            @Option(description = "of the target, in the run's own buffer") @Range(min = 0, max = 4088) @Nullable
                    Long offset) {
        ObjectNode request = new Fields()
                .with("device", device)
                .with("transport", transport)
                .with("mmioMode", mmioMode)
                .with("bfCopyMode", bfCopyMode)
                .json();
        ObjectNode operation = new Fields()
                .with("op", op)
                .with("initial", initial)
                .with("compare", compare)
                .with("swap", swap)
                .with("add", add)
                .with("offset", offset)
                .json();
        if (!operation.isEmpty() && !operation.has("op")) {
            throw Failure.usage("Operands need an operation.", "Add --op compare_swap or --op fetch_add.");
        }
        RunCommands.start(
                Call.of(context), "atomics", operation.isEmpty() ? request : request.set("operation", operation));
    }

    static void show(Output out, Run run) {
        for (Atomics probe : RunCommands.result(run, Atomics.Report.class).probes()) {
            out.gap();
            out.line(
                    Style.BOLD.of(probe.device() + " " + probe.transport().word()),
                    ": ",
                    probe.outcome() == Outcome.PASSED ? probe.outcome() : RunCommands.notPassed(probe));
            out.table(facts(probe));
            out.gap();
            out.table(checks(probe.checks()));
        }
    }

    private static Table facts(Atomics probe) {
        Table table = new Table();
        Atomics.Done done = probe.operation();
        if (done != null) {
            table.row(done.op(), "at offset " + done.offset())
                    .row("old value", done.old())
                    .row("new value", done.now());
        }
        if (probe.scope() != null) {
            table.row("scope", scope(probe.scope()));
        }
        if (probe.resultByteOrder() != null) {
            table.row("result byte order", probe.resultByteOrder());
        }
        Atomics.Contention contention = probe.contention();
        if (contention != null) {
            table.row(
                    "counter",
                    "%d of %d, from %d queue pairs"
                            .formatted(
                                    contention.counterTotal(), contention.counterExpected(), contention.queuePairs()));
            table.row(
                    "lock",
                    "%d of %d, after %d retries"
                            .formatted(contention.lockTotal(), contention.lockExpected(), contention.lockRetries()));
        }
        Latency latency = probe.latency();
        if (latency != null && latency.count() > 0) {
            table.row("latency", "p50 " + Units.nanos(latency.p50Ns()) + ", p99 " + Units.nanos(latency.p99Ns()));
        }
        return table;
    }

    private static Table checks(List<Atomics.Check> checks) {
        Table table = new Table("CHECK", ">BYTES", ">BLOCKS", "OUTCOME", "");
        for (Atomics.Check check : checks) {
            table.row(
                    check.name(),
                    check.bytes(),
                    check.blocks() == 0 ? null : check.blocks(),
                    check.outcome(),
                    requireNonNullElse(check.reason(), ""));
        }
        return table;
    }

    public static String scope(@Nullable String scope) {
        return switch (known(scope)) {
            case "device" -> "this NIC only: not atomic against the CPU or a DPA";
            case "system" -> "system-wide";
            default -> known(scope);
        };
    }
}
