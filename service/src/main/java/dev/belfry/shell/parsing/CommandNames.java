package dev.belfry.shell.parsing;

import dev.belfry.common.text.Text;
import dev.belfry.shell.exit.Failure;
import java.util.List;
import org.springframework.shell.core.command.Command;
import org.springframework.shell.core.command.CommandRegistry;

/**
 * Finds a command, or says which one was meant. Given the start of a name, such as {@code config s}, Spring Shell
 * would list the commands that match and end with status 0, which a script takes for success.
 */
public final class CommandNames {
    private CommandNames() {}

    /** The command whose name {@code words} start with. Throws a usage {@link Failure} if there is none. */
    public static DeclaredCommand find(CommandRegistry registry, List<String> words) {
        String first = words.get(0);
        String second = words.size() > 1 && words.get(1).matches("[a-zA-Z]+") ? words.get(1) : "";
        List<String> seconds = nextWords(registry, first + " ");
        boolean twoWords = !seconds.isEmpty() && !second.isEmpty();
        String name = twoWords ? first + " " + second : first;
        Command command = first.contains(" ") ? null : registry.getCommandByName(name);
        if (command != null) {
            return (DeclaredCommand) command;
        } else if (!twoWords && !seconds.isEmpty()) {
            throw Failure.usage(first + " needs a second word.", "Accepted: " + String.join(", ", seconds) + ".");
        }
        throw Failure.usage(
                "There is no command " + Text.quote(name) + ".",
                twoWords ? Text.suggest(second, seconds) : Text.suggest(first, nextWords(registry, "")));
    }

    /** The word that follows {@code prefix} in each name that starts with it, in alphabetical order. */
    public static List<String> nextWords(CommandRegistry registry, String prefix) {
        return registry.getCommandsByPrefix(prefix).stream()
                .map(Command::getName)
                .filter(name -> name.startsWith(prefix))
                .map(name -> name.substring(prefix.length()).split(" ", 2)[0])
                .distinct()
                .sorted()
                .toList();
    }
}
