package dev.belfry.shell.parsing;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.LowerCaseEnum;
import dev.belfry.common.text.Text;
import dev.belfry.shell.exit.Failure;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.shell.core.command.CommandOption;
import org.springframework.shell.core.command.ParsedInput;

/**
 * An option if its name starts with two dashes, else a positional argument such as {@code FILE}.
 *
 * @param valueName what help calls an option's value
 * @param choices the values that help and completion offer
 * @param reader converts a typed value, and throws {@link Failure#usage} if it cannot
 * @param completer offers values that depend on the node, given the word so far and the environment
 */
public record Param<T>(
        String name,
        String valueName,
        String help,
        List<String> choices,
        Set<Trait> traits,
        Function<String, T> reader,
        BiFunction<String, Map<String, String>, List<String>> completer) {

    public enum Trait {
        FLAG,
        PATH,
        REQUIRED,
        REPEATABLE,
        TRAILING
    }

    public static final Param<Boolean> JSON = flag("--json", "print only JSON");
    public static final Param<Boolean> HELP = flag("--help", "show this help");

    public static <T> Param<T> of(String name, String valueName, String help, Function<String, T> reader) {
        return new Param<>(name, valueName, help, List.of(), Set.of(), reader, (word, env) -> List.of());
    }

    public static Param<Boolean> flag(String name, String help) {
        return of(name, "", help, typed -> true).with(Trait.FLAG);
    }

    public static Param<String> text(String name, String valueName, String help) {
        return of(name, valueName, help, typed -> typed);
    }

    /** Read it with {@code Call.read}, which takes {@code -} for standard input. */
    public static Param<Path> path(String name, String help) {
        return of(name, "FILE", help, typed -> toPath(name, typed)).with(Trait.PATH);
    }

    public static Param<Long> number(String name, long min, long max, String help) {
        return of(name, "N", help, typed -> toNumber(name, typed, min, max));
    }

    /** Numbers with commas between them. */
    public static Param<List<Long>> numbers(String name, long min, long max, String help) {
        return of(
                name,
                "N,...",
                help,
                typed -> Stream.of(typed.split(",", -1))
                        .map(each -> toNumber(name, each.strip(), min, max))
                        .toList());
    }

    public static <E extends LowerCaseEnum> Param<E> word(String name, Class<E> type, String help) {
        return word(name, List.of(type.getEnumConstants()), help);
    }

    /** One of {@code accepted}, in any letter case. */
    public static <E extends LowerCaseEnum> Param<E> word(String name, List<E> accepted, String help) {
        List<String> words = accepted.stream().map(LowerCaseEnum::word).toList();
        String valueName = name.substring(name.lastIndexOf('-') + 1).toUpperCase(Locale.ROOT);
        return new Param<>(
                name,
                valueName,
                help,
                words,
                Set.of(),
                typed -> {
                    int index = words.indexOf(typed.toLowerCase(Locale.ROOT));
                    if (index < 0) {
                        throw Failure.usage(Finding.badValue(name, typed, words));
                    }
                    return accepted.get(index);
                },
                (word, env) -> List.of());
    }

    /** Everything after {@code --}, untouched. Read it with {@code Call.all}. */
    public static Param<String> trailing(String name, String help) {
        return text(name, name, help).with(Trait.TRAILING).repeatable().required();
    }

    /** With another name for its value in help. */
    public Param<T> valued(String otherName) {
        return new Param<>(name, otherName, help, choices, traits, reader, completer);
    }

    public Param<T> completedBy(BiFunction<String, Map<String, String>, List<String>> other) {
        return new Param<>(name, valueName, help, choices, traits, reader, other);
    }

    public Param<T> required() {
        return with(Trait.REQUIRED);
    }

    /** May be given more than once. Read it with {@code Call.all}. */
    public Param<T> repeatable() {
        return with(Trait.REPEATABLE);
    }

    public boolean is(Trait trait) {
        return traits.contains(trait);
    }

    boolean isOption() {
        return name.startsWith("--");
    }

    /** Its name in a request: {@code mmioMode} for {@code --mmio-mode}. */
    public String field() {
        return Pattern.compile("-(.)")
                .matcher(longName().toLowerCase(Locale.ROOT))
                .replaceAll(dash -> dash.group(1).toUpperCase(Locale.ROOT));
    }

    /** As help shows it, such as {@code --limit N}. */
    public String synopsis() {
        if (isOption()) {
            return is(Trait.FLAG) ? name : name + " " + valueName;
        }
        return (is(Trait.TRAILING) ? "-- " : "") + name + (is(Trait.REPEATABLE) ? "..." : "");
    }

    public String explanation() {
        return help + (isOption() && is(Trait.REPEATABLE) ? "; repeatable" : "");
    }

    /** As Spring Shell declares and passes it. A positional argument travels under its own name. */
    public CommandOption.Builder option() {
        return CommandOption.with().longName(longName()).description(help).required(is(Trait.REQUIRED));
    }

    /** The values that were given for it. */
    public List<T> in(ParsedInput input) {
        return input.options().stream()
                .filter(given -> longName().equals(given.longName()))
                .map(CommandOption::value)
                .map(reader)
                .toList();
    }

    private String longName() {
        return name.substring(isOption() ? 2 : 0);
    }

    private Param<T> with(Trait trait) {
        Set<Trait> more = EnumSet.of(trait);
        more.addAll(traits);
        return new Param<>(name, valueName, help, choices, more, reader, completer);
    }

    private static long toNumber(String name, String typed, long min, long max) {
        if (!typed.matches("-?\\d{1,18}") || Long.parseLong(typed) < min || Long.parseLong(typed) > max) {
            String range = max == Long.MAX_VALUE ? min + " up" : min + " to " + max;
            throw Failure.usage(
                    name + " cannot be " + Text.quote(typed) + ".", "Use a whole number from " + range + ".");
        }
        return Long.parseLong(typed);
    }

    private static Path toPath(String name, String typed) {
        if (typed.isEmpty()) {
            throw Failure.usage(name + " is empty.", "Name a file.");
        }
        try {
            return Path.of(typed);
        } catch (java.nio.file.InvalidPathException e) {
            throw Failure.usage(name + " cannot be " + Text.quote(typed) + ".", "Use a UTF-8 locale for this name.");
        }
    }
}
