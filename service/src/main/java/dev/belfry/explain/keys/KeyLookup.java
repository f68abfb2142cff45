package dev.belfry.explain.keys;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Text;
import dev.belfry.explain.Job;
import dev.belfry.explain.Jobs;
import dev.belfry.model.checks.UnknownNames;
import dev.belfry.model.machine.Device;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.settings.UcxEntries;
import dev.belfry.model.ucxconf.Dialect;
import dev.belfry.model.ucxconf.Glob;
import dev.belfry.model.ucxconf.UcxConfig;
import dev.belfry.model.ucxconf.UcxVersion;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * The names that match a pattern, in alphabetical order. A name that is the pattern itself comes first.
 *
 * @param installed whether they are an installed UCX's, and not those of the shipped table
 * @param findings why nothing matches
 */
public record KeyLookup(String ucxVersion, boolean installed, List<KeyEntry> keys, List<Finding> findings) {
    private static final int PATTERN_CHARS_MAX = 100;

    /** The keys as a job that the caller starts now would have them. */
    public static KeyLookup here(String pattern, Map<String, String> env) {
        Job job = Jobs.startedHere(env);
        return of(pattern, job.ucx(), job.config(), List.of());
    }

    /** A release as it was published, with nothing set. */
    public static KeyLookup inRelease(String pattern, UcxVersion version) {
        UcxInstallation release = UcxInstallation.release(version);
        return of(pattern, release, new UcxConfig(release.dialect(), List.of()), List.of());
    }

    /** {@code pattern} is a part of a name, or a glob for the whole, in any letter case and with or without UCX_. */
    public static KeyLookup of(String pattern, UcxInstallation ucx, UcxConfig config, List<Device> devices) {
        if (pattern.length() > PATTERN_CHARS_MAX) {
            throw Refusal.of(
                    Code.TOO_LARGE,
                    "The pattern has more than " + PATTERN_CHARS_MAX + " characters.",
                    "Give a name, a part of one, or a glob such as RC_*_TIMEOUT.");
        }
        String exact = UcxEntries.name(pattern);
        String glob = pattern.matches("(?s).*[*?\\[].*") ? exact : "*" + pattern.strip() + "*";
        List<KeyEntry> keys = config.dialect().keys().names().stream()
                .filter(name -> Glob.matches(glob, name))
                .sorted(Comparator.comparing(name -> !name.equals(exact)))
                .map(name -> KeyEntry.of(name, config, devices))
                .toList();
        return new KeyLookup(
                requireNonNullElse(ucx.version(), config.dialect().version().toString()),
                ucx.keys() != null,
                keys,
                keys.isEmpty() ? List.of(noMatch(pattern, exact, config.dialect())) : List.of());
    }

    private static Finding noMatch(String pattern, String name, Dialect dialect) {
        return Finding.error(
                Code.UNKNOWN_KEY,
                "No key of UCX " + dialect.version() + " matches " + Text.quote(pattern) + ".",
                UnknownNames.hint(name, dialect.keys()).orElse("Try a shorter part of the name."));
    }
}
