package dev.belfry.explain;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.model.lint.FileKind;
import dev.belfry.model.lint.Lint;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.ucxconf.Dialect;
import dev.belfry.model.ucxconf.UcxVersion;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What lint found in a site's files. {@code file} and {@code format} are there when just one file was read. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record LintReport(
        @Nullable String file,
        @Nullable FileKind format,
        List<Read> files,
        String ucxVersion,
        boolean simulated,
        List<Finding> findings) {
    public record Read(String file, FileKind format) {}

    /**
     * Lints the files that are named, and those under the directories that are.
     *
     * @param format null to tell each file's kind from its name and text
     * @param ucxVersion null for the installed UCX
     * @param node whether to check the files against this node's devices too
     */
    public static LintReport of(
            List<Path> named,
            Function<Path, byte[]> reader,
            @Nullable FileKind format,
            @Nullable UcxVersion ucxVersion,
            boolean node,
            Map<String, String> env) {
        UcxInstallation ucx = node || ucxVersion == null ? LocalNode.ucx(env) : UcxInstallation.NONE;
        Dialect dialect = ucxVersion != null ? Dialect.of(ucxVersion) : ucx.dialect();
        List<Device> devices = node ? LocalNode.inspect().devices() : List.of();
        List<Finding> findings = new ArrayList<>();
        List<Read> files = new ArrayList<>();
        List<Path> paths = SiteFiles.under(named, findings::add);
        for (Path path : paths) {
            try {
                byte[] bytes = reader.apply(path);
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
        Read only = files.size() == 1 ? files.get(0) : null;
        return new LintReport(
                only == null ? null : only.file(),
                only == null ? null : only.format(),
                files,
                dialect.version().toString(),
                devices.stream().anyMatch(Device::simulated),
                findings);
    }
}
