package dev.belfry.shell.runs;

import static dev.belfry.shell.terminal.Units.known;
import static java.util.Objects.requireNonNullElse;

import dev.belfry.model.machine.Latency;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.settings.Transport;
import dev.belfry.runs.Run;
import dev.belfry.runs.atomics.Atomics;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Group;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.parsing.Param;
import dev.belfry.shell.parsing.Params;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Style;
import dev.belfry.shell.terminal.Table;
import dev.belfry.shell.terminal.Units;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.Command;
import tools.jackson.databind.node.ObjectNode;

public final class AtomicsCommand {
    private static final List<Param<?>> QUEUE = List.of(
            Params.DEVICE,
            Param.word("--transport", List.of(Transport.RC_MLX5, Transport.DC_MLX5), "only this transport"),
            Params.MMIO_MODE,
            Params.BF_COPY_MODE);
    private static final List<Param<?>> OPERATION = List.of(
            Param.text("--op", "OP", "post one compare_swap or fetch_add, in place of the checks"),
            Param.text("--initial", "VALUE", "what its target holds first; values are decimal or 0x, and 0 by default"),
            Param.text("--compare", "VALUE", "what a compare_swap expects"),
            Param.text("--swap", "VALUE", "what it stores on a hit"),
            Param.text("--add", "VALUE", "what a fetch_add adds"),
            Param.number("--offset", 0, 4088, "of the target, in the run's own buffer"));

    public static final Command ATOMICS = Group.RUNS
            .command(
                    "atomics", Stream.concat(QUEUE.stream(), OPERATION.stream()).toList())
            .description("Prove the NIC's compare-and-swap and fetch-add, or post one of your own")
            .help(Group.examples("atomics", "atomics --op compare_swap --initial 5 --compare 5 --swap 9"))
            .execute(Call.to(call -> RunCommands.start(call, "atomics", request(call))));

    private static ObjectNode request(Call call) {
        ObjectNode request = call.fields(QUEUE);
        ObjectNode operation = call.fields(OPERATION);
        if (!operation.isEmpty() && !operation.has("op")) {
            throw Failure.usage("Operands need an operation.", "Add --op compare_swap or --op fetch_add.");
        }
        return operation.isEmpty() ? request : request.set("operation", operation);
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
