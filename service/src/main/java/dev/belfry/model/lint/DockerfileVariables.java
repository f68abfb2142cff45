package dev.belfry.model.lint;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Where;
import dev.belfry.common.text.Text;
import dev.belfry.model.lint.Mention.Owner;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a Dockerfile's ENV instructions, and the commands in its others. ARG reaches no job. */
final class DockerfileVariables {
    /** A backslash that joins lines, with the comments and blank lines that Docker skips after it. */
    private static final String JOIN = "\\\\\\h*+\\n(?:\\h*+(?:#.*+)?+\\n)*+";

    private static final Pattern JOINS = Pattern.compile(JOIN, Pattern.UNIX_LINES);
    private static final Pattern INSTRUCTION = Pattern.compile(
            "^\\h*+(?:#.*+|(?:ONBUILD\\h++)?+(\\S++)((?:" + JOIN + "|.)*+))",
            Pattern.MULTILINE | Pattern.UNIX_LINES | Pattern.CASE_INSENSITIVE);
    private static final String QUOTED = "\"((?:[^\"\\\\]|\\\\.)*+)\"|'([^']*+)'|\\\\(.)";
    private static final Pattern QUOTES = Pattern.compile(QUOTED);
    private static final Pattern WORD = Pattern.compile("(?:" + QUOTED + "|\\S)++");

    /** Replaces each character of a line continuation, so that the text after it keeps its offset. */
    private static final String GAP = "\0";

    private DockerfileVariables() {}

    static List<Mention> find(String file, String text, Notes notes) {
        Mentions mentions = new Mentions(file, text, false);
        for (Matcher instruction = INSTRUCTION.matcher(text); instruction.find(); ) {
            String keyword = instruction.group(1);
            if ("ENV".equalsIgnoreCase(keyword)) {
                String joined = JOINS.matcher(instruction.group(2))
                        .replaceAll(join -> GAP.repeat(join.group().length()));
                env(joined, instruction.start(2), mentions).ifPresent(stray -> notes.add(stray.inFile(file)));
            } else if (keyword != null && !keyword.matches("(?i)ARG|LABEL")) {
                String command = instruction.group().replaceFirst("(?i)^\\h*+RUN\\h", "");
                // What a build step sets reaches no job, unless the step writes it to a file.
                Owner owner = keyword.matches("(?i)CMD|ENTRYPOINT") ? Owner.JOB : Owner.EITHER;
                mentions.addCommand(command, mentions.lineAt(instruction.start()), owner);
            }
        }
        return mentions.list();
    }

    /**
     * Either NAME=value pairs, or one name and then its value up to the end of the line. Returns a finding if it is
     * neither.
     */
    private static Optional<Finding> env(String arguments, int offset, Mentions mentions) {
        List<MatchResult> words = WORD.matcher(arguments)
                .results()
                .filter(word -> !plain(word.group()).isEmpty())
                .toList();
        for (MatchResult word : words) {
            int start = word.start();
            while (arguments.startsWith(GAP, start)) {
                start++;
            }
            int line = mentions.lineAt(offset + start);
            String[] pair = plain(word.group()).split("=", 2);
            if (pair.length == 2) {
                mentions.addExpanding(pair[0], pair[1], line);
            } else if (word.start() == words.get(0).start()) {
                String value = arguments.substring(word.end()).replace(GAP, "").strip();
                mentions.addExpanding(pair[0], plain(value), line);
                break;
            } else if (Names.aboutUcx(arguments)) {
                String message = "Docker refuses this ENV, because " + Text.quote(pair[0]) + " is not NAME=value.";
                String fix = "Put a comma alone between a list's names, and a comment on a line of its own.";
                return Optional.of(
                        Finding.warning(Code.MALFORMED_LINE, message, fix).at(Where.NODE.atLine(line)));
            } else {
                break;
            }
        }
        return Optional.empty();
    }

    private static String plain(String word) {
        return QUOTES.matcher(word.replace(GAP, "")).replaceAll("$1$2$3");
    }
}
