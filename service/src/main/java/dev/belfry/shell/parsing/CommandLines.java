package dev.belfry.shell.parsing;

import dev.belfry.common.text.Text;
import dev.belfry.shell.exit.Failure;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.shell.core.command.Command;
import org.springframework.shell.core.command.CommandRegistry;
import org.springframework.shell.core.command.ParsedInput;
import org.springframework.shell.core.command.availability.Availability;

/**
 * Reads a line strictly. Spring Shell's own parser joins the words and splits them again, which loses
 * spaces and quotes; this one hands them on as they are.
 */
public record CommandLines(CommandRegistry registry) {
    private static final Map<String, String> ALIASES = Map.of("--help", "help", "-h", "help", "--version", "version");

    /** Throws a usage {@link Failure} for the first mistake. */
    public ParsedInput parse(List<String> typed) {
        List<String> words = new ArrayList<>(typed);
        if (words.size() > 1 && words.get(0).equals(Param.JSON.name())) {
            int end = words.contains("--") ? words.indexOf("--") : words.size();
            Collections.rotate(words.subList(0, end), -1);
        }
        words.set(0, ALIASES.getOrDefault(words.get(0), words.get(0)));
        if (words.size() == 2
                && "help".equals(ALIASES.get(words.get(1)))
                && !under(words.get(0)).isEmpty()) {
            words = List.of("help", words.get(0));
        }
        Command command = named(words);
        String name = command.getName();
        List<String> rest = words.subList(name.split(" ").length, words.size());
        if (mentions(rest, Param.HELP.name()) || mentions(rest, "-h")) {
            return parse(List.of(("help " + name + (wantsJson(rest) ? " --json" : "")).split(" ")));
        }
        Availability availability = command.getAvailabilityProvider().get();
        if (!availability.isAvailable()) {
            throw Failure.usage(
                    String.valueOf(availability.reason()), "Run belfry " + name + " from your system's shell.");
        }
        return new Arguments(
                        Syntax.of(command),
                        under(name).stream().map(Command::getName).toList(),
                        rest)
                .read();
    }

    /** Whether a line asks for JSON, even if the rest of it cannot be read. */
    public static boolean wantsJson(List<String> words) {
        return mentions(words, Param.JSON.name());
    }

    /** The command with the longest name that {@code words} start with. */
    public Optional<Command> find(List<String> words) {
        return registry.getCommands().stream()
                .filter(command -> Collections.indexOfSubList(
                                words, List.of(command.getName().split(" ")))
                        == 0)
                .max(Comparator.comparing(Command::getName));
    }

    public Command named(List<String> words) {
        return find(words).orElseThrow(() -> unknown(words));
    }

    /** The commands of two words whose first is {@code word}. */
    public List<Command> under(String word) {
        return registry.getCommandsByPrefix(word + " ");
    }

    /** The word that follows {@code before} in each command's name, with the first command that has it. */
    public Map<String, Command> nextWords(List<String> before) {
        String prefix = before.isEmpty() ? "" : String.join(" ", before) + " ";
        Map<String, Command> next = new LinkedHashMap<>();
        registry.getCommandsByPrefix(prefix)
                .forEach(command -> next.putIfAbsent(
                        command.getName().substring(prefix.length()).split(" ", 2)[0], command));
        return next;
    }

    private static boolean mentions(List<String> words, String flag) {
        return words.stream().takeWhile(word -> !word.equals("--")).anyMatch(flag::equals);
    }

    private Failure unknown(List<String> words) {
        String first = words.get(0);
        List<String> group = List.copyOf(nextWords(List.of(first)).keySet());
        if (group.isEmpty()) {
            List<String> firsts = List.copyOf(nextWords(List.of()).keySet());
            return Failure.usage("There is no command " + Text.quote(first) + ".", Text.suggest(first, firsts));
        } else if (words.size() == 1 || words.get(1).startsWith("-")) {
            return Failure.usage(first + " needs a second word.", "Accepted: " + String.join(", ", group) + ".");
        }
        return Failure.usage(
                "There is no command " + Text.quote(first + " " + words.get(1)) + ".",
                Text.suggest(words.get(1), group));
    }
}
