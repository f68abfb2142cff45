package dev.belfry.shell.runs;

import static java.util.Objects.requireNonNull;

import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Text;
import dev.belfry.model.fences.ChainCheck;
import dev.belfry.model.fences.StepFlags;
import dev.belfry.model.machine.Outcome;
import dev.belfry.runs.Run;
import dev.belfry.runs.alltoall.AllToAll;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Group;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.parsing.Param;
import dev.belfry.shell.parsing.Params;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Style;
import dev.belfry.shell.terminal.Table;
import dev.belfry.shell.terminal.Units;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.shell.core.command.Command;
import tools.jackson.databind.node.ObjectNode;

/** Fences: planned for a chain of WQEs, and proved on an all-to-all. */
public final class OrderingCommands {
    private static final List<Param<?>> SWEEP = List.of(
            Params.DEVICE,
            Param.numbers("--ranks", 2, 32, "rank counts; 2,4,8 by default"),
            Param.numbers("--block-bytes", 64, 8192, "bytes for each peer, in multiples of 64; 64,512,4096 by default"),
            Param.number("--iterations", 1, 10_000, "at each point; 16 by default"),
            Params.MMIO_MODE,
            Params.BF_COPY_MODE);
    private static final List<Param<?>> CONDITIONS = List.of(
            Param.flag("--relaxed-ordering", "plan the fences for relaxed-ordering keys"),
            Param.flag("--adaptive-routing", "plan them for adaptive routing or DDP"),
            Param.flag("--pcie-atomics", "plan them for PCIe atomics"));
    private static final Param<String> FLAGS = Param.text(
                    "--flags",
                    "STEP=BYTE",
                    "replace the planned flags of umr, transpose, write, fetchAdd or waitOnData")
            .repeatable();

    public static final Command ALL_TO_ALL = Group.RUNS
            .command(
                    "all-to-all",
                    Stream.of(SWEEP, CONDITIONS, List.<Param<?>>of(FLAGS))
                            .flatMap(List::stream)
                            .toList())
            .description("Run UCC's all-to-all with the planned fences, and time its phases")
            .help(Group.examples(
                    "all-to-all",
                    "all-to-all --ranks 4,16 --block-bytes 512 --adaptive-routing",
                    "all-to-all --flags write=0x00"))
            .execute(Call.to(call -> RunCommands.start(call, "all_to_all", request(call))));

    private static ObjectNode request(Call call) {
        ObjectNode request = call.fields(SWEEP);
        request.set("conditions", call.fields(CONDITIONS));
        ObjectNode flags = request.putObject("flags");
        for (String typed : call.all(FLAGS)) {
            Matcher step = Pattern.compile("(\\w+)=(0[xX]\\p{XDigit}{1,2}|0|[1-9][0-9]{0,2})")
                    .matcher(typed);
            if (!step.matches()) {
                throw Failure.usage("--flags cannot be " + Text.quote(typed) + ".", "Write it as in write=0x20.");
            }
            flags.put(step.group(1), Integer.decode(step.group(2)));
        }
        return request;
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

    private static final Param<Path> FILE =
            Param.path("FILE", "a chain in YAML or JSON; - is standard input").required();

    public static final Command FENCES = Group.RUNS
            .command("fences", FILE)
            .description("Give the weakest fences for a chain of WQEs, and check its flags")
            .help("fences config/examples/all-to-all.yaml")
            .execute(Call.to(OrderingCommands::fences));

    private static void fences(Call call) {
        Path file = call.require(FILE);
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
