package dev.belfry.explain;

import dev.belfry.model.lint.FileKind;
import dev.belfry.model.lint.Imported;
import dev.belfry.model.machine.UcxInstallation;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns one of a site's files into settings, for {@code belfry config import}. */
public final class FileImport {
    private FileImport() {}

    /** Reads it as the installed UCX would. With no {@code format}, its name and text tell what it is. */
    public static Imported read(String name, byte[] bytes, @Nullable FileKind format, Map<String, String> env) {
        UcxInstallation ucx = LocalNode.ucx(env);
        return Imported.from(
                name, bytes, format != null ? format : FileKind.of(name, bytes), ucx.host(), ucx.dialect());
    }
}
