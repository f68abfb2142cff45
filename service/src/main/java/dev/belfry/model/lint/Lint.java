package dev.belfry.model.lint;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.text.Text;
import dev.belfry.model.checks.Conflicts;
import dev.belfry.model.machine.Device;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.ConfFile;
import dev.belfry.model.ucxconf.Dialect;
import dev.belfry.model.ucxconf.Host;
import dev.belfry.model.ucxconf.UcxConfig;
import dev.belfry.model.ucxconf.UcxVersion;
import dev.belfry.model.ucxconf.Variable;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reports, with the line and a fix, what UCX would ignore or misread (a warning) or choke on (an error). */
public final class Lint {
    private static final String SAVE_AS_UNIX = "Save it as UTF-8, with Unix line endings.";

    private Lint() {}

    /** Whether the text names a variable of UCX's or libmlx5's. */
    public static boolean hasVariables(String text) {
        return Names.anyIn(text);
    }

    /** Lints a file with no particular node in mind. */
    public static List<Finding> of(String name, byte[] bytes, FileKind kind, Dialect dialect) {
        return of(name, bytes, kind, dialect, Host.UNKNOWN, List.of());
    }

    /** Also judges the devices, GID indexes and partition keys that it names against one node's {@code devices}. */
    public static List<Finding> of(
            String name, byte[] bytes, FileKind kind, Dialect dialect, Host host, List<Device> devices) {
        return kind == FileKind.CONF
                ? new ConfLint(new ConfFile(name, bytes), dialect, host, devices, true).findings()
                : VariableLint.of(name, bytes, kind, dialect, devices);
    }

    /**
     * What is wrong with the lines and names of one among several files. It judges no values, since the other files
     * decide which of them count, and says nothing of the keys of modules that this UCX lacks.
     */
    public static List<Finding> grammar(ConfFile file, Dialect dialect) {
        return new ConfLint(file, dialect, Host.UNKNOWN, List.of(), false)
                .findings().stream()
                        .filter(finding -> finding.severity() != Severity.INFO || !finding.is(Code.UNKNOWN_KEY))
                        .toList();
    }

    /** What is wrong with the values that UCX ends up with. The modes are left to the resolver. */
    public static List<Finding> values(UcxConfig config, List<Device> devices) {
        Judge judge = new Judge(config, devices);
        Notes notes = new Notes();
        config.assignments().stream()
                .filter(line -> Variable.named(line.name()).isEmpty())
                .forEach(line -> judge.value(line, true).forEach(notes::add));
        Conflicts.in(config).forEach(conflict -> notes.add(conflict.finding()));
        return notes.list();
    }

    /** A warning for each variable in a job's environment that UCX never reads. */
    public static List<Finding> names(Map<String, String> environment, Dialect dialect) {
        Judge judge = new Judge(new UcxConfig(dialect, List.of()), List.of());
        Notes notes = new Notes();
        for (Assignment variable : UcxConfig.assignments(environment, Assignment.Origin.ENVIRONMENT)) {
            String name = Names.asJobSees(variable.name());
            if (judge.concerns(name)) {
                judge.name(new Assignment(name, variable.value(), variable.origin(), null, null))
                        .ifPresent(finding -> notes.add(finding, variable.where()));
            }
        }
        return notes.list();
    }

    /** A warning if UCX is told to keep quiet about the variables that it does not read. */
    public static Optional<Finding> silenced(UcxConfig config) {
        return config.get("UCX_WARN_UNUSED_ENV_VARS")
                .filter(line -> line.value().matches("(?i)no?|off|0"))
                .map(line -> Finding.warning(
                                Code.UNUSED_WARNING_OFF,
                                line.label()
                                        + " turns off UCX's warning about unused variables, so a misspelt one does nothing in silence.",
                                "Remove it. If it is there for UCX_CONFIG_DIR, publish in a file that UCX reads by itself, which needs neither.")
                        .at(line.where()));
    }

    /** The same for a job's environment alone. */
    public static Optional<Finding> silenced(Map<String, String> environment) {
        return silenced(UcxConfig.of(Dialect.of(UcxVersion.NEWEST), Host.UNKNOWN, List.of(), environment));
    }

    static Optional<Finding> utf16(byte[] bytes) {
        String raw = new String(bytes, 0, Math.min(bytes.length, 4), ISO_8859_1);
        return raw.matches("(?s)(?:\u00ff\u00fe|\u00fe\u00ff).*|.\0.\0|\0.\0.")
                ? Optional.of(Finding.error(
                        Code.MALFORMED_LINE, "The file is in UTF-16, so none of it is read.", SAVE_AS_UNIX))
                : Optional.empty();
    }

    /** A finding if the file's encoding makes all of it unreadable, to UCX and a shell alike. */
    static Optional<Finding> encoding(byte[] bytes) {
        return utf16(bytes).or(() -> carriageReturns(new String(bytes, ISO_8859_1)));
    }

    private static Optional<Finding> carriageReturns(String raw) {
        return raw.strip().contains("\r") && !raw.strip().contains("\n")
                ? Optional.of(Finding.error(
                        Code.MALFORMED_LINE,
                        "Its lines end in a carriage return alone, so it is read as one line.",
                        SAVE_AS_UNIX))
                : Optional.empty();
    }

    static Finding replaces(Assignment later, Assignment earlier) {
        String message = "%s is also set on line %d, and this line wins."
                .formatted(Text.printable(later.name()), earlier.line());
        return Finding.warning(Code.SHADOWED, message, "Keep one.").at(later.where());
    }
}
