package dev.belfry.model.lint;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.model.lint.Mention.Doubt;
import dev.belfry.model.lint.Mention.Owner;
import dev.belfry.model.lint.Setting.Form;
import dev.belfry.model.lint.ShellBlocks.Step;
import dev.belfry.model.lint.ShellWords.Command;
import dev.belfry.model.lint.ShellWords.Token;
import dev.belfry.model.ucxconf.Assignment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows the UCX variables through shell text, to tell which of them reach a job. */
final class ShellVariables {
    private static final Pattern BRACES = Pattern.compile("(\\w*+)\\{([\\w,]{1,100})}(\\w*+)");
    private static final Pattern SUBSTITUTED = Pattern.compile("[$`\\s]");
    private static final Pattern REFERENCE = Pattern.compile("\\$\\{?(\\w++)");

    private record Found(Setting setting, Step step) {}

    private final String file;
    private final FileKind kind;
    private final List<Found> found = new ArrayList<>();

    /** For each name that is exported, whether that is sure to happen. */
    private final Map<String, Boolean> exported = new HashMap<>();

    /** The shell variables that are copied into the environment, as in {@code setenv NAME $NAME}. */
    private final Set<String> copied = new HashSet<>();

    /** For each name that is unset, or may be, the number of settings that came before. */
    private final Map<String, Integer> unsetAfter = new HashMap<>();

    private final Map<String, Integer> maybeUnsetAfter = new HashMap<>();

    private boolean allExport;

    /** False if the reader lost track of the script, and so may have missed an export. */
    private boolean followed;

    private ShellVariables(String file, FileKind kind) {
        this.file = file;
        this.kind = kind;
    }

    /** What is wrong with the text as a whole goes to {@code notes}. */
    static List<Mention> find(String file, String text, FileKind kind, Notes notes) {
        ShellVariables variables = new ShellVariables(file, kind);
        ShellBlocks blocks = new ShellBlocks(text);
        List<Finding> findings = new ArrayList<>();
        List<Command> commands = ShellWords.split(text, findings::add);
        for (int at = 0; at < commands.size(); at++) {
            Step step = blocks.next(commands.get(at));
            variables.read(commands.get(at), step);
            variables.readEchoed(commands.get(at), step, commands.subList(at + 1, commands.size()));
        }
        findings.forEach(finding -> notes.add(finding, finding.where().inFile(file)));
        variables.followed = findings.stream().noneMatch(finding -> finding.is(Code.NOT_EVALUATED));
        return IntStream.range(0, variables.found.size())
                .boxed()
                .flatMap(variables::mentions)
                .toList();
    }

    private void read(Command command, Step step) {
        List<Token> words = step.words();
        if (words.isEmpty()) {
            return;
        }
        String program = words.get(0).text();
        if (program.equals("set")) {
            allExport = !turnsAllExport(words, '+') && (allExport || turnsAllExport(words, '-'));
        }
        CommandWords read = new CommandWords(words);
        read.settings().forEach(setting -> add(setting, step));
        if (read.unsets()) {
            Map<String, Integer> after = step.conditional() || step.inSubshell() ? maybeUnsetAfter : unsetAfter;
            words.forEach(word -> after.put(word.text().split("=", 2)[0], found.size()));
            return;
        }
        read.exported().forEach(name -> export(name, step));
        if (!ignoresInput(program, command)) {
            command.input().forEach(text -> NestedText.find(text).forEach(setting -> add(setting, step)));
        }
    }

    /** Puts an echo and its destination back into one line, which is the form that {@link EchoedLines} judges. */
    private void readEchoed(Command command, Step step, List<Command> later) {
        List<Token> words = step.words();
        if (words.size() < 2 || !words.get(0).text().matches("echo|printf")) {
            return;
        }
        String line;
        if (command.writesFile()) {
            line = joined(words.subList(0, words.size() - 1)) + " > "
                    + words.get(words.size() - 1).text();
        } else if (command.end() == ShellWords.End.PIPE && !later.isEmpty()) {
            line = joined(words) + " | " + joined(later.get(0).words());
        } else {
            return;
        }
        if (EchoedLines.areSettings(line, 0)) {
            String text = EchoedLines.text(line.split(" \\| ", 2)[0]).replace('\n', ';');
            NestedText.find(new Token(text, words.get(1).line(), false)).forEach(setting -> add(setting, step));
        }
    }

