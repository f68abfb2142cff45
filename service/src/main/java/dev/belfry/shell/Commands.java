package dev.belfry.shell;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Every command, in the order in which help lists them. */
final class Commands {
    static final List<ShellCommand> ALL = List.of(
            new StatusCommand(),
            new ConfigShowCommand(),
            new ConfigPlanCommand(),
            new ConfigApplyCommand(),
            new ConfigSetCommand(),
            new ConfigUnsetCommand(),
            new ConfigExportCommand(),
            new HistoryCommand(),
            new RollbackCommand(),
            new ProbeCommand(),
            new HelpCommand());

    private Commands() {}

    static List<String> names() {
        return ALL.stream().map(ShellCommand::name).toList();
    }

    /** The command with the longest name that {@code words} start with. */
    static Optional<ShellCommand> find(List<String> words) {
        return ALL.stream()
                .filter(command -> Collections.indexOfSubList(words, command.words()) == 0)
                .max(Comparator.comparingInt(command -> command.words().size()));
    }

    /** The commands of two words whose first is {@code word}. */
    static List<ShellCommand> under(String word) {
        return ALL.stream()
                .filter(command -> command.name().startsWith(word + " "))
                .toList();
    }
}
