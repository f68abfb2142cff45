package dev.belfry.model.lint;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.model.lint.Setting.Form;
import dev.belfry.model.lint.ShellWords.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the words of one simple command set: as a declaration, as a prefix, or as the options of a launcher. */
final class CommandWords {
    private static final Set<String> ONLY_LOOKS = Set.of("echo", "printf", "grep", "sed", "test", "[", "[[", "logger");
    private static final Set<String> EXPORTS = Set.of("export", "setenv");
    private static final Set<String> DECLARES = Set.of("declare", "typeset", "local", "readonly");

    /** The commands and options that take a name and a value as two words. */
    private static final Set<String> TWO_WORDS = Set.of("setenv", "--setenv", "-genv", "--genv", "-env", "-gx");

    /** The word after one of these is a single assignment, even if it has blanks. */
    private static final Set<String> ONE_ASSIGNMENT = Set.of("env", "-x", "-e", "-E", "-genv", "-env");

    private static final Set<String> CONTAINERS = Set.of("docker", "podman", "enroot");

    /** For each scheduler but Slurm, the option that takes a list of variables. */
    private static final Map<String, String> LIST_OPTIONS =
            Map.of("#PBS", "-v", "#$", "-v", "qsub", "-v", "#BSUB", "-env", "bsub", "-env");

    /** Apptainer's program, or a variable that is named after it. */
    private static final Pattern APPTAINER =
            Pattern.compile("(?i)(?:^|/)(?:apptainer|singularity)$|^\\$\\{?(?:apptainer|singularity)");

    /** MPICH's and Intel MPI's launchers also take --env NAME VALUE, where Docker would pass NAME on. */
    private static final Pattern MPIEXEC = Pattern.compile("(?:^|/)mpi(?:exec|run)(?:\\.hydra)?$");

    /** One item of a comma-separated list, in which quotes protect a comma. */
    private static final Pattern LIST_ITEM = Pattern.compile("(?:\"[^\"]*+\"|'[^']*+'|[^,])++");

    private static final Pattern LIST_WORD = Pattern.compile("[\\w:,*]++");

    /** As in <code>: ${NAME:=value}</code>. */
    private static final Pattern ASSIGNS_DEFAULT = Pattern.compile("(?s)\\$\\{\\w++:?+=.*}");

    private final List<Token> words;
    private final String program;
    private final Form form;
    private final List<Setting> settings = new ArrayList<>();
    private final List<String> exported = new ArrayList<>();
    private boolean apptainer;

    /** Whether the current word is an MPI launcher's, and not that of a container runtime which the launcher starts. */
    private boolean mpiexec;

    /** {@code words} is not empty. */
    CommandWords(List<Token> words) {
        this.words = words;
        this.program = words.get(0).text();
        this.form = form(program, words);
        if (!onlyLooks(program)) {
            for (int at = 0; at < words.size(); at++) {
                read(at);
            }
        }
    }

    static boolean onlyLooks(String program) {
        return ONLY_LOOKS.contains(program);
    }

    /** Whether a word is {@code sign} and some letters, with {@code letter} among them. */
    static boolean hasOption(List<Token> words, char sign, char letter) {
        return words.stream()
                .map(Token::text)
                .anyMatch(word -> word.indexOf(sign) == 0 && word.indexOf(letter) > 0 && word.matches(".[a-zA-Z]++"));
    }

    List<Setting> settings() {
        return settings;
    }

    /** The names that it passes on with the value that they have, as in {@code export NAME}. */
    List<String> exported() {
        return exported;
    }

    /** Whether the command removes the variables that it names from the environment. */
    boolean unsets() {
        return program.equals("unset")
                || program.equals("unsetenv")
                || (program.equals("export") && hasOption(words, '-', 'n'))
                || (DECLARES.contains(program) && hasOption(words, '+', 'x'));
    }

    private static Form form(String program, List<Token> words) {
        if (EXPORTS.contains(program) || ShellWords.DIRECTIVE.matcher(program).matches()) {
            return Form.EXPORT;
        } else if (DECLARES.contains(program)) {
            return hasOption(words, '-', 'x') ? Form.EXPORT : Form.VARIABLE;
        } else if (program.equals("set")) {
            // fish exports with set -gx.
            return hasOption(words, '-', 'x') ? Form.EXPORT : Form.CSH_VARIABLE;
        }
        return words.stream().allMatch(word -> word.text().contains("=")) ? Form.VARIABLE : Form.COMMAND;
    }

    private void read(int at) {
        Token word = words.get(at);
        String text = word.text();
        String before = at == 0 ? "" : words.get(at - 1).text();
        apptainer = apptainer || APPTAINER.matcher(text).find();
        mpiexec = !apptainer
                && !CONTAINERS.contains(text)
                && (mpiexec || MPIEXEC.matcher(text).find());
        if (before.equals(McaVariables.LIST)) {
            Stream.of(text.split(";")).forEach(pair -> pair(pair, word));
        } else if (before.equals("--env") && mpiexec && !text.contains("=") && at + 1 < words.size()) {
            add(text, words.get(at + 1), word, form);
        } else if (before.equals(LIST_OPTIONS.getOrDefault(program, "--export")) || text.startsWith("--export=")) {
            list(text.replaceFirst("^--export=", ""), word);
        } else if (before.equals("--env") || text.startsWith("--env=")) {
            env(text.replaceFirst("^--env=", ""), word);
        } else if (program.equals(":") && ASSIGNS_DEFAULT.matcher(text).matches()) {
            add(text.replaceFirst("(?s)\\$\\{(\\w+).*", "$1"), word, word, Form.VARIABLE);
        } else if (isSplitList(at)) {
            splitList(at);
        } else if (before.equals("--build-arg") && text.contains("=")) {
            String[] pair = text.split("=", 2);
            if (Names.isVariable(pair[0])) {
                settings.add(new Setting(
                        pair[0], new Token(pair[1], word.line(), word.computed()), word.line(), Form.NESTED, true));
            }
        } else if (at == 1 && program.equals("setenv") && text.contains("=")) {
            String[] pair = text.split("=", 2);
            add(pair[0], new Token(pair[1], word.line(), word.computed()), word, Form.CSH_EQUALS);
        } else if (isNested(word, at == 0 ? "env" : before)) {
            settings.addAll(NestedText.find(word));
        } else if (text.endsWith("=")
                && !before.startsWith("-")
                && at + 2 == words.size()
                && !words.get(at + 1).text().contains("=")) {
            add(text.substring(0, text.length() - 1), words.get(at + 1), word, spaced());
        } else if (text.contains("=")) {
            pair(text, word);
        } else {
            name(at, before);
        }
    }