    private static String joined(List<Token> words) {
        return words.stream().map(Token::text).collect(Collectors.joining(" "));
    }

    private static boolean turnsAllExport(List<Token> words, char sign) {
        return CommandWords.hasOption(words, sign, 'a')
                || (CommandWords.hasOption(words, sign, 'o')
                        && words.stream().anyMatch(word -> word.text().equals("allexport")));
    }

    /** Whether the here-document is only printed or thrown away, as a usage text or a block comment is. */
    private static boolean ignoresInput(String program, Command command) {
        return program.equals(":")
                || CommandWords.onlyLooks(program)
                || (program.equals("cat") && !command.writesFile() && command.end() != ShellWords.End.PIPE);
    }

    private void add(Setting setting, Step step) {
        String name = setting.name();
        found.add(new Found(setting, step));
        Form form = setting.form();
        if (form == Form.EXPORT || (form == Form.VARIABLE && (allExport || kind == FileKind.ENV))) {
            export(name, step);
        }
        if (form == Form.EXPORT || form == Form.COMMAND || form == Form.NESTED) {
            REFERENCE.matcher(setting.value().text()).results().forEach(source -> copied.add(source.group(1)));
        }
    }

    private void export(String name, Step step) {
        exported.merge(name, !step.conditional(), Boolean::logicalOr);
    }

    /** One mention for each name that the setting expands to, as UCX_{RC,DC}_X does to two. */
    private Stream<Mention> mentions(int index) {
        Setting setting = found.get(index).setting();
        Step step = found.get(index).step();
        String name = Names.asJobSees(setting.name());
        boolean partial = setting.form() == Form.COMMAND
                || setting.form() == Form.NESTED
                || step.inSubshell()
                || step.words().get(0).text().equals("local")
                || !name.equals(setting.name());
        Doubt doubt = doubt(index);
        Matcher braces = BRACES.matcher(name);
        Stream<String> names = braces.matches()
                ? Stream.of(braces.group(2).split(",")).map(part -> braces.group(1) + part + braces.group(3))
                : Stream.of(name);
        Owner owner = switch (setting.form()) {
            case VARIABLE, SPACED ->
                exported.containsKey(setting.name()) || kind == FileKind.ENV ? Owner.JOB : Owner.SCRIPT;
            case CSH_VARIABLE -> Owner.SCRIPT;
            default -> setting.maybeOwn() ? Owner.EITHER : Owner.JOB;
        };
        return names.map(each -> new Mention(
                Assignment.inFile(each, setting.value().text(), file, setting.line()), doubt, partial, owner, name));
    }

    private @Nullable Doubt doubt(int index) {
        Setting setting = found.get(index).setting();
        String name = setting.name();
        Token value = setting.value();
        if (Mentions.isTemplate(value.text())
                || (value.computed()
                        && (setting.form() == Form.NESTED
                                || SUBSTITUTED.matcher(value.text()).find()))) {
            return Doubt.COMPUTED;
        }
        return switch (setting.form()) {
            case NESTED -> Doubt.NESTED;
            case SPACED -> Doubt.SPACED;
            case SPLIT_LIST -> Doubt.SPLIT_LIST;
            case CSH_EQUALS -> Doubt.CSH_EQUALS;
            case COMMAND -> found.get(index).step().conditional() ? Doubt.CONDITIONAL : null;
            case EXPORT -> doubtOnceExported(index);
            case VARIABLE ->
                exported.containsKey(name) || copied.contains(name) || !followed
                        ? doubtOnceExported(index)
                        : Doubt.NOT_EXPORTED;
            case CSH_VARIABLE -> copied.contains(name) ? doubtOnceExported(index) : Doubt.NOT_EXPORTED;
        };
    }

    private @Nullable Doubt doubtOnceExported(int index) {
        String name = found.get(index).setting().name();
        if (index < unsetAfter.getOrDefault(name, 0)) {
            return Doubt.UNSET;
        }
        boolean sure = !found.get(index).step().conditional()
                && exported.getOrDefault(name, true)
                && index >= maybeUnsetAfter.getOrDefault(name, 0);
        return sure ? null : Doubt.CONDITIONAL;
    }
}
