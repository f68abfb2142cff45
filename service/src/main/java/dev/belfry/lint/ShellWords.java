package dev.belfry.lint;

import dev.belfry.findings.Finding;
import dev.belfry.findings.Refusal;
import dev.belfry.findings.Where;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Splits shell text into commands and words. It runs nothing and expands nothing. */
final class ShellWords {
    private static final Pattern HERE_DOCUMENT = Pattern.compile("<<-?\\h*+[\"'\\\\]?([A-Za-z_]\\w*+)[\"']?");

    /**
     * One word, without its quotes.
     *
     * @param computed whether the shell would substitute something in it
     */
    record Token(String text, int line, boolean computed) {}

    private final String text;
    private final List<List<Token>> commands = new ArrayList<>();
    private final StringBuilder word = new StringBuilder();
    private List<Token> command = new ArrayList<>();
    private @Nullable String hereEnd;
    private int at;
    private int line = 1;
    private int wordLine;
    private boolean computed;

    private ShellWords(String text) {
        this.text = text;
    }

    /** Refuses a quote that never closes, since all that follows it would be misread. */
    static List<List<Token>> split(String text) {
        ShellWords words = new ShellWords(text);
        while (words.at < text.length()) {
            words.step();
        }
        words.endCommand();
        return words.commands;
    }

    private void step() {
        char c = take();
        switch (c) {
            case ' ', '\t' -> endWord();
            case ';', '&', '|', '(', ')' -> endCommand();
            case '\n' -> {
                endCommand();
                skipHereDocument();
            }
            case '\\' -> escape();
            case '\'', '"', '`' -> quoted(c);
            case '$' -> substitution();
            case '<' -> redirection();
            case '>' -> endWord();
            default -> {
                // Slurm reads its directives out of comments.
                if (c == '#' && wordLine == 0 && !text.startsWith("SBATCH --export", at)) {
                    skipLine();
                } else {
                    append(c);
                }
            }
        }
    }

    /** A pasted line often has blanks after its backslash, and still means to go on. */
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
        int opened = line;
        begin();
        computed |= quote == '`';
        while (at < text.length()) {
            char c = take();
            if (c == quote) {
                return;
            }
            computed |= quote == '"' && (c == '$' || c == '`');
            append(c == '\\' && quote != '\'' && at < text.length() ? take() : c);
        }
        throw new Refusal(
                Refusal.Kind.UNREADABLE,
                Finding.error("malformed_line", "The quote " + quote + " that opens here never closes.", "Close it.")
                        .at(Where.NODE.atLine(opened)));
    }

    private void substitution() {
        append('$');
        computed = true;
        int depth = 0;
        while (at < text.length() && (depth > 0 || text.charAt(at) == '(' || text.charAt(at) == '{')) {
            char c = take();
            depth += c == '(' || c == '{' ? 1 : c == ')' || c == '}' ? -1 : 0;
            append(c);
        }
    }

    private void redirection() {
        endWord();
        Matcher here = HERE_DOCUMENT.matcher(text).region(at - 1, text.length());
        if (text.startsWith("<<", at)) {
            at += 2;
        } else if (here.lookingAt()) {
            hereEnd = here.group(1);
            at = here.end();
        }
    }

    private void skipHereDocument() {
        while (hereEnd != null && at < text.length()) {
            int start = at;
            skipLine();
            if (text.substring(start, at).strip().equals(hereEnd)) {
                hereEnd = null;
            }
            if (at < text.length()) {
                take();
            }
        }
    }

    private void skipLine() {
        int end = text.indexOf('\n', at);
        at = end < 0 ? text.length() : end;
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
            command.add(new Token(word.toString(), wordLine, computed));
        }
        word.setLength(0);
        wordLine = 0;
        computed = false;
    }

    private void endCommand() {
        endWord();
        if (!command.isEmpty()) {
            commands.add(command);
            command = new ArrayList<>();
        }
    }
}
