package dev.belfry.model.lint;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.findings.Where;
import dev.belfry.common.input.TypedText;
import dev.belfry.model.checks.Conflicts;
import dev.belfry.model.checks.OpenMpi;
import dev.belfry.model.lint.Mention.Doubt;
import dev.belfry.model.machine.Device;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.Dialect;
import dev.belfry.model.ucxconf.UcxConfig;
import dev.belfry.model.ucxconf.Variable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What is wrong with the UCX variables in a file that some other program turns into a job's environment. */
final class VariableLint {
    private final FileKind kind;
    private final Judge judge;
    private final Map<String, Assignment> earlier = new HashMap<>();

    private VariableLint(FileKind kind, Judge judge) {
        this.kind = kind;
        this.judge = judge;
    }

    static List<Finding> of(String name, byte[] bytes, FileKind kind, Dialect dialect, List<Device> devices) {
        Notes notes = new Notes();
        Optional<Finding> utf16 = Lint.utf16(bytes);
        if (utf16.isPresent()) {
            return List.of(utf16.get().at(Where.NODE.inFile(name).atLine(1)));
        }
        String text = TypedText.decodeLoosely(bytes);
        if (kind == FileKind.SCRIPT || kind == FileKind.ENV || kind == FileKind.MCA) {
            Lint.encoding(bytes)
                    .or(() -> windows(bytes, kind))
                    .ifPresent(finding ->
                            notes.add(finding, Where.NODE.inFile(name).atLine(1)));
            brokenJoins(name, text).forEach(notes::add);
        }
        List<Mention> mentions = kind.mentions(name, text, notes);
        List<Assignment> known = mentions.stream()
                .filter(mention -> mention.doubt() != Doubt.COMPUTED && !mention.isLost())
                .map(Mention::assignment)
                .toList();
        VariableLint lint = new VariableLint(kind, new Judge(new UcxConfig(dialect, known), devices));
        Set<List<Object>> causes = new HashSet<>();
        for (Mention mention : mentions) {
            Assignment line = mention.assignment();
            // UCX_{RC,DC}_X=y is one mistake, however many names it makes.
            lint.check(mention).stream()
                    .filter(finding -> mention.spelt().equals(line.name())
                            || causes.add(List.of(mention.spelt(), mention.line(), finding.code())))
                    .forEach(notes::add);
        }
        lint.checkTogether(name, Mentions.without(Mentions.COMMENT, text), mentions, dialect)
                .forEach(notes::add);
        return notes.list();
    }

    /** What is wrong with the values beside each other, and beside the rest of the file. {@code code} has no comments. */
    private List<Finding> checkTogether(String file, String code, List<Mention> mentions, Dialect dialect) {
        List<Mention> judged =
                mentions.stream().filter(this::isJudged).sorted(Mention.BY_LINE).toList();
        List<UcxConfig> jobs = JobsInFile.of(judged, code, dialect);
        Optional<OpenMpi> openMpi = OpenMpi.seenIn(code);
        List<Finding> findings = new ArrayList<>();
        for (UcxConfig job : jobs) {
            Conflicts.in(job).forEach(conflict -> findings.add(conflict.finding()));
            openMpi.flatMap(mpi -> mpi.dropsUcx(job)).ifPresent(findings::add);
        }
        if (jobs.stream().map(UcxConfig::transports).anyMatch(list -> !list.isUnderstood() || list.allowsRdma())) {
            MemlockLimits.tooLow(file, code).forEach(findings::add);
        }
        return findings;
    }

    private boolean isJudged(Mention mention) {
        return judge.knows(mention.assignment().name())
                || Names.isForLibmlx5(mention.assignment().name());
    }

    private List<Finding> check(Mention mention) {
        Assignment line = mention.assignment();
        if (!isJudged(mention)) {
            return judge.name(mention).stream().toList();
        } else if (mention.doubt() == Doubt.COMPUTED) {
            return Stream.concat(
                            mention
                                    .finding()
                                    .filter(info -> Variable.named(line.name()).isPresent())
                                    .stream(),
                            mention.fallback().stream().flatMap(this::checkDefault))
                    .toList();
        }
        List<Finding> findings = new ArrayList<>();
        mention.finding().filter(warning -> mention.isLost()).ifPresent(findings::add);
        // Where the syntax is wrong, what was taken for the value is a guess.
        if (mention.doubt() != Doubt.SPACED && mention.doubt() != Doubt.CSH_EQUALS) {
            findings.addAll(judge.valueAndDefect(line, mention.doubt() != Doubt.CONDITIONAL));
        }
        // Only an env file is checked for repeats, since a script may start a job between two values.
        boolean lasts = kind == FileKind.ENV && mention.doubt() == null && !mention.partial();
        Assignment first = lasts ? earlier.put(line.name(), line) : null;
        if (first != null && !first.value().equals(line.value())) {
            findings.add(Lint.replaces(line, first));
        }
        return findings;
    }

    /**
     * Checks a default such as that of <code>${NAME:-text}</code>. It gives no error, since the job's caller may always
     * set a value of its own.
     */
    private Stream<Finding> checkDefault(Assignment fallback) {
        return judge.valueAndDefect(fallback, false).stream()
                .filter(finding -> finding.severity() != Severity.INFO)
                .map(finding -> new Finding(
                        finding.code(),
                        Severity.WARNING,
                        finding.message() + " A job gets this default unless its caller gives a value.",
                        finding.fix(),
                        finding.where()));
    }

    private static Stream<Finding> brokenJoins(String name, String text) {
        List<String> lines = text.lines().toList();
        Finding finding = Finding.warning(
                Code.MALFORMED_LINE, "A blank follows the backslash, so the command ends here.", "Remove the blank.");
        return IntStream.range(0, lines.size())
                .filter(at ->
                        lines.get(at).contains("UCX_") && !lines.get(at).strip().startsWith("#"))
                .filter(at ->
                        lines.get(at).strip().endsWith("\\") && !lines.get(at).endsWith("\\"))
                .mapToObj(at -> finding.at(Where.NODE.inFile(name).atLine(at + 1)));
    }

    private static Optional<Finding> windows(byte[] bytes, FileKind kind) {
        String raw = new String(bytes, ISO_8859_1);
        String fix = "Save it with Unix line endings and no byte-order mark.";
        if (raw.contains("\r\n")) {
            Finding finding = Finding.error(
                    Code.MALFORMED_LINE,
                    "Its lines end in CRLF. %s keeps the CR in each value, which UCX then rejects."
                            .formatted(kind == FileKind.MCA ? "Open MPI" : "A shell"),
                    fix);
            // systemd and container runtimes drop the CR from an env file.
            return Optional.of(kind == FileKind.ENV ? finding.as(Severity.WARNING) : finding);
        }
        return raw.startsWith("\u00ef\u00bb\u00bf")
                ? Optional.of(Finding.warning(
                        Code.MALFORMED_LINE,
                        "It starts with a byte-order mark, which spoils its first line for a shell.",
                        fix))
                : Optional.empty();
    }
}
