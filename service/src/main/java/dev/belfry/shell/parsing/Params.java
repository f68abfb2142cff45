package dev.belfry.shell.parsing;

import dev.belfry.common.findings.Refusal;
import dev.belfry.model.effective.ThreadMode;
import dev.belfry.model.lint.FileKind;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.ucxconf.UcxVersion;
import dev.belfry.shell.exit.Failure;
import java.nio.file.Path;

/** The parameters that several commands share, so that each is spelt and explained once. */
public final class Params {
    public static final Param<MmioMode> MMIO_MODE =
            Param.word("--mmio-mode", MmioMode.class, "how the doorbell is rung");
    public static final Param<BfCopyMode> BF_COPY_MODE =
            Param.word("--bf-copy-mode", BfCopyMode.class, "how a block is copied to BlueFlame");
    public static final Param<ThreadMode> THREAD_MODE =
            Param.word("--thread-mode", ThreadMode.class, "resolve auto for jobs in this thread mode");
    public static final Param<String> DEVICE = Param.text("--device", "NAME", "only this device, such as mlx5_0");
    public static final Param<Path> SETTINGS_FILE =
            Param.path("FILE", "settings in YAML or JSON; - is standard input").required();
    public static final Param<Path> UCX_FILE = Param.path(
                    "FILE", "a ucx.conf, a job script or another file that lint reads; - is standard input")
            .required();
    public static final Param<FileKind> FILE_KIND =
            Param.word("--format", FileKind.class, "what the file is; by default its name and text tell");
    public static final Param<Long> LIMIT = Param.number("--limit", 1, 200, "list this many; 20 by default");
    public static final Param<Long> BEFORE =
            Param.number("--before", 1, Long.MAX_VALUE, "list those older than this one");

    public static final Param<UcxVersion> UCX_VERSION =
            Param.of("--ucx-version", "V", "read as this UCX does; by default the installed one", Params::toVersion);

    private Params() {}

    private static UcxVersion toVersion(String typed) {
        try {
            return UcxVersion.typed(typed);
        } catch (Refusal wrong) {
            throw Failure.usage(wrong.findings().get(0));
        }
    }
}
