package dev.belfry.shell.runs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Json;
import dev.belfry.common.text.Text;
import dev.belfry.model.fences.ChainCheck;
import dev.belfry.model.fences.StepFlags;
import dev.belfry.model.machine.Outcome;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.runs.Run;
import dev.belfry.runs.alltoall.AllToAll;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Fields;
import dev.belfry.shell.command.Groups;
import dev.belfry.shell.command.Meanings;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Style;
import dev.belfry.shell.terminal.Table;
import dev.belfry.shell.terminal.Units;
import jakarta.validation.constraints.NotNull;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.hibernate.validator.constraints.Range;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Argument;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;
import org.springframework.shell.core.command.annotation.Option;
import tools.jackson.databind.node.ObjectNode;

/** The commands that plan the fences for a chain of WQEs, and prove them on an all-to-all. */
@CommandGroup(name = Groups.RUNS)
public final class OrderingCommands {
    @Command(
            name = "all-to-all",
            description = "Run UCC's all-to-all with the planned fences, and time its phases",
            help = """
                    all-to-all
                    all-to-all --ranks 4,16 --block-bytes 512 --adaptive-routing
                    all-to-all --flags write=0x00""")
    void allToAll(
            CommandContext context,
            @Option(description = Meanings.DEVICE) @Nullable String device,
            @Option(description = "rank counts; 2,4,8 by default") long @Nullable [] ranks,
            @Option(
                            longName = "block-bytes",
                            description = "bytes for each peer, in multiples of 64; 64,512,4096 by default")
                    long @Nullable [] blockBytes,
            @Option(description = "at each point; 16 by default") @Range(min = 1, max = 10_000) @Nullable
                    Long iterations,
            @Option(longName = "mmio-mode", description = Meanings.MMIO_MODE) @Nullable MmioMode mmioMode,
            @Option(longName = "bf-copy-mode", description = Meanings.BF_COPY_MODE) @Nullable BfCopyMode bfCopyMode,
            @Option(longName = "relaxed-ordering", description = "plan the fences for relaxed-ordering keys")
                    boolean relaxedOrdering,
            @Option(longName = "adaptive-routing", description = "plan them for adaptive routing or DDP")
                    boolean adaptiveRouting,
            @Option(longName = "pcie-atomics", description = "plan them for PCIe atomics") boolean pcieAtomics,
            @Option(
                            description =
                                    "STEP=BYTE, in place of the planned flags of umr, transpose, write, fetchAdd or waitOnData; repeatable")
                    String @Nullable [] flags) {
        requireWithin("--ranks", ranks, 2, 32);
        requireWithin("--block-bytes", blockBytes, 64, 8192);
        ObjectNode request = new Fields()
                .with("device", device)
                .with("ranks", ranks)
                .with("blockBytes", blockBytes)
                .with("iterations", iterations)
                .with("mmioMode", mmioMode)
                .with("bfCopyMode", bfCopyMode)
                .json();
        request.set(
                "conditions",
                new Fields()
                        .with("relaxedOrdering", relaxedOrdering)
                        .with("adaptiveRouting", adaptiveRouting)
                        .with("pcieAtomics", pcieAtomics)
                        .json());
        request.set("flags", stepFlags(flags == null ? List.of() : List.of(flags)));
        RunCommands.start(Call.of(context), "all_to_all", request);
    }

    /** Checks each value's range by hand, because Bean Validation cannot constrain the elements of an array. */
    private static void requireWithin(String option, long @Nullable [] values, long min, long max) {
        for (long value : requireNonNullElse(values, new long[0])) {
            if (value < min || value > max) {
                throw Failure.usage(
                        option + " cannot be " + value + ".", "It must be between " + min + " and " + max + ".");
            }
        }
    }

    private static ObjectNode stepFlags(List<String> given) {
        ObjectNode flags = Json.MAPPER.createObjectNode();
        for (String typed : given) {
            Matcher step = Pattern.compile("(\\w+)=(0[xX]\\p{XDigit}{1,2}|0|[1-9][0-9]{0,2})")
                    .matcher(typed);
            if (!step.matches()) {
                throw Failure.usage("--flags cannot be " + Text.quote(typed) + ".", "Write it as in write=0x20.");
            }
            flags.put(step.group(1), Integer.decode(step.group(2)));
        }
        return flags;
    }

    static void showAllToAll(Output out, Run run) {
        AllToAll.Report report = RunCommands.result(run, AllToAll.Report.class);
        StepFlags flags = report.flags();
        out.line("Flags: umr 0x%02x, transpose 0x%02x, write 0x%02x, fetchAdd 0x%02x, waitOnData 0x%02x"
                .formatted(flags.umr(), flags.transpose(), flags.write(), flags.fetchAdd(), flags.waitOnData()));
        out.gap();
        Table table = new Table(
                "DEVICE", ">RANKS", ">BLOCK", ">UMR", ">EXCHANGE", ">WAIT-ON-DATA", ">TOTAL", ">UMR WAIT", "");
        for (AllToAll point : report.points()) {
            if (point.outcome() != Outcome.PASSED || point.phases() == null) {
                table.row(point.device(), point.ranks(), point.blockBytes(), RunCommands.notPassed(point));
                continue;
            }
            table.row(
                    point.device(),
                    point.ranks(),
                    point.blockBytes(),
                    Units.nanos(point.phases().umrNs()),
                    Units.nanos(point.phases().exchangeNs()),
                    Units.nanos(point.phases().waitOnDataNs()),
                    Units.nanos(requireNonNull(point.totalNs()).longValue()),
                    Units.percent(requireNonNull(point.umrWaitShare())),
                    point.umrWaitOverLimit() ? Style.NOTICE.of("over 5%") : "");
        }
        out.table(table);
    }

    @Command(
            name = "fences",
            description = "Give the weakest fences for a chain of WQEs, and check its flags",
            help = "fences config/examples/all-to-all.yaml")
    void fences(
            CommandContext context,
            @Argument(index = 0, description = "a chain in YAML or JSON; - is standard input") @NotNull Path file) {
        Call call = Call.of(context);
        ChainCheck check = check(call, file);
        Output out = call.out();
        out.json(check);

        Table table = new Table("WQE", "OP", "QP", "GIVEN", "PLAN", "WHY");
        for (ChainCheck.Planned wqe : check.wqes()) {
            List<String> why = Output.sentences(wqe.reason()).toList();
            table.row(wqe.id(), wqe.op(), wqe.qp(), wqe.supplied(), Style.BOLD.of(wqe.flags()), why.get(0));
            why.stream().skip(1).forEach(sentence -> table.row("", "", "", "", "", sentence));
        }
        out.table(table);
        out.gap();
        out.findings(check.findings().stream()
                .map(finding -> finding.at(finding.where().inFile(file.toString())))
                .toList());
        out.gap();
        Output.sentences(check.note()).forEach(line -> out.line(Style.FAINT.of(line)));
        call.failOn(check.findings());
    }

    private static ChainCheck check(Call call, Path file) {
        try {
            return ChainCheck.of(call.read(file));
        } catch (Refusal refusal) {
            throw refusal.inFile(file.toString());
        }
    }
}
