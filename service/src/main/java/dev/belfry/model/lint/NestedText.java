package dev.belfry.model.lint;

import dev.belfry.model.lint.ShellWords.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds UCX variables in a string or a here-document. That may be in any language, so it is searched and not parsed. */
final class NestedText {
    private static final String NAME = "((?:" + Names.PASSED_ON + ")?(?:UCX|MLX5)_\\w{1,80}+)";

    /** A comma belongs to the value, unless another assignment follows it or nothing does. */
    private static final String VALUE =
            "(?:\\\\?+[\"'](?=[\\w^$%{<]))?+((?:[^\\s,)\"'`\\\\]|\\\\(?![ntr\"'])(?=\\w)|,(?=[^\\s\"'])(?!\\w{1,100}+=))*+)";

    private static final Pattern ASSIGNMENT = Pattern.compile("(?<=^|[\\s=,(\"'])" + NAME + "=(?!=)" + VALUE);
    private static final Pattern TWO_WORDS =
            Pattern.compile("(?:setenv|-genv|(?<!-)-env)\\h++" + NAME + "\\h++" + VALUE);
    private static final Pattern COMMENT = Pattern.compile("(?:^|\\s)(?!" + ShellWords.DIRECTIVE + ")#");
    private static final Pattern COMMAND = Pattern.compile("[^;&|]++");
    private static final Pattern QUOTE = Pattern.compile("[\"']");
    private static final Pattern BLANK = Pattern.compile("\\s");
    private static final Pattern PLACEHOLDER = Pattern.compile("[$%{<(]|\\.\\.\\.|\\.$|^$");

    /** A command that only assigns, and so may be setting variables of the text's own. */
    private static final Pattern ONLY_ASSIGNS =
            Pattern.compile("\\s*+(?:(?:then|do|else|local|readonly|[{(]|[^\\s)]*+\\))\\s++)*+"
                    + "(?:\\w++=(?:\"[^\"]*+\"?+|'[^']*+'?+|\\$\\([^)]*+\\)?+|\\S)*+\\s*+)++[\\\\)}]?+\\s*+");

    private static final Pattern BUILD_ARGUMENT = Pattern.compile("--build-arg[\\h=\"'\\\\]{1,8}+$");
    private static final Pattern AFTER_A_COMMA = Pattern.compile(",\\h++([\\w:,]++)");

    private NestedText() {}

    /** The lines of {@code text} count from the token's own. */
    static List<Setting> find(Token text) {
        if (!Names.anyIn(text.text())) {
            return List.of();
        }
        Lines lines = new Lines(text.text());
        return find(text.text(), offset -> text.line() - 1 + lines.at(offset));
    }

    /** {@code lineAt} gives the file's line for an offset in {@code text}. */
    static List<Setting> find(String text, IntUnaryOperator lineAt) {
        List<Setting> found = new ArrayList<>();
        int lineStart = 0;
        for (String line : text.split("\n")) {
            if (Names.anyIn(line)) {
                String code = COMMENT.split(line, 2)[0];
                for (Matcher command = COMMAND.matcher(code); command.find(); ) {
                    int start = lineStart + command.start();
                    String words = command.group();
                    if (!CommandWords.onlyLooks(BLANK.split(words.strip(), 2)[0])) {
                        find(words, offset -> lineAt.applyAsInt(start + offset), found);
                    } else if (EchoedLines.areSettings(code, command.start())) {
                        EchoedLines.text(words)
                                .lines()
                                .forEach(echoed -> find(echoed, offset -> lineAt.applyAsInt(start), found));
                    }
                }
            }
            lineStart += line.length() + 1;
        }
        return found;
    }

    /** Whether it stands for a value that some program fills in or appends, or ends a sentence. */
    static boolean isPlaceholder(String value) {
        return PLACEHOLDER.matcher(value).find();
    }

    private static void find(String command, IntUnaryOperator lineAt, List<Setting> found) {
        // A name after a quote may be inside a value, as in OPTIONS="-x UCX_TLS=rc", and so is not the command's own.
        int ownUntil = ONLY_ASSIGNS.matcher(command).matches() ? QUOTE.split(command, 2)[0].length() : 0;
        int indent = command.length() - command.stripLeading().length();
        for (Pattern form : List.of(ASSIGNMENT, TWO_WORDS)) {
            form.matcher(command).results().forEach(match -> {
                int line = lineAt.applyAsInt(match.start(1));
                String value = match.group(2);
                Token token = new Token(value, line, isPlaceholder(value));
                boolean maybeOwn = (match.start() == indent && token.computed())
                        || match.start() < ownUntil
                        || BUILD_ARGUMENT
                                .matcher(command)
                                .region(Math.max(0, match.start() - 20), match.start())
                                .find();
                Matcher more = AFTER_A_COMMA.matcher(command).region(match.end(), command.length());
                boolean split = more.lookingAt() && Names.isListItem(match.group(1), more.group(1));
                found.add(new Setting(
                        match.group(1),
                        split ? new Token(value + "," + more.group(1), line, false) : token,
                        line,
                        split ? Setting.Form.SPLIT_LIST : Setting.Form.NESTED,
                        maybeOwn));
            });
        }
    }
}