    /** As in {@code UCX_TLS=rc, sm}, {@code UCX_TLS=rc sm}, or any key's list in {@code export NAME=a, b}. */
    private boolean isSplitList(int at) {
        String[] pair = words.get(at).text().split("=", 2);
        if (pair.length < 2 || pair[1].isEmpty() || at + 1 == words.size() || !Names.isVariable(pair[0])) {
            return false;
        }
        String next = words.get(at + 1).text();
        boolean endsTheLine = at + 2 == words.size() || next.endsWith(",");
        return LIST_WORD.matcher(next).matches()
                && (Names.isListItem(pair[0], next)
                        || ((pair[1].endsWith(",") || next.startsWith(","))
                                && endsTheLine
                                && (at == 0 || form == Form.EXPORT)));
    }

    private void splitList(int at) {
        Token word = words.get(at);
        String[] pair = word.text().split("=", 2);
        StringBuilder list = new StringBuilder(pair[1]);
        for (int next = at + 1; next < words.size(); next++) {
            String item = words.get(next).text();
            boolean comma = list.charAt(list.length() - 1) == ',' || item.startsWith(",");
            if (!LIST_WORD.matcher(item).matches() || !(comma || Names.isListItem(pair[0], item))) {
                break;
            }
            list.append(comma ? "" : ",").append(item);
        }
        add(pair[0], new Token(list.toString(), word.line(), word.computed()), word, Form.SPLIT_LIST);
    }

    /** Handles a word that has no equals sign. */
    private void name(int at, String before) {
        Token word = words.get(at);
        String text = word.text();
        Token next = at + 1 < words.size() ? words.get(at + 1) : null;
        if (before.equals("setenv")
                && at + 2 < words.size()
                && words.get(at + 1).text().equals("=")) {
            add(text, words.get(at + 2), word, Form.CSH_EQUALS);
        } else if (next != null && TWO_WORDS.contains(before) && !DECLARES.contains(program)) {
            add(text, next, word, form);
        } else if (next != null && next.text().startsWith("=")) {
            Token value = next.text().equals("=") && at + 2 < words.size()
                    ? words.get(at + 2)
                    : new Token(next.text().substring(1), next.line(), next.computed());
            add(text, value, word, spaced());
        } else if (at == 0
                && text.toUpperCase(Locale.ROOT).startsWith("UCX_")
                && (Names.aboutModes(text) || text.endsWith(":"))) {
            // No program has such a name, so this is an assignment that has lost its equals sign.
            add(text.replaceFirst(":$", ""), requireNonNullElse(next, word), word, Form.SPACED);
        } else if (form == Form.EXPORT || before.equals("-x")) {
            exported.add(text);
        }
    }

    /** Blanks around the equals sign are a mistake, except after csh's set. */
    private Form spaced() {
        return form == Form.CSH_VARIABLE ? form : Form.SPACED;
    }

    /** As in {@code sh -c "NAME=db ./app"} or {@code OPTIONS="-x NAME=db"}, but not {@code UCX_TLS=rc,NAME=db}. */
    private boolean isNested(Token word, String before) {
        List<Setting> nested = NestedText.find(word);
        if (nested.isEmpty() || before.matches("-l?c")) {
            return !nested.isEmpty();
        }
        String text = word.text();
        if (text.startsWith(nested.get(0).name() + "=")) {
            // As in ssh host "NAME=db ./app".
            return text.contains(" ")
                    && form == Form.COMMAND
                    && !ONE_ASSIGNMENT.contains(before)
                    && !before.contains("=");
        }
        return !Names.asJobSees(text).matches("(?s)(?:UCX|MLX5)_.*") || text.contains(" ");
    }

    /** Apptainer splits at commas where there are several equals signs. Docker and Podman never do. */
    private void env(String text, Token word) {
        if (apptainer && text.indexOf('=') != text.lastIndexOf('=')) {
            list(text, word);
        } else {
            pair(text, word);
        }
    }

    private void list(String text, Token word) {
        LIST_ITEM
                .matcher(text)
                .results()
                .forEach(item ->
                        pair(item.group().replace("\"", "").replace("'", "").stripLeading(), word));
    }

    private void pair(String pair, Token word) {
        int equals = pair.indexOf('=');
        if (equals > 0) {
            Token value = new Token(pair.substring(equals + 1), word.line(), word.computed());
            add(pair.substring(0, equals), value, word, form);
        }
    }

    private void add(String name, Token value, Token word, Form how) {
        if (Names.isVariable(name)) {
            settings.add(new Setting(name, value, word.line(), how, false));
        }
    }
}
