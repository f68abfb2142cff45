package dev.belfry.model.lint;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Where;
import dev.belfry.common.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Splits shell text into commands and words. It runs nothing and expands nothing. Where it loses track of the quoting,
 * it says so once and reads each later line on its own.
 */
final class ShellWords {
    /** Slurm, PBS, Grid Engine and LSF read their options out of comments that start so. */
    static final Pattern DIRECTIVE = Pattern.compile("#(?:SBATCH|PBS|\\$|BSUB)(?!\\S)");

    static final String NEVER_CLOSES = "never closes";

    private static final Pattern SUBSTITUTION = Pattern.compile("(?<!\\\\)[$`]");
    private static final Pattern SETS_VARIABLES = Pattern.compile("\\s(?:--export|-v\\s|-env\\s)");
    private static final Pattern DIRECTIVE_WORD = Pattern.compile("(?:\"[^\"]*+\"|'[^']*+'|\\S)++");

    /** Quotes around a value stay, since they keep its commas from splitting a list of variables. */
    private static final Pattern DIRECTIVE_QUOTE = Pattern.compile("(UCX_\\w{1,80}+=(?:'[^']*+'|\"[^\"]*+\"))|[\"']");

    private static final Pattern DEVICE = Pattern.compile(">?\\h*+/dev/(?:null|std|tty)");
    private static final Pattern QUOTED_IN_LINE = Pattern.compile("'[^'\\n]*+'|\"(?:[^\"\\\\\\n]|\\\\.)*+\"|\\\\.");

    /**
     * One word, without its quotes.
     *
     * @param computed whether the shell would substitute something in it
     */
    record Token(String text, int line, boolean computed) {}

    /** What ends a command. */
    enum End {
        /** A newline, {@code ;} or {@code &}. */
        PLAIN,
        /** {@code &&} or {@code ||}. */
        CONDITION,
        PIPE,
        OPEN,
        CLOSE
    }

    /**
     * The words up to an operator, which may be none.
     *
     * @param input its here-documents and here-strings
     * @param writesFile whether its output goes to a file
     */
    record Command(List<Token> words, List<Token> input, boolean writesFile, End end) {}

    /** A here-document whose text starts on the next line, and belongs in {@code input}. */
    private record Awaited(Token delimiter, boolean afterTabs, List<Token> input) {}

    private final String text;
    private final Consumer<Finding> findings;
    private final List<Command> commands = new ArrayList<>();
    private final List<Awaited> awaited = new ArrayList<>();
    private final StringBuilder word = new StringBuilder();
    private List<Token> words = new ArrayList<>();
    private List<Token> input = new ArrayList<>();

    /** The input redirection whose operand is the next word, or empty. */
    private String redirection = "";

    private boolean writesFile;
    private int at;
    private int line = 1;
    private int wordLine;
    private boolean computed;
    private boolean lineByLine;

    /** Whether this line has quoting that is not followed here: {@code $'...'}, or quotes inside {@code "$(...)"}. */
    private boolean nestedQuotes;

    /** Inside arithmetic of either kind, {@code <<} is a shift and starts no here-document. */
    private boolean inArithmetic;

    private boolean inSubscript;

    private ShellWords(String text, Consumer<Finding> findings) {
        this.text = text;
        this.findings = findings;
    }

    static List<Command> split(String text, Consumer<Finding> findings) {
        ShellWords words = new ShellWords(text, findings);
        while (words.at < text.length()) {
            words.step();
        }
        words.endLine();
        return words.commands;
    }

    private void step() {
        char c = take();
        switch (c) {
            case ' ', '\t' -> endWord();
            case ';' -> endCommand(End.PLAIN);
            case '&' -> endCommand(skip("&") ? End.CONDITION : End.PLAIN);
            case '|' -> endCommand(skip("|") ? End.CONDITION : End.PIPE);
            case '(' -> {
                inArithmetic |= text.startsWith("(", at);
                endCommand(End.OPEN);
            }
            case ')' -> {
                inArithmetic &= !text.startsWith(")", at);
                endCommand(End.CLOSE);
            }
            case '\n' -> endLine();
            case '\\' -> escape();
            case '\'', '"', '`' -> quoted(c);
            case '$' -> substitution();
            case '<' -> redirectInput();
            case '>' -> redirectOutput();
            default -> {
                if (c == '#' && wordLine == 0) {
                    comment();
                } else {
                    inSubscript = c == '[' ? wordLine != 0 : inSubscript && c != ']';
                    append(c);
                }
            }
        }
    }

    /** Skips a comment, unless it is a scheduler's directive. That has quotes, but no operators or substitutions. */
    private void comment() {
        String comment = "#" + restOfLine();
        if (words.isEmpty()
                && DIRECTIVE.matcher(comment).lookingAt()
                && SETS_VARIABLES.matcher(comment).find()) {
            DIRECTIVE_WORD
                    .matcher(comment)
                    .results()
                    .takeWhile(found -> found.start() == 0 || !found.group().startsWith("#"))
                    .forEach(found -> words.add(
                            new Token(DIRECTIVE_QUOTE.matcher(found.group()).replaceAll("$1"), line, false)));
        }
    }

    /** Takes a backslash with only blanks after it as a continuation, since pasted lines often have them. */
    private void escape() {
        int end = at;
        while (end < text.length() && (text.charAt(end) == ' ' || text.charAt(end) == '\t')) {
            end++;
        }
        if (end == text.length() || text.charAt(end) == '\n') {
            at = end;
            if (at < text.length()) {
                take();
            }
        } else {
            append(take());
        }
    }

