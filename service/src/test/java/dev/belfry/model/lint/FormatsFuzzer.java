package dev.belfry.model.lint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.input.TypedText;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.SettingsFormat;
import dev.belfry.model.ucxconf.ConfFuzzer;
import dev.belfry.model.ucxconf.Dialect;
import dev.belfry.model.ucxconf.Host;
import dev.belfry.model.ucxconf.UcxVersion;
import java.util.EnumSet;
import java.util.List;

/**
 * Whatever a file holds, every reader answers with lines that the file has, in text that is safe to print. What
 * import takes from it survives an export and a second import.
 */
public final class FormatsFuzzer {
    private static final Dialect UCX = Dialect.of(UcxVersion.NEWEST);

    private FormatsFuzzer() {}

    /** Loads the classes before Jazzer starts to time an input. */
    public static void fuzzerInitialize() {
        fuzzerTestOneInput("UCX_TSL: rc".getBytes(UTF_8));
    }

    public static void fuzzerTestOneInput(byte[] bytes) {
        long lines = 1
                + TypedText.decodeLoosely(bytes).chars().filter(c -> c == '\n').count();
        for (FileKind kind : EnumSet.range(FileKind.YAML, FileKind.OTHER)) {
            List<Finding> findings = Lint.of("file", bytes, kind, UCX);
            ConfFuzzer.assertPrintable(findings);
            assertThat(findings)
                    .filteredOn(finding -> finding.severity() != Severity.INFO)
                    .allMatch(
                            finding -> requireNonNull(finding.where().line()) <= lines, "is on a line of the " + kind);
        }
        Settings settings;
        try {
            settings = Imported.from("file", bytes, FileKind.of("-", bytes), Host.UNKNOWN, UCX)
                    .settings();
        } catch (Refusal refusal) {
            ConfFuzzer.assertPrintable(refusal.findings());
            return;
        }
        byte[] exported = SettingsFormat.UCX_CONF.write(settings).getBytes(UTF_8);
        assertThat(Imported.from("file", exported, FileKind.CONF, Host.UNKNOWN, UCX)
                        .settings())
                .isEqualTo(settings);
    }
}
