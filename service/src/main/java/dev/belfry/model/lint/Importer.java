package dev.belfry.model.lint;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.findings.Where;
import dev.belfry.common.input.TypedText;
import dev.belfry.common.text.Text;
import dev.belfry.model.checks.Conflicts;
import dev.belfry.model.checks.KeyCheck;
import dev.belfry.model.keys.KeyTable;
import dev.belfry.model.lint.Imported.LeftOut;
import dev.belfry.model.lint.Mention.Doubt;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.Slot;
import dev.belfry.model.settings.Transport;
import dev.belfry.model.settings.UcxEntries;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.ConfFile;
import dev.belfry.model.ucxconf.Dialect;
import dev.belfry.model.ucxconf.Host;
import dev.belfry.model.ucxconf.UcxConfig;
import dev.belfry.model.ucxconf.UcxVersion;
import dev.belfry.model.ucxconf.Variable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses one value for each name in a site's file, and says what it leaves out. */
final class Importer {
    private static final Pattern SETTINGS =
            Pattern.compile("(?m)^(?:\\{|\\h{0,2}+\")?+\"?+(?:mmioMode|bfCopyMode|transports|ucx)\"?+:");

    private final Dialect dialect;
    private final Judge judge;
    private final Notes notes = new Notes();
    private final Map<String, Assignment> exports = new HashMap<>();
    private final Map<String, Assignment> taken = new HashMap<>();

    Importer(Dialect dialect) {
        this.dialect = dialect;
        this.judge = new Judge(new UcxConfig(dialect, List.of()), List.of());
    }

    Imported read(String file, byte[] bytes, FileKind kind, Host host) {
        List<Mention> mentions = mentions(file, tidy(text(file, bytes)), kind, host);
        mentions.stream()
                .filter(mention -> mention.exports() && isWanted(name(mention)))
                .forEach(export -> exports.put(name(export), export.assignment()));
        Set<String> defaults = defaults(mentions);
        List<LeftOut> leftOut = new ArrayList<>();
        for (Mention mention : mentions) {
            String reason = defaults.contains(name(mention))
                    ? "it is UCX's default"
                    : isWanted(name(mention)) ? whyNotThisValue(mention) : whyNotThisName(mention);
            if (reason == null) {
                take(mention);
            } else {
                leftOut.add(new LeftOut(Text.printable(mention.assignment().name()), mention.line(), reason));
            }
        }
        Conflicts.in(new UcxConfig(dialect, List.copyOf(taken.values())))
                .forEach(conflict -> notes.add(conflict.finding()));
        if (kind == FileKind.CONF && !Finding.anyError(notes.list())) {
            misread(new ConfFile(file, bytes), taken, host).forEach(notes::add);
        }
        Settings settings = translate(taken.values())
                .withUcx(taken.values().stream()
                        .filter(line -> !isMode(line.name()))
                        .collect(Collectors.toMap(Assignment::name, Assignment::value)));
        if (settings.equals(Settings.NONE) && !Finding.anyError(notes.list())) {
            notes.add(nothing(), Where.NODE.inFile(file));
        }
        Refusal.onError(notes.list());
        return new Imported(settings, leftOut, notes.list());
    }

    private static String text(String file, byte[] bytes) {
        try {
            return TypedText.decode(bytes);
        } catch (Refusal notUtf8) {
            throw notUtf8.inFile(file);
        }
    }

    private List<Mention> mentions(String file, String text, FileKind kind, Host host) {
        if (kind == FileKind.CONF) {
            return LooseConf.find(file, text, host);
        } else if (kind != FileKind.SCRIPT && SETTINGS.matcher(text).find()) {
            // This is a file of Belfry's own settings. Importing it would take its ucx map and lose its modes.
            throw Refusal.of(nothing().at(Where.NODE.inFile(file)));
        }
        List<Mention> mentions = kind.mentions(file, text, notes);
        // Refuse a file that lint could not follow with certainty, since a guess must not become every job's settings.
        Refusal.onError(notes.list().stream()
                .filter(finding -> finding.message().contains(ShellWords.NEVER_CLOSES))
                .map(finding -> finding.as(Severity.ERROR))
                .toList());
        return mentions;
    }

