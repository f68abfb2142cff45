package dev.belfry.shell.parsing;

import static java.util.Objects.requireNonNull;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Text;
import dev.belfry.shell.command.Session;
import dev.belfry.shell.exit.Failure;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.core.convert.ConversionFailedException;
import org.springframework.core.convert.ConversionService;
import org.springframework.shell.core.command.Command;
import org.springframework.shell.core.command.CommandArgument;
import org.springframework.shell.core.command.CommandOption;
import org.springframework.shell.core.command.CommandParser;
import org.springframework.shell.core.command.CommandRegistry;
import org.springframework.shell.core.command.DefaultCommandParser;
import org.springframework.shell.core.command.ParsedInput;
import org.springframework.shell.core.command.availability.Availability;

/**
 * Spring Shell's parser, made to refuse mistakes. By itself it ignores an unknown option, a repeated one and an
 * argument too many, so that {@code config set TLS=rc --dryrun plan} would publish. SpringShellLimitsTest shows each
 * limit that this class works round.
 */
public final class StrictParser implements CommandParser {
    /** Matches an option. Any other word is a value, including {@code -} and {@code -1}. */
    private static final Pattern OPTION = Pattern.compile("(?s)--?[a-zA-Z][\\w-]*(=.*)?");

    private final CommandRegistry registry;
    private final CommandParser parser;
    private final ConversionService conversions;
    private final Session session;

    public StrictParser(CommandRegistry registry, ConversionService conversions, Session session) {
        this.registry = registry;
        this.conversions = conversions;
        this.session = session;
        parser = new DefaultCommandParser(registry);
    }

    /** Parses a line of the interactive shell, and prints its mistake before it throws. */
    @Override
    public ParsedInput parse(String line) {
        List<String> words = TypedLines.split(line, session.env());
        try {
            return parse(words);
        } catch (Failure usage) {
            usage.report(session.output(wantsJson(words)));
            throw usage;
        }
    }

    /** Throws a usage {@link Failure} for the first mistake. */
    public ParsedInput parse(List<String> typed) {
        // Spring Shell honours -- only straight after the command's name, so the words after it are set aside.
        List<String> words = beforeDashes(typed);
        List<String> literal = typed.subList(Math.min(words.size() + 1, typed.size()), typed.size());
        // The command's name must come first, so a leading --json is moved to the end.
        if (words.size() > 1 && words.get(0).equals(Input.JSON.name())) {
            Collections.rotate(words, -1);
        }
        // Spring Shell answers --help with the examples alone, so the line is turned into "help COMMAND".
        if (Stream.of("--help", "-h").anyMatch(flag -> words.lastIndexOf(flag) > 0)) {
            Stream<String> name = words.stream().takeWhile(word -> !isOption(word));
            Stream<String> json = words.stream().filter(Input.JSON.name()::equals);
            return parse(Stream.of(Stream.of("help"), name, json)
                    .flatMap(part -> part)
                    .toList());
        }
        DeclaredCommand command = CommandNames.find(registry, words.isEmpty() ? typed : words);
        Availability availability = command.getAvailabilityProvider().get();
        if (!availability.isAvailable()) {
            throw Failure.usage(
                    command.getName() + " " + availability.reason() + ".",
                    "Run belfry " + command.getName() + " from your system's shell.");
        }
        return read(command, words.subList(command.getName().split(" ").length, words.size()), literal);
    }

    /** Whether a line asks for JSON, even if the rest of it cannot be read. */
    public static boolean wantsJson(List<String> words) {
        return beforeDashes(words).contains(Input.JSON.name());
    }

