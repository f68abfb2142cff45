package dev.belfry.model.lint;

import dev.belfry.common.findings.Finding;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.ucxconf.Dialect;
import dev.belfry.model.ucxconf.Host;
import java.util.List;

/**
 * A site's file as Belfry's settings.
 *
 * @param leftOut the UCX variables that the settings do not carry
 */
public record Imported(Settings settings, List<LeftOut> leftOut, List<Finding> findings) {
    public record LeftOut(String name, int line, String reason) {}

    /**
     * Takes the modes, and every other key that {@code dialect} reads and that settings can hold. Refuses a file in
     * which one cannot be understood, or which sets none.
     */
    public static Imported from(String name, byte[] bytes, FileKind kind, Host host, Dialect dialect) {
        return new Importer(dialect).read(name, bytes, kind, host);
    }
}