    /**
     * The names that only repeat UCX's default. They are left out when a file has more keys than settings can hold, as
     * the output of ucx_info -fC does.
     */
    private Set<String> defaults(List<Mention> mentions) {
        Set<String> names = mentions.stream()
                .map(Importer::name)
                .filter(name -> !isMode(name))
                .collect(Collectors.toSet());
        if (names.size() <= UcxEntries.COUNT_MAX) {
            return Set.of();
        }
        KeyTable table = dialect.keys();
        Set<String> changed = mentions.stream()
                .filter(mention -> !table.byDefault(name(mention))
                        .equals(Optional.of(mention.assignment().value())))
                .map(Importer::name)
                .collect(Collectors.toSet());
        // A default value is kept if it overrides another value under a broader name.
        return names.stream()
                .filter(name -> !changed.contains(name))
                .filter(name -> table.readers(name).stream()
                        .flatMap(key -> table.names(table.current(key)).stream())
                        .noneMatch(changed::contains))
                .collect(Collectors.toSet());
    }

    private Finding nothing() {
        return Finding.error(
                Code.LEFT_OUT,
                "It sets no UCX variable that is meant for this host, so there is nothing to import.",
                "Check that it is the right file. For settings in YAML or JSON, use belfry config plan.");
    }

    /** Undoes what word processors and web pages do to pasted text. */
    private static String tidy(String text) {
        return text.replaceAll("[\\u2018\\u2019]", "'")
                .replaceAll("[\\u201c\\u201d]", "\"")
                .replaceAll("\\p{Zs}", " ")
                .replaceAll("[\\p{Cf}\\x00\\x1a]", "")
                .replaceAll("(?m)^```\\w*+$", "");
    }

    private static String name(Mention mention) {
        return mention.assignment().name().toUpperCase(Locale.ROOT);
    }

    private static boolean isMode(String name) {
        return Variable.named(name).isPresent();
    }

    /** A key of a module that this UCX lacks is wanted too, since other nodes may have it. */
    private boolean isWanted(String name) {
        return isMode(name)
                || (!Names.aboutModes(name)
                        && !name.equals(Names.CONFIG_DIR)
                        && (judge.knows(name) || (!dialect.keys().knowsModuleOf(name) && KeyCheck.isForUcx(name))));
    }

    private String whyNotThisName(Mention mention) {
        Assignment line = mention.assignment();
        if (Names.isForLibmlx5(line.name())) {
            return "libmlx5 reads it from the environment alone";
        } else if (line.name().equals(Names.CONFIG_DIR)) {
            return "UCX reads it from the environment alone";
        }
        (Names.aboutModes(line.name()) ? judge.name(line) : judge.name(mention)).ifPresent(notes::add);
        return "UCX never reads it";
    }

    private @Nullable String whyNotThisValue(Mention mention) {
        Assignment line = mention.assignment();
        String name = name(mention);
        Assignment export = exports.get(name);
        if (mention.doubt() == Doubt.FILTERED) {
            mention.finding().ifPresent(notes::add);
            return "it is for other hosts";
        } else if (mention.doubt() == Doubt.UNSET) {
            return "it is unset further down";
        } else if (mention.doubt() == Doubt.MCA_REPLACED) {
            mention.finding().ifPresent(notes::add);
            return "a later list replaces it";
        } else if (export != null && mention.doubt() == Doubt.NOT_EXPORTED) {
            mention.finding().ifPresent(notes::add);
            return "it is never exported";
        } else if (export != null && mention.partial()) {
            String message = "%s is %s for only part of the script, so the export on line %d is imported instead."
                    .formatted(name, Text.quote(line.value()), export.line());
            warn(line, Code.LEFT_OUT, message, "Keep it in the script, or run that part under belfry exec.");
            return "it covers only part of the script";
        } else if (UcxEntries.isUnsafe(name)) {
            String message = name + " would make every job load code, run a command or write to a path.";
            warn(line, Code.UNSAFE_KEY, message, "Keep it where it is, or have the service allow it and then set it.");
            return "it is unsafe for every job";
        } else if (!isMode(name) && mention.doubt() == Doubt.COMPUTED) {
            String message = name + " is worked out when the file is read, so it can differ from job to job.";
            warn(line, Code.LEFT_OUT, message, "Keep it where it is, or set its value with belfry config set.");
            return "its value is computed";
        }
        return null;
    }