    /**
     * Has Spring Shell's parser pair the options with their values. That parser takes one string, cannot read a value
     * that holds a lone quote, and takes time that grows with the square of the number of words. So it is given an
     * index into {@code values} in place of each value, or of each series of arguments, and the real words are put back
     * afterwards.
     */
    private ParsedInput read(DeclaredCommand command, List<String> words, List<String> literal) {
        List<List<String>> values = new ArrayList<>();
        StringBuilder line = new StringBuilder(command.getName());
        for (int at = 0; at < words.size(); at++) {
            String word = words.get(at);
            if (isOption(word)) {
                String[] parts = word.split("=", 2);
                line.append(' ').append(option(command, parts[0]).name());
                if (parts.length == 2) {
                    line.append('=').append(values.size());
                    values.add(List.of(parts[1]));
                }
            } else if (at >= 2 && !isOption(words.get(at - 1)) && !isOption(words.get(at - 2))) {
                // The previous word is no option's value, so it is an argument, and this one shares its index.
                values.get(values.size() - 1).add(word);
            } else {
                line.append(' ').append(values.size());
                values.add(new ArrayList<>(List.of(word)));
            }
        }
        ParsedInput parsed;
        try {
            parsed = parser.parse(line.toString());
        } catch (IllegalArgumentException noValue) {
            throw Failure.usage(noValue.getMessage() + ".", seeHelp(command));
        }
        ParsedInput.Builder input = ParsedInput.builder().commandName(command.getName());
        options(command, parsed.options(), values).forEach(input::addOption);
        List<String> plain = parsed.arguments().stream()
                .flatMap(argument -> values.get(Integer.parseInt(requireNonNull(argument.value()))).stream())
                .toList();
        arguments(command, plain, literal).forEach(input::addArgument);
        return input.build();
    }

    /** Spring Shell passes one value for an option, so a repeatable option's values are joined by commas. */
    private List<CommandOption> options(DeclaredCommand command, List<CommandOption> given, List<List<String>> values) {
        Map<Input, String> options = new LinkedHashMap<>();
        for (CommandOption each : given) {
            Input option = option(command, "--" + each.longName());
            // Spring Shell gives a flag the value "true". Any other value is an index into values.
            String value = "true".equals(each.value())
                    ? "true"
                    : values.get(Integer.parseInt(requireNonNull(each.value()))).get(0);
            if (options.containsKey(option) && !option.repeatable()) {
                throw Failure.usage(option.name() + " is given twice.", "Keep one.");
            }
            for (String one : option.repeatable() ? value.split(",", -1) : new String[] {value}) {
                check(option, one);
            }
            options.merge(option, value, (first, next) -> first + "," + next);
        }
        return options.entrySet().stream()
                .map(option -> CommandOption.with()
                        .longName(option.getKey().name().substring("--".length()))
                        .value(option.getValue())
                        .type(option.getKey().type())
                        .build())
                .toList();
    }

    private List<CommandArgument> arguments(DeclaredCommand command, List<String> plain, List<String> literal) {
        List<Input> declared = command.arguments();
        List<CommandArgument> arguments = new ArrayList<>();
        for (String word : Stream.concat(plain.stream(), literal.stream()).toList()) {
            int index = arguments.size();
            Input argument = declared.isEmpty() ? null : declared.get(Math.min(index, declared.size() - 1));
            if (argument == null
                    || (index >= declared.size() && !argument.repeatable())
                    || (argument.followsDashes() && index < plain.size())) {
                throw Failure.usage(command.getName() + " does not expect " + Text.quote(word) + ".", seeHelp(command));
            }
            check(argument, word);
            arguments.add(CommandArgument.with().index(index).value(word).build());
        }
        return arguments;
    }

    /** Converts a value ahead of Spring Shell, whose own message would not say which option it was for. */
    private void check(Input input, String value) {
        if (!input.choices().isEmpty() && !input.choices().contains(value.toLowerCase(Locale.ROOT))) {
            throw Failure.usage(Finding.badValue(input.name(), value, input.choices()));
        }
        try {
            if (conversions.convert(value, input.type()) != null) {
                return;
            }
        } catch (ConversionFailedException e) {
            if (e.getCause() instanceof Refusal explained) {
                throw Failure.usage(explained.findings().get(0));
            }
        }
        throw Failure.usage(
                input.name() + " cannot be " + Text.quote(value) + ".",
                input.type() == Path.class
                        ? "Name a file."
                        : input.type() == boolean.class ? "Give it alone, or leave it out." : "Use a whole number.");
    }

    private static Input option(DeclaredCommand command, String name) {
        List<Input> options = command.options();
        return options.stream()
                .filter(option -> option.name().equals(name))
                .findFirst()
                .orElseThrow(() -> Failure.usage(
                        command.getName() + " has no option " + Text.quote(name) + ".",
                        Text.suggest(name, options.stream().map(Input::name).toList())));
    }

    private static boolean isOption(String word) {
        return OPTION.matcher(word).matches();
    }

    private static List<String> beforeDashes(List<String> words) {
        return new ArrayList<>(words.subList(0, words.contains("--") ? words.indexOf("--") : words.size()));
    }

    private static String seeHelp(Command command) {
        return "See belfry help " + command.getName() + ".";
    }
}
