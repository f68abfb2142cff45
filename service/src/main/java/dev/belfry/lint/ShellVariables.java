package dev.belfry.lint;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.findings.Refusal;
import dev.belfry.ucxconf.Assignment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the UCX variables that shell text sets: exports, command prefixes, and the options of launchers. */
final class ShellVariables {
    private static final Set<String> OPENS = Set.of("if", "case", "for", "while", "until");
    private static final Set<String> CLOSES = Set.of("fi", "esac", "done");
    private static final Set<String> GLUE = Set.of("then", "else", "elif", "do", "{", "!", "$", "%");
    private static final Set<String> ONLY_LOOKS = Set.of("echo", "printf", "grep", "sed", "test", "[", "[[", "logger");

    /** These take the name and the value as two words. */
    private static final Set<String> TWO_WORDS = Set.of("setenv", "-genv", "-env", "-gx");

    private static final Pattern BRACES = Pattern.compile("(\\w*+)\\{([\\w,]{1,100})}(\\w*+)");
    private static final Pattern NESTED =
            Pattern.compile("(?<=^|[\\s=])(UCX_\\w{1,10}_(?:MMIO|BF_COPY)_MODE)=([^\\s,;]*+)");
    private static final Pattern NAME = Pattern.compile("[^\\s=/$-]{1,200}");

    private final String file;
    private final List<Mention> mentions = new ArrayList<>();
    private final Set<String> exported = new HashSet<>();

    /** For each name that is unset, the number of mentions that came before. */
    private final Map<String, Integer> unsetAfter = new HashMap<>();

    private boolean exportsAll;
    private int depth;

    private ShellVariables(String file, boolean exportsAll) {
        this.file = file;
        this.exportsAll = exportsAll;
    }

    static List<Mention> find(String file, String text, FileKind kind) {
        ShellVariables variables = new ShellVariables(file, kind == FileKind.ENV);
        try {
            ShellWords.split(text).forEach(variables::read);
        } catch (Refusal unreadable) {
            throw unreadable.inFile(file);
        }
        return IntStream.range(0, variables.mentions.size())
                .mapToObj(variables::settle)
                .toList();
    }

    /** What the lines after a mention have made of it. */
    private Mention settle(int index) {
        Mention mention = mentions.get(index);
        String name = mention.assignment().name();
        if (mention.doubt() == Mention.Doubt.NOT_EXPORTED && exported.contains(name)) {
            mention = new Mention(mention.assignment(), null);
        }
        return index < unsetAfter.getOrDefault(name, 0) && mention.doubt() == null
                ? new Mention(mention.assignment(), Mention.Doubt.UNSET)
                : mention;
    }

    private void read(List<ShellWords.Token> command) {
        List<ShellWords.Token> words =
                command.stream().dropWhile(word -> GLUE.contains(word.text())).toList();
        String first = words.isEmpty() ? "" : words.get(0).text();
        depth = Math.max(0, depth + (OPENS.contains(first) ? 1 : CLOSES.contains(first) ? -1 : 0));
        if (first.equals("set")
                && words.stream().anyMatch(word -> word.text().matches("-[a-z]{0,8}a[a-z]{0,8}|allexport"))) {
            exportsAll = true;
        } else if (first.equals("unset") || first.equals("unsetenv")) {
            words.forEach(word -> unsetAfter.put(word.text(), mentions.size()));
        } else if (!ONLY_LOOKS.contains(first) && !OPENS.contains(first)) {
            boolean exports =
                    exportsAll || words.stream().anyMatch(word -> !word.text().contains("="));
            for (int at = 0; at < words.size(); at++) {
                read(words, at, exports);
            }
        }
    }

    private void read(List<ShellWords.Token> words, int at, boolean exports) {
        ShellWords.Token word = words.get(at);
        String before = at == 0 ? "" : words.get(at - 1).text();
        ShellWords.Token next = at + 1 < words.size() ? words.get(at + 1) : null;
        if (before.equals("--export") || word.text().startsWith("--export=")) {
            Stream.of(word.text().replaceFirst("^--export=", "").split(",")).forEach(pair -> pair(pair, word, true));
        } else if (isNested(word.text(), before)) {
            NESTED.matcher(word.text())
                    .results()
                    .forEach(found -> add(
                            found.group(1),
                            new ShellWords.Token(
                                    found.group(2).replaceAll("[\"']", ""),
                                    word.line(),
                                    found.group(2).contains("$")),
                            word.line(),
                            Mention.Doubt.NESTED));
        } else if (word.text().endsWith("=") && next != null && !next.text().contains("=") && at + 2 == words.size()) {
            add(word.text().substring(0, word.text().length() - 1), next, word.line(), Mention.Doubt.SPACED);
        } else if (word.text().contains("=")) {
            pair(word.text().replaceFirst("^--env=", ""), word, exports);
        } else if (next != null && TWO_WORDS.contains(before)) {
            add(word.text(), next, word.line(), null);
        } else if (next != null && next.text().startsWith("=")) {
            ShellWords.Token value = next.text().equals("=") && at + 2 < words.size()
                    ? words.get(at + 2)
                    : new ShellWords.Token(next.text().substring(1), next.line(), next.computed());
            add(word.text(), value, word.line(), Mention.Doubt.SPACED);
        } else if (at == 0
                && word.text().toUpperCase(Locale.ROOT).startsWith("UCX_")
                && Names.aboutModes(word.text())) {
            // No program has such a name, so this is an assignment that has lost its equals sign.
            add(word.text().replaceFirst(":$", ""), requireNonNullElse(next, word), word.line(), Mention.Doubt.SPACED);
        } else if (words.get(0).text().equals("export") || before.equals("-x")) {
            exported.add(word.text());
        }
    }

    /** As in {@code sh -c "NAME=db ./app"} or {@code OPTIONS="-x NAME=db"}. */
    private static boolean isNested(String word, String before) {
        Matcher nested = NESTED.matcher(word);
        return !word.startsWith("--env=") && nested.find() && (nested.start() > 0 || before.matches("-l?c"));
    }

    private void pair(String pair, ShellWords.Token word, boolean exports) {
        int equals = pair.indexOf('=');
        if (equals > 0) {
            String name = pair.substring(0, equals);
            var value = new ShellWords.Token(pair.substring(equals + 1), word.line(), word.computed());
            add(name, value, word.line(), exports || exported.contains(name) ? null : Mention.Doubt.NOT_EXPORTED);
            if (exports && !exportsAll) {
                exported.add(name);
            }
        }
    }

    private void add(String name, ShellWords.Token value, int line, Mention.@Nullable Doubt doubt) {
        if (!NAME.matcher(name).matches() || !Names.aboutUcx(name)) {
            return;
        }
        Mention.Doubt why = value.computed() && value.text().matches("(?s).*[$\\s].*")
                ? Mention.Doubt.COMPUTED
                : doubt == null && depth > 0 ? Mention.Doubt.CONDITIONAL : doubt;
        Matcher braces = BRACES.matcher(name);
        Stream<String> names = braces.matches()
                ? Stream.of(braces.group(2).split(",")).map(part -> braces.group(1) + part + braces.group(3))
                : Stream.of(name);
        names.forEach(each -> mentions.add(new Mention(Assignment.inFile(each, value.text(), file, line), why)));
    }
}
