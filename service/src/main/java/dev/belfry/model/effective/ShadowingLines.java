package dev.belfry.model.effective;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.LowerCaseEnum;
import dev.belfry.common.text.Text;
import dev.belfry.model.keys.KeyTable;
import dev.belfry.model.keys.UcxKey;
import dev.belfry.model.settings.Key;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.UcxConfig;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** The lines in other files that keep Belfry's settings from taking effect. */
public final class ShadowingLines {
    private ShadowingLines() {}

    /** An error for each line that overrides {@code settings} in {@code config}, or fails a transport that they set. */
    public static List<Finding> find(Settings settings, UcxConfig config) {
        Map<Assignment, Set<String>> overridden = new LinkedHashMap<>();
        Map<Assignment, Set<String>> failed = new LinkedHashMap<>();
        for (Transport transport : Transport.values()) {
            for (Key key : Key.values()) {
                Optional<LowerCaseEnum> wanted =
                        settings.deciding(transport, key).flatMap(settings::get);
                // rc_gda ignores the modes, so it does not matter which value wins there.
                if (wanted.isEmpty()
                        || transport == Transport.RC_GDA
                        || !config.dialect().version().has(transport)) {
                    continue;
                }
                Optional<Assignment> failing = config.failing(transport);
                if (failing.isPresent()) {
                    note(failed, failing, transport.word());
                } else if (!config.mode(transport, key).equals(wanted)) {
                    note(overridden, config.deciding(transport, key), transport.word());
                }
            }
        }
        UcxConfig own =
                new UcxConfig(config.dialect(), UcxConfig.assignments(settings.ucx(), Assignment.Origin.SETTINGS));
        KeyTable table = config.dialect().keys();
        for (String name : settings.ucx().keySet()) {
            for (UcxKey key : table.readers(name)) {
                Function<Assignment, String> readAs =
                        line -> table.read(key, line.value()).readAs();
                if (!config.deciding(key).map(readAs).equals(own.deciding(key).map(readAs))) {
                    note(overridden, config.deciding(key), table.current(key).name());
                }
            }
        }
        List<Finding> findings = new ArrayList<>();
        failed.forEach(
                (line, transports) -> findings.add(shadowed(line, "UCX rejects it, and fails to open ", transports)));
        overridden.forEach(
                (line, transports) -> findings.add(shadowed(line, "it overrides the settings for ", transports)));
        return findings;
    }

    private static void note(Map<Assignment, Set<String>> lines, Optional<Assignment> line, String loser) {
        line.filter(each -> each.origin() != Assignment.Origin.SETTINGS)
                .ifPresent(each -> lines.computeIfAbsent(each, absent -> new LinkedHashSet<>())
                        .add(loser));
    }

    private static Finding shadowed(Assignment line, String effect, Set<String> transports) {
        return Finding.error(
                        Code.SHADOWED,
                        line.fullLabel() + " is " + Text.quote(line.value()) + ": " + effect
                                + String.join(", ", transports) + ".",
                        "Remove that line. belfry config import turns it into settings.")
                .at(line.where());
    }
}