    private void quoted(char quote) {
        begin();
        boolean oneLine = lineByLine || nestedQuotes;
        int end = at;
        while (end < text.length() && text.charAt(end) != quote && !(oneLine && text.charAt(end) == '\n')) {
            end += text.charAt(end) == '\\' && quote != '\'' ? 2 : 1;
        }
        if (!text.startsWith(String.valueOf(quote), end)) {
            loseTrack("The quote " + quote);
            return;
        }
        String inside = takeUpTo(end);
        take();
        boolean substitutes =
                quote == '`' || (quote == '"' && SUBSTITUTION.matcher(inside).find());
        computed |= substitutes;
        nestedQuotes |= substitutes && count(inside, "({") + count(inside, "`") % 2 > count(inside, ")}");
        word.append(quote == '\'' ? inside : inside.replaceAll("(?s)\\\\(.)", "$1"));
    }

    private static long count(String text, String characters) {
        return text.chars().filter(c -> characters.indexOf(c) >= 0).count();
    }

    private void substitution() {
        append('$');
        computed = true;
        nestedQuotes |= text.startsWith("'", at);
        int kind = at < text.length() ? "({[".indexOf(text.charAt(at)) : -1;
        Matcher quoted = QUOTED_IN_LINE.matcher(text);
        int end = at;
        for (int depth = 0; kind >= 0 && (end == at || depth > 0); ) {
            if (end == text.length() || (lineByLine && text.charAt(end) == '\n')) {
                loseTrack("The $" + text.charAt(at));
                word.append(restOfLine());
                return;
            }
            char c = text.charAt(end);
            depth += c == text.charAt(at) ? 1 : c == ")}]".charAt(kind) ? -1 : 0;
            end = quoted.region(end, text.length()).lookingAt() ? quoted.end() : end + 1;
        }
        word.append(takeUpTo(end));
    }

    /** Notes that the quoting could not be followed. That is only an info, because the script may well be valid. */
    private void loseTrack(String opener) {
        if (!lineByLine) {
            String cause = nestedQuotes ? "This line has nested quotes" : opener + " that opens here " + NEVER_CLOSES;
            findings.accept(Finding.info(
                            Code.NOT_EVALUATED,
                            cause + ", so only plain assignments are checked from here on.",
                            "bash -n shows whether the script is valid.")
                    .at(Where.NODE.atLine(line)));
        }
        lineByLine = true;
        computed = true;
    }

    private void redirectInput() {
        if (inSubscript || inArithmetic) {
            append('<');
            return;
        }
        endWord();
        redirection = skip("<<") ? "<<<" : skip("<-") ? "<<-" : skip("<") ? "<<" : "";
    }

    private void redirectOutput() {
        endWord();
        writesFile |=
                !skip("&") && !DEVICE.matcher(text).region(at, text.length()).lookingAt();
    }

    private void endLine() {
        endCommand(End.PLAIN);
        nestedQuotes = false;
        inArithmetic = false;
        awaited.forEach(this::hereDocument);
        awaited.clear();
    }

    private void hereDocument(Awaited document) {
        int start = at;
        int first = line;
        while (at < text.length()) {
            int end = at;
            String next = restOfLine();
            if (at < text.length()) {
                take();
            }
            if ((document.afterTabs() ? next.replaceFirst("^\t++", "") : next)
                    .equals(document.delimiter().text())) {
                document.input().add(new Token(text.substring(start, end), first, false));
                return;
            }
        }
        document.input().add(new Token(text.substring(start), first, false));
        findings.accept(Finding.warning(
                        Code.MALFORMED_LINE,
                        "The here-document that opens here never ends, so it takes in the rest of the file.",
                        "End it with " + Text.quote(document.delimiter().text())
                                + " on a line of its own, with no blank before or after.")
                .at(Where.NODE.atLine(document.delimiter().line())));
    }

    /** Stops before the newline. */
    private String restOfLine() {
        int end = text.indexOf('\n', at);
        return takeUpTo(end < 0 ? text.length() : end);
    }

    private String takeUpTo(int end) {
        String taken = text.substring(at, end);
        line += (int) count(taken, "\n");
        at = end;
        return taken;
    }

    private boolean skip(String operator) {
        boolean found = text.startsWith(operator, at);
        at += found ? operator.length() : 0;
        return found;
    }

    private char take() {
        char c = text.charAt(at++);
        line += c == '\n' ? 1 : 0;
        return c;
    }

    private void begin() {
        wordLine = wordLine == 0 ? line : wordLine;
    }

    private void append(char c) {
        begin();
        word.append(c);
    }

    private void endWord() {
        if (wordLine != 0) {
            Token token = new Token(word.toString(), wordLine, computed);
            switch (redirection) {
                case "" -> words.add(token);
                case "<<<" -> input.add(token);
                default -> awaited.add(new Awaited(token, redirection.equals("<<-"), input));
            }
            redirection = "";
        }
        word.setLength(0);
        wordLine = 0;
        computed = false;
        inSubscript = false;
    }

    private void endCommand(End end) {
        endWord();
        commands.add(new Command(words, input, writesFile, end));
        words = new ArrayList<>();
        input = new ArrayList<>();
        writesFile = false;
        redirection = "";
    }
}
