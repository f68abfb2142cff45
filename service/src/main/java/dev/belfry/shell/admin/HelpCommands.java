package dev.belfry.shell.admin;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Groups;
import dev.belfry.shell.command.Rest;
import dev.belfry.shell.parsing.CommandNames;
import dev.belfry.shell.parsing.DeclaredCommand;
import dev.belfry.shell.terminal.Output;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import org.springframework.shell.core.command.CommandArgument;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.CommandRegistry;
import org.springframework.shell.core.command.Help;
import org.springframework.shell.core.command.ParsedInput;
import org.springframework.shell.core.command.annotation.Arguments;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;

@CommandGroup(name = Groups.ADMIN)
public final class HelpCommands {
    @Command(name = "version", alias = "--version", description = "Print Belfry's version", help = "--version")
    void version(CommandContext context) {
        Output out = Call.of(context).out();
        String version = requireNonNullElse(HelpCommands.class.getPackage().getImplementationVersion(), "unreleased");
        out.json(Map.of("version", version));
        out.line("belfry " + version);
    }

    /** Spring Shell's {@link Help} writes the text. It has no examples or JSON, and takes an unknown name for none. */
    @Command(
            name = "help",
            alias = {"--help", "-h"},
            description = "List the commands, or explain one",
            help = "help config set")
    void help(
            CommandContext context,
            @Arguments @Rest(name = "COMMAND...", description = "the command to explain") String[] words)
            throws Exception {
        Output out = Call.of(context).out();
        CommandRegistry registry = context.commandRegistry();
        String prefix = words.length == 0 ? "" : String.join(" ", words) + " ";
        var group = registry.getCommandsByPrefix(prefix).stream()
                .map(DeclaredCommand.class::cast)
                .sorted(Comparator.comparing(DeclaredCommand::getName))
                .toList();
        if (!group.isEmpty() && registry.getCommandByName(prefix.strip()) == null) {
            out.json(Map.of("commands", group.stream().map(Summary::of).toList()));
            print(out, text(context, new CommandRegistry(Set.copyOf(group)), ""));
            out.line("belfry help COMMAND gives its options and examples. belfry alone opens the interactive shell.");
        } else {
            DeclaredCommand command = CommandNames.find(registry, List.of(words));
            out.json(Summary.of(command));
            // Help's synopsis brackets the required options in place of the optional ones, and shows flags with values.
            String synopsis = Matcher.quoteReplacement("belfry " + command.usage());
            print(out, text(context, registry, command.getName()).replaceFirst("(?<=SYNOPSIS\n\t).*", synopsis));
            out.line("EXAMPLES");
            command.getHelp().lines().forEach(example -> out.line("    belfry " + example));
        }
    }

    private static String text(CommandContext context, CommandRegistry commands, String name) throws Exception {
        StringWriter text = new StringWriter();
        ParsedInput asked = ParsedInput.builder()
                .addArgument(CommandArgument.with().value(name).build())
                .build();
        new Help().execute(new CommandContext(asked, commands, new PrintWriter(text), context.inputReader()));
        // Help prints a default even where there is none.
        return text.toString().replace(", default = ]", "]").replace("\t[default = ]\n", "");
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
                    Stream.concat(
                                    command.getOptions().stream().map(option -> "--" + option.longName()),
                                    Stream.of("--help"))
                            .toList(),
                    command.getHelp().lines().toList());
        }
    }
}
