package dev.belfry.model.lint;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.findings.Where;
import dev.belfry.common.text.Text;
import dev.belfry.model.checks.Conflicts;
import dev.belfry.model.machine.Device;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.ConfFile;
import dev.belfry.model.ucxconf.ConfLine;
import dev.belfry.model.ucxconf.Dialect;
import dev.belfry.model.ucxconf.Host;
import dev.belfry.model.ucxconf.UcxConfig;
import dev.belfry.model.ucxconf.Values;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What UCX would ignore or choke on in a ucx.conf. */
final class ConfLint {
    private static final Pattern SCOPE =
            Pattern.compile("(?i)\\s*(?:ucx_)?(?:rc|dc|ud|gga)(?:_mlx5|_x|_gda|_verbs)?\\s*");

    private static final Pattern UCX_NAME = Pattern.compile("(?s)UCX_.*|[A-Z]+_UCX_\\w+");

    private final ConfFile file;
    private final Dialect dialect;
    private final Set<Assignment> onThisHost;
    private final UcxConfig config;
    private final Judge judge;
    private final boolean judgesValues;
    private final Notes notes = new Notes();

    /** The last line for each name, by the filtered section that it is in. A later line there is sure to replace it. */
    private final Map<List<String>, ConfLine> seen = new HashMap<>();

    private @Nullable ConfLine header;
    private @Nullable ConfLine filter;
    private boolean sectionHasKeys;
    private int lastCut;
    private int lastChoke;

    /** {@code judgesValues} is false where something else judges the values that count. */
    ConfLint(ConfFile file, Dialect dialect, Host host, List<Device> devices, boolean judgesValues) {
        List<Assignment> applying = file.assignments(dialect.version(), host);
        this.file = file;
        this.dialect = dialect;
        this.onThisHost = new HashSet<>(applying);
        this.config = new UcxConfig(dialect, applying);
        this.judge = new Judge(config, devices);
        this.judgesValues = judgesValues;
    }

    List<Finding> findings() {
        Optional<Finding> encoding = Lint.encoding(file.bytes());
        if (encoding.isPresent()) {
            return List.of(encoding.get().at(Where.NODE.inFile(file.path()).atLine(1)));
        }
        List<ConfLine> lines = file.lines();
        for (int at = 0; at < lines.size(); at++) {
            // If the next line replaces this value, or UCX cuts it short, report only that and not the value too.
            boolean replaced = at + 1 < lines.size()
                    && (lines.get(at + 1).kind() == ConfLine.Kind.CONTINUATION
                            || (lines.get(at + 1).tail()
                                    && lines.get(at + 1).number()
                                            == lines.get(at).number()));
            check(lines.get(at), replaced);
        }
        if (judgesValues) {
            Conflicts.in(config).forEach(conflict -> notes.add(conflict.finding()));
        }
        return notes.list();
    }

    private void check(ConfLine line, boolean replaced) {
        if (line.tail()) {
            checkTail(line);
            return;
        }
        switch (line.kind()) {
            case HEADER -> checkHeader(line);
            case PAIR -> checkPair(line, replaced);
            case CONTINUATION ->
                report(
                        line,
                        "UCX takes this indented line as a new value for " + Text.printable(line.name()) + ".",
                        "Remove the indentation.");
            case MALFORMED ->
                report(
                        line,
                        "UCX skips " + Text.quote(line.text()) + " without a word.",
                        "Write NAME=value, a [header], or a comment that starts with #.");
        }
    }

    private void checkTail(ConfLine line) {
        if (lastCut != line.number() || (lastChoke != line.number() && chokes(line))) {
            lastCut = line.number();
            lastChoke = chokes(line) ? lastCut : lastChoke;
            report(
                    line,
                    "UCX cuts this line after %d bytes, and reads %s as a line of its own."
                            .formatted(ConfFile.LINE_BYTES_MAX, Text.quote(line.text())),
                    "Shorten it. A longer value fits only in the environment.");
        }
    }

    private void checkHeader(ConfLine line) {
        if (filter != null && filter.section().equals(line.section())) {
            report(
                    line,
                    "UCX takes this for the section before it, whose filter goes on applying.",
                    "Give it another name.");
        } else {
            filter = null;
        }
        header = line;
        sectionHasKeys = false;
        if (!line.value().isEmpty()
                && !line.value().startsWith("#")
                && !line.value().startsWith(";")) {
            report(
                    line,
                    "UCX drops " + Text.quote(line.value()) + " after the header.",
                    "Put it on a line of its own.");
        }
    }

