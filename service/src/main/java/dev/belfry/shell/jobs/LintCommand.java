package dev.belfry.shell.jobs;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.findings.Severity;
import dev.belfry.explain.LocalNode;
import dev.belfry.explain.SiteFiles;
import dev.belfry.model.lint.FileKind;
import dev.belfry.model.lint.Lint;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.ucxconf.Dialect;
import dev.belfry.model.ucxconf.UcxVersion;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Groups;
import dev.belfry.shell.command.Meanings;
import dev.belfry.shell.command.Rest;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Units;
import jakarta.validation.constraints.NotEmpty;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Arguments;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;
import org.springframework.shell.core.command.annotation.Option;

@CommandGroup(name = Groups.JOBS)
public final class LintCommand {
    private record Read(String file, FileKind format) {}

    /** {@code file} and {@code format} are there when just one file was read. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    private record Report(
            @Nullable String file,
            @Nullable FileKind format,
            List<Read> files,
            String ucxVersion,
            boolean simulated,
            List<Finding> findings) {}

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
        UcxInstallation ucx = node || ucxVersion == null ? LocalNode.ucx(call.env()) : UcxInstallation.NONE;
        Dialect dialect = ucxVersion != null ? Dialect.of(ucxVersion) : ucx.dialect();
        List<Device> devices = node ? LocalNode.inspect().devices() : List.of();
        List<Finding> findings = new ArrayList<>();
        List<Read> files = new ArrayList<>();
        List<Path> paths = SiteFiles.under(List.of(named), findings::add);
        for (Path path : paths) {
            try {
                byte[] bytes = call.read(path);
                FileKind kind = format != null ? format : FileKind.of(path.toString(), bytes);
                files.add(new Read(path.toString(), kind));
                findings.addAll(Lint.of(path.toString(), bytes, kind, dialect, ucx.host(), devices));
            } catch (Refusal unreadable) {
                if (paths.size() == 1) {
                    throw unreadable;
                }
                findings.addAll(unreadable.findings());
            }
        }
        if (node && devices.isEmpty()) {
            findings.add(Finding.warning(
                    Code.NO_DEVICE,
                    "No mlx5 device is in sight, so nothing is checked against this node.",
                    "Run it on a node with the cards, or leave out --node."));
        }
        show(call.out(), files, dialect, devices.stream().anyMatch(Device::simulated), findings);
        call.failOn(findings);
        call.failIf(strict && findings.stream().anyMatch(finding -> finding.severity() == Severity.WARNING));
    }

    private static void show(Output out, List<Read> files, Dialect dialect, boolean simulated, List<Finding> findings) {
        Read only = files.size() == 1 ? files.get(0) : null;
        String version = dialect.version().toString();
        out.json(new Report(
                only == null ? null : only.file(),
                only == null ? null : only.format(),
                files,
                version,
                simulated,
                findings));
        out.findings(findings);
        String what = only == null
                ? " in " + Units.count(files.size(), "file") + ","
                : ", read as " + only.format().description();
        out.line(Units.tally(findings), what, " for UCX ", version, Output.simulated(simulated), ".");
    }
}
