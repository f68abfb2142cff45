package dev.belfry.shell.admin;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Groups;
import dev.belfry.shell.command.Rest;
import dev.belfry.shell.parsing.CommandNames;
import dev.belfry.shell.parsing.DeclaredCommand;
import dev.belfry.shell.parsing.Input;
import dev.belfry.shell.terminal.Output;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.CommandRegistry;
import org.springframework.shell.core.command.annotation.Arguments;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;
import org.springframework.shell.core.utils.Utils;

@CommandGroup(name = Groups.ADMIN)
public final class HelpCommands {
    @Command(name = "version", alias = "--version", description = "Print Belfry's version", help = "--version")
    void version(CommandContext context) {
        Output out = Call.of(context).out();
        String version = requireNonNullElse(HelpCommands.class.getPackage().getImplementationVersion(), "unreleased");
        out.json(Map.of("version", version));
        out.line("belfry " + version);
    }

    /** This replaces Spring Shell's help command, which prints no JSON and succeeds for an unknown name. */
    @Command(
            name = "help",
            alias = {"--help", "-h"},
            description = "List the commands, or explain one",
            help = "help config set")
    void help(
            CommandContext context,
            @Arguments @Rest(name = "COMMAND...", description = "the command to explain") String[] words) {
        Output out = Call.of(context).out();
        CommandRegistry registry = context.commandRegistry();
        String prefix = words.length == 0 ? "" : String.join(" ", words) + " ";
        var group = registry.getCommandsByPrefix(prefix).stream()
                .map(DeclaredCommand.class::cast)
                .sorted(Comparator.comparing(DeclaredCommand::getName))
                .toList();
        if (!group.isEmpty() && registry.getCommandByName(prefix.strip()) == null) {
            out.json(Map.of("commands", group.stream().map(Summary::of).toList()));
            print(out, Utils.formatAvailableCommands(new CommandRegistry(Set.copyOf(group))));
            out.line("belfry help COMMAND gives its options and examples. belfry alone opens the interactive shell.");
        } else {
            DeclaredCommand command = CommandNames.find(registry, List.of(words));
            out.json(Summary.of(command));
            explain(out, command);
        }
    }

    /** Spring Shell's page for a command names Java types and has no examples, and no template can change it. */
    private static void explain(Output out, DeclaredCommand command) {
        print(out, "NAME\n\t" + command.getName() + " - " + command.getDescription());
        print(out, "SYNOPSIS\n\tbelfry " + command.usage());
        if (!command.arguments().isEmpty()) {
            print(out, "ARGUMENTS\n" + entries(command.arguments()));
        }
        print(out, "OPTIONS\n" + entries(command.options()) + "\t--help or -h\n\t\tprint this help");
        if (!command.getAliases().isEmpty()) {
            print(out, "ALIASES\n\t" + String.join(", ", command.getAliases()));
        }
        print(out, "EXAMPLES\n" + command.getHelp().replaceAll("(?m)^", "\tbelfry "));
    }

    private static String entries(List<Input> inputs) {
        return inputs.stream()
                .map(input -> "\t" + input.spelling() + "\n\t\t" + input.description() + "\n")
                .collect(Collectors.joining());
    }

    private static void print(Output out, String text) {
        text.strip().replace("\t", "    ").lines().forEach(out::line);
        out.gap();
    }

    private record Summary(String name, String summary, String usage, List<String> options, List<String> examples) {
        static Summary of(DeclaredCommand command) {
            return new Summary(
                    command.getName(),
                    command.getDescription(),
                    command.usage(),
                    Stream.concat(command.options().stream().map(Input::name), Stream.of("--help"))
                            .toList(),
                    command.getHelp().lines().toList());
        }
    }
}