    private void checkPair(ConfLine line, boolean replaced) {
        if (line.filters()) {
            checkFilter(line);
            return;
        }
        checkScope(line);
        sectionHasKeys = true;
        Assignment assignment = Assignment.inFile(line.name(), line.value(), file.path(), line.number());
        Optional<Finding> ignored = judge.name(assignment).or(() -> notUcx(line.name()));
        if (ignored.isPresent()) {
            notes.add(ignored.get(), assignment.where());
            return;
        } else if (judgesValues && !replaced) {
            judge.valueAndDefect(assignment, onThisHost.contains(assignment)).forEach(notes::add);
        }
        checkRepeat(line, assignment);
    }

    /** A warning for a name that is neither a UCX variable nor a filter. */
    private static Optional<Finding> notUcx(String name) {
        if (name.equals(Names.CONFIG_DIR)) {
            return Optional.of(Finding.warning(
                    Code.UNKNOWN_KEY, "UCX reads " + name + " from the environment alone.", "Export it for the jobs."));
        } else if (Names.isForLibmlx5(name)) {
            return Names.ignored(name, "libmlx5 reads it from the environment alone.");
        } else if (UCX_NAME.matcher(name).matches()) {
            return Optional.empty();
        }
        String words = name.replace('-', ' ').replace('_', ' ');
        return Host.FILTERS.stream()
                .filter(words::equalsIgnoreCase)
                .findFirst()
                .map(meant -> Finding.warning(
                        Code.UNKNOWN_KEY,
                        Text.quote(name) + " is no filter, so its section applies on every host.",
                        "Write \"" + meant + "\"."))
                .or(() -> Names.ignored(name, "UCX's names start with UCX_."));
    }

    private void checkRepeat(ConfLine line, Assignment assignment) {
        ConfLine earlier = seen.put(List.of(filter == null ? "" : "[" + line.section(), line.name()), line);
        if (earlier != null && !earlier.value().equals(line.value()) && judgesValues) {
            int kept = dialect.version().mergesFiles() ? line.number() : earlier.number();
            String message = "%s is also set on line %d, and UCX uses line %d."
                    .formatted(Text.printable(line.name()), earlier.number(), kept);
            notes.add(Finding.warning(Code.SHADOWED, message, "Keep one."), assignment.where());
        }
    }

    private void checkScope(ConfLine line) {
        ConfLine named = header;
        if (named == null || !SCOPE.matcher(named.name()).matches()) {
            return;
        }
        String prefix = named.name()
                .strip()
                .toUpperCase(Locale.ROOT)
                .replaceFirst("^UCX_", "")
                .split("_")[0];
        if (!line.name().startsWith("UCX_" + prefix + "_")) {
            header = null;
            warn(
                    named,
                    Code.SECTION_NOT_SCOPE,
                    "[%s] scopes nothing: %s on line %d is not limited to that transport."
                            .formatted(Text.printable(named.name()), Text.quote(line.name()), line.number()),
                    "Put the transport in the key, as in UCX_" + prefix + "_MLX5_MMIO_MODE.");
        }
    }

    private void checkFilter(ConfLine line) {
        boolean first = filter == null;
        filter = line;
        String name = line.name() + "=" + Text.printable(line.value());
        if (!dialect.version().hasFilters() && first) {
            String message = "UCX %s has no filters, and applies the keys under %s on every host.";
            String fix = "Use UCX 1.17 or later, or give each kind of host a file of its own.";
            warn(line, Code.FILTER_IGNORED, message.formatted(dialect.version(), name), fix);
        } else if (dialect.version().hasFilters() && sectionHasKeys) {
            String fix = "Move it up, to just under the header.";
            warn(line, Code.FILTER_IGNORED, name + " does not cover the keys above it.", fix);
        }
        Values.slip(line.value()).ifPresent(fix -> warn(line, Code.BAD_VALUE, name + " matches no host.", fix));
    }

    private void warn(ConfLine line, Code code, String message, String fix) {
        notes.add(Finding.warning(code, message, fix), at(line));
    }

    /** Reports a line that UCX misreads: as an error if the result stops jobs, and otherwise as a warning. */
    private void report(ConfLine line, String message, String fix) {
        notes.add(new Finding(
                Code.MALFORMED_LINE, chokes(line) ? Severity.ERROR : Severity.WARNING, message, fix, at(line)));
    }

    /** Whether the line, as UCX reads it, gives a key a value that stops jobs. */
    private boolean chokes(ConfLine line) {
        Assignment result = Assignment.inFile(line.name(), line.value(), file.path(), line.number());
        return judgesValues && line.assigns() && Finding.anyError(judge.value(result, false));
    }

    private Where at(ConfLine line) {
        return Where.NODE.inFile(file.path()).atLine(line.number());
    }
}
