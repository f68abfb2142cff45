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
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Group;
import dev.belfry.shell.parsing.Param;
import dev.belfry.shell.parsing.Params;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Units;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.Command;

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

    private static final Param<Path> PATHS = Param.path("PATH", "a file, or a directory to search; - is standard input")
            .required()
            .repeatable();
    private static final Param<Boolean> NODE =
            Param.flag("--node", "also check devices, GID indexes and partition keys against this node");
    private static final Param<Boolean> STRICT = Param.flag("--strict", "fail on a warning too");

    public static final Command LINT = Group.JOBS
            .command("lint", PATHS, Params.UCX_VERSION, Params.FILE_KIND, NODE, STRICT)
            .description("Find what UCX would ignore, misread or choke on in a site's files")
            .help(Group.examples(
                    "lint /etc/ucx/ucx.conf --node", "lint job.sbatch modulefiles --ucx-version 1.13 --strict"))
            .execute(Call.to(LintCommand::lint));

    private static void lint(Call call) {
        UcxInstallation ucx =
                call.has(NODE) || !call.has(Params.UCX_VERSION) ? LocalNode.ucx(call.env()) : UcxInstallation.NONE;
        Dialect dialect = call.get(Params.UCX_VERSION).map(Dialect::of).orElseGet(ucx::dialect);
        List<Device> devices = call.has(NODE) ? LocalNode.inspect().devices() : List.of();
        List<Finding> findings = new ArrayList<>();
        List<Read> files = new ArrayList<>();
        List<Path> paths = SiteFiles.under(call.all(PATHS), findings::add);
        for (Path path : paths) {
            try {
                byte[] bytes = call.read(path);
                FileKind kind = call.get(Params.FILE_KIND).orElseGet(() -> FileKind.of(path.toString(), bytes));
                files.add(new Read(path.toString(), kind));
                findings.addAll(Lint.of(path.toString(), bytes, kind, dialect, ucx.host(), devices));
            } catch (Refusal unreadable) {
                if (paths.size() == 1) {
                    throw unreadable;
                }
                findings.addAll(unreadable.findings());
            }
        }
        if (call.has(NODE) && devices.isEmpty()) {
            findings.add(Finding.warning(
                    Code.NO_DEVICE,
                    "No mlx5 device is in sight, so nothing is checked against this node.",
                    "Run it on a node with the cards, or leave out --node."));
        }
        show(call.out(), files, dialect, devices.stream().anyMatch(Device::simulated), findings);
        call.failOn(findings);
        call.failIf(call.has(STRICT) && findings.stream().anyMatch(finding -> finding.severity() == Severity.WARNING));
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
