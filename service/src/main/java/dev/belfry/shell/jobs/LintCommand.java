package dev.belfry.shell.jobs;

import dev.belfry.common.findings.Severity;
import dev.belfry.explain.LintReport;
import dev.belfry.model.lint.FileKind;
import dev.belfry.model.ucxconf.UcxVersion;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Groups;
import dev.belfry.shell.command.Meanings;
import dev.belfry.shell.command.Rest;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Units;
import jakarta.validation.constraints.NotEmpty;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Arguments;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;
import org.springframework.shell.core.command.annotation.Option;

@CommandGroup(name = Groups.JOBS)
public final class LintCommand {

    @Command(
            name = "lint",
            description = "Find what UCX would ignore, misread or choke on in a site's files",
            help = """
                    lint /etc/ucx/ucx.conf --node
                    lint job.sbatch modulefiles --ucx-version 1.13 --strict""")
    void lint(
            CommandContext context,
            @Arguments
                    @Rest(name = "PATH...", description = "a file, or a directory to search; - is standard input")
                    @NotEmpty
                    Path[] named,
            @Option(longName = "ucx-version", description = Meanings.UCX_VERSION) @Nullable UcxVersion ucxVersion,
            @Option(description = Meanings.FILE_KIND) @Nullable FileKind format,
            @Option(description = "also check devices, GID indexes and partition keys against this node") boolean node,
            @Option(description = "fail on a warning too") boolean strict) {
        Call call = Call.of(context);
        LintReport report = LintReport.of(List.of(named), call::read, format, ucxVersion, node, call.env());
        show(call.out(), report);
        call.failOn(report.findings());
        call.failIf(strict && report.findings().stream().anyMatch(finding -> finding.severity() == Severity.WARNING));
    }

    private static void show(Output out, LintReport report) {
        out.json(report);
        out.findings(report.findings());
        String what = report.format() == null
                ? " in " + Units.count(report.files().size(), "file") + ","
                : ", read as " + report.format().description();
        out.line(
                Units.tally(report.findings()),
                what,
                " for UCX ",
                report.ucxVersion(),
                Output.simulated(report.simulated()),
                ".");
    }
}
