package dev.belfry.model.lint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.common.findings.Refusal;
import dev.belfry.model.settings.SettingsFormat;
import dev.belfry.model.ucxconf.ConfFuzzer;
import dev.belfry.model.ucxconf.Dialect;
import dev.belfry.model.ucxconf.Host;
import dev.belfry.model.ucxconf.UcxVersion;
import java.util.List;

/** Whatever a file holds, import refuses it or gives settings that survive an export and a second import. */
public final class ImportFuzzer {
    private ImportFuzzer() {}

    /** Loads the classes before Jazzer starts to time an input. */
    public static void fuzzerInitialize() {
        fuzzerTestOneInput("UCX_IB_MMIO_MODE=db".getBytes(UTF_8));
    }

    public static void fuzzerTestOneInput(byte[] bytes) {
        for (FileKind kind : List.of(FileKind.of("-", bytes), FileKind.SCRIPT)) {
            Imported imported;
            try {
                ConfFuzzer.assertPrintable(Lint.of("file", bytes, kind, Dialect.of(UcxVersion.NEWEST)));
                imported = Imported.from("file", bytes, kind, Host.UNKNOWN, Dialect.of(UcxVersion.NEWEST));
            } catch (Refusal refusal) {
                ConfFuzzer.assertPrintable(refusal.findings());
                continue;
            }
            ConfFuzzer.assertPrintable(imported.findings());
            byte[] exported = SettingsFormat.ENV.write(imported.settings()).getBytes(UTF_8);
            assertThat(Imported.from("file", exported, kind, Host.UNKNOWN, Dialect.of(UcxVersion.NEWEST))
                            .settings())
                    .isEqualTo(imported.settings());
        }
    }
}
