package dev.belfry.ucx;

import dev.belfry.findings.Finding;
import dev.belfry.settings.Key;
import dev.belfry.settings.Settings;
import dev.belfry.state.StateDirectory;
import dev.belfry.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.stereotype.Component;

/** Asks the installed UCX about itself, and about a staged file. */
@Component
public final class InstalledUcx {
    private static final Pattern VERSION = Pattern.compile("(?i)version[:= ]+(\\d{1,4}\\.\\d{1,4}(?:\\.\\d{1,4})?)");

    private final UcxProperties properties;
    private final StateDirectory state;
    private UcxInstallation cached = UcxInstallation.NONE;
    private String cachedFor = "";

    InstalledUcx(UcxProperties properties, StateDirectory state) {
        this.properties = properties;
        this.state = state;
    }

    /** Cached until the program changes, because a call can take 0.4 s. */
    public synchronized UcxInstallation current() {
        UcxInfo info = info().orElse(null);
        if (info == null) {
            return UcxInstallation.NONE;
        }
        try {
            String identity = info.program().toRealPath() + " " + Files.getLastModifiedTime(info.program());
            if (!identity.equals(cachedFor)) {
                cached = describe(info);
                cachedFor = identity;
            }
            return cached;
        } catch (IOException e) {
            return new UcxInstallation(info.program().toString(), null, Map.of(), Text.cause(e));
        }
    }

    /** What UCX makes of {@code stagedFile}, which should give it {@code settings}. */
    public ReadBack readBack(byte[] stagedFile, Settings settings) {
        UcxInfo info = info().orElse(null);
        if (info == null) {
            return ReadBack.unobserved("no UCX is installed", List.of());
        }
        try {
            return ReadBack.of(info.run("-c", stagedFile), settings);
        } catch (IOException e) {
            Finding finding = Finding.warning(
                    "ucx_unavailable",
                    "Could not read the file back through " + info.program() + ": " + Text.cause(e) + ".",
                    "Set belfry.ucx.info to a working ucx_info, or to none.");
            return ReadBack.unobserved("ucx_info failed", List.of(finding));
        }
    }

    private Optional<UcxInfo> info() {
        return properties.program().map(program -> new UcxInfo(program, state.scratch(), properties.timeout()));
    }

    private static UcxInstallation describe(UcxInfo info) throws IOException {
        Matcher version = VERSION.matcher(info.run("-v", new byte[0]));
        if (!version.find()) {
            throw new IOException("ucx_info -v printed no version");
        }
        String reference = info.run("-f", new byte[0]);
        Map<String, List<String>> accepted = new TreeMap<>();
        for (Key key : Key.values()) {
            Matcher syntax = Pattern.compile("# syntax: +\\[(.*)]\n(?:#.*\n)*UCX_\\w+_" + key.name() + "=")
                    .matcher(reference);
            if (syntax.find()) {
                accepted.put(key.field(), List.of(syntax.group(1).split("\\|")));
            }
        }
        return new UcxInstallation(info.program().toString(), version.group(1), accepted, null);
    }
}