    private void take(Mention mention) {
        Assignment typed = mention.assignment();
        Assignment line =
                Assignment.inFile(name(mention), typed.value().strip(), String.valueOf(typed.file()), mention.line());
        List<Finding> errors = errors(line, mention.doubt() == Doubt.COMPUTED);
        errors.forEach(error -> notes.add(error, line.where()));
        if (!errors.isEmpty()) {
            return;
        }
        mention.finding().ifPresent(finding -> notes.add(finding.as(Severity.WARNING)));
        Names.check(typed.name())
                .ifPresent(finding -> notes.add(
                        finding.as(Severity.WARNING).withFix("It is imported as " + line.name() + "."), typed.where()));
        Assignment earlier = taken.put(line.name(), line);
        if (earlier != null && !earlier.value().equalsIgnoreCase(line.value())) {
            notes.add(
                    mention.exports() && mention.doubt() == null
                            ? Lint.replaces(line, earlier)
                            : chosen(line, earlier));
        }
        if (mention.partial() && mention.doubt() == null && !exports.isEmpty()) {
            String message = line.name() + " is set for only part of the script, and is imported for every job.";
            warn(
                    line,
                    Code.NOT_EVALUATED,
                    message,
                    "Remove it from the settings if the other jobs should not have it.");
        }
    }

    /**
     * The errors that a plan would give for this line on any node. Import reports them itself, since it can name the
     * line.
     */
    private List<Finding> errors(Assignment line, boolean computed) {
        Variable mode = Variable.named(line.name()).orElse(null);
        if (computed) {
            String message = line.name() + " is " + Text.quote(line.value()) + ", which only the shell can work out.";
            return List.of(
                    Finding.error(Code.BAD_VALUE, message, "Write the mode itself, or import the output of env."));
        } else if (mode != null) {
            return line.mode(mode.key()).isPresent()
                    ? List.of()
                    : List.of(Finding.badValue(
                            line.name(), line.value(), mode.key().accepted()));
        }
        Assignment setting = new Assignment(line.name(), line.value(), Assignment.Origin.SETTINGS, null, null);
        return UcxEntries.check(line.name(), line.value())
                .map(List::of)
                .orElseGet(() -> judge.value(setting, false).stream()
                        .filter(finding -> finding.severity() == Severity.ERROR)
                        .toList());
    }

    private void warn(Assignment line, Code code, String message, String fix) {
        notes.add(Finding.warning(code, message, fix), line.where());
    }

    /** The warning for two values of one name that each cover some of the script's jobs. */
    private static Finding chosen(Assignment later, Assignment earlier) {
        String message = "%s is %s on line %d. Settings hold one value, so this line's %s is imported."
                .formatted(later.name(), earlier.value(), earlier.line(), later.value());
        return Finding.warning(Code.SHADOWED, message, "Check that it is the one for every job.")
                .at(later.where());
    }

    /** Settings have no name for UCX_RC_*, which dc_mlx5 reads too, so each transport gets the value that it would pick. */
    private static Settings translate(Collection<Assignment> taken) {
        UcxConfig config = new UcxConfig(Dialect.of(UcxVersion.NEWEST), List.copyOf(taken));
        Settings settings = Settings.NONE;
        for (Slot slot : Slot.ALL) {
            String nodeWide = new Slot(null, slot.key()).variable();
            Transport transport = slot.transport();
            Optional<Assignment> source = transport == null
                    ? config.get(nodeWide)
                    : config.deciding(transport, slot.key())
                            .filter(line -> !line.name().equals(nodeWide));
            settings = settings.with(
                    slot, source.flatMap(line -> line.mode(slot.key())).orElse(null));
        }
        return settings;
    }

    /** The lines that UCX reads differently from import, so that applying the settings would change what jobs do. */
    private static Stream<Finding> misread(ConfFile file, Map<String, Assignment> taken, Host host) {
        UcxConfig today = UcxConfig.of(Dialect.of(UcxVersion.NEWEST), host, List.of(file), Map.of());
        Stream<Finding> changed = taken.values().stream()
                .filter(meant -> today.get(meant.name())
                        .filter(read -> read.value().equalsIgnoreCase(meant.value()))
                        .isEmpty())
                .map(meant -> misread(
                        meant, "is imported as " + meant.value() + ", which is not how UCX reads this file today."));
        Stream<Finding> dropped = Variable.ALL.stream()
                .filter(variable -> !taken.containsKey(variable.name()))
                .flatMap(variable -> today.get(variable.name()).stream())
                .map(read -> misread(
                        read, "is left out, but UCX reads it as " + Text.quote(read.value()) + " on this host today."));
        return Stream.concat(changed, dropped);
    }

    private static Finding misread(Assignment line, String how) {
        return Finding.warning(Code.MALFORMED_LINE, line.name() + " " + how, "belfry lint shows why.")
                .at(line.where());
    }
}
