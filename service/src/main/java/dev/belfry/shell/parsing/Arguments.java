package dev.belfry.shell.parsing;

import dev.belfry.common.text.Text;
import dev.belfry.shell.exit.Failure;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.springframework.shell.core.command.ParsedInput;

/** Sorts the words after a command's name into its parameters. */
final class Arguments {
    private final Syntax command;
    private final List<String> longer;
    private final ParsedInput.Builder input = ParsedInput.builder();
    private final Set<String> given = new HashSet<>();
    private final Deque<String> rest;
    private final Deque<Param<?>> positionals;

    /** @param longer the names of the commands that start with this one's */
    Arguments(Syntax command, List<String> longer, List<String> words) {
        this.command = command;
        this.longer = longer;
        rest = new ArrayDeque<>(words);
        positionals = new ArrayDeque<>(command.positionals());
    }

    /** Throws a usage {@link Failure} for the first mistake. */
    ParsedInput read() {
        boolean literal = false;
        while (!rest.isEmpty()) {
            String word = rest.remove();
            if (!literal && word.equals("--")) {
                literal = true;
            } else if (!literal && word.matches("(?s)-\\D.*")) {
                readOption(word);
            } else {
                readPositional(word, literal);
            }
        }
        ParsedInput parsed = input.commandName(command.name()).build();
        for (Param<?> param : command.params()) {
            if (param.in(parsed).isEmpty() && param.is(Param.Trait.REQUIRED)) {
                throw Failure.usage(
                        command.name() + " needs " + param.synopsis().replace("...", "") + ".", fixFor(param));
            }
        }
        return parsed;
    }

    private void readOption(String word) {
        String[] parts = word.split("=", 2);
        Param<?> option = command.options().stream()
                .filter(candidate -> candidate.name().equals(parts[0]))
                .findFirst()
                .orElseThrow(() -> Failure.usage(
                        command.name() + " has no option " + Text.quote(parts[0]) + ".",
                        Text.suggest(
                                parts[0],
                                command.options().stream().map(Param::name).toList())));
        if (option.is(Param.Trait.FLAG)) {
            if (parts.length == 2) {
                throw Failure.usage(option.name() + " takes no value.", "Give it alone, or leave it out.");
            }
            input.addOption(option.option().value("").build());
        } else if (parts.length == 2) {
            add(option, parts[1]);
        } else if (rest.isEmpty() || rest.element().matches("--[a-z-]*(=.*)?")) {
            throw Failure.usage(option.name() + " needs a value.", fixFor(option));
        } else {
            add(option, rest.remove());
        }
    }

    private void readPositional(String word, boolean literal) {
        if (!longer.isEmpty() && word.matches("[a-zA-Z]+")) {
            String typed = command.name() + " " + word;
            throw Failure.usage("There is no command " + Text.quote(typed) + ".", Text.suggest(typed, longer));
        }
        Param<?> next = positionals.peek();
        if (next == null || (next.is(Param.Trait.TRAILING) && !literal)) {
            throw Failure.usage(command.name() + " does not expect " + Text.quote(word) + ".", fixFor(word));
        }
        add(next, word);
        if (!next.is(Param.Trait.REPEATABLE)) {
            positionals.remove();
        }
    }

    private void add(Param<?> param, String value) {
        if (!given.add(param.name()) && !param.is(Param.Trait.REPEATABLE)) {
            throw Failure.usage(param.name() + " is given twice.", "Keep one.");
        }
        input.addOption(param.option().value(value).build());
    }

    private String fixFor(Param<?> missing) {
        return missing.choices().isEmpty() ? usage() : "Accepted: " + String.join(", ", missing.choices()) + ".";
    }

    /** A stray word is most often a value without its option. */
    private String fixFor(String stray) {
        return command.options().stream()
                .filter(option -> option.choices().contains(stray))
                .findFirst()
                .map(option -> "Did you mean " + option.name() + " " + stray + "?")
                .orElseGet(this::usage);
    }

    private String usage() {
        return "Usage: belfry " + command.synopsis();
    }
}
