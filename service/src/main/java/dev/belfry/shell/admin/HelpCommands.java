package dev.belfry.shell.admin;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.text.Json;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Group;
import dev.belfry.shell.parsing.CommandLines;
import dev.belfry.shell.parsing.Param;
import dev.belfry.shell.parsing.Syntax;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Style;
import dev.belfry.shell.terminal.Table;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.shell.core.command.Command;
import tools.jackson.databind.node.ObjectNode;

public final class HelpCommands {
    public static final Command VERSION = Group.ADMIN
            .command("version")
            .description("Print Belfry's version")
            .help("--version")
            .execute(Call.to(HelpCommands::version));

    private static void version(Call call) {
        String version = requireNonNullElse(HelpCommands.class.getPackage().getImplementationVersion(), "unreleased");
        call.out().json(Map.of("version", version));
        call.out().line("belfry " + version);
    }

    private static final Param<String> COMMAND =
            Param.text("COMMAND", "", "the command to explain").repeatable();

    public static final Command HELP = Group.ADMIN
            .command("help", COMMAND)
            .description("List the commands, or explain one")
            .help("help config set")
            .execute(Call.to(HelpCommands::help));

    private static void help(Call call) {
        List<String> words = call.all(COMMAND);
        CommandLines lines = new CommandLines(call.registry());
        if (words.isEmpty()) {
            call.out().line("Usage: belfry [COMMAND]     With no command, the interactive shell.");
            list(call.registry().getCommandsByPrefix(""), call.out());
        } else if (words.size() == 1
                && lines.find(words).isEmpty()
                && !lines.under(words.get(0)).isEmpty()) {
            list(lines.under(words.get(0)), call.out());
        } else {
            describe(lines.named(words), call.out());
        }
    }

    private static void describe(Command command, Output out) {
        Syntax syntax = Syntax.of(command);
        List<String> examples = command.getHelp().lines().toList();
        out.json(json(command));
        out.line("Usage: belfry " + syntax.synopsis());
        out.line(command.getDescription() + ".");
        out.gap();
        Table table = new Table();
        Stream.concat(syntax.positionals().stream(), syntax.options().stream()).forEach(param -> {
            table.row("", Style.BOLD.of(param.synopsis()), param.explanation());
            if (!param.choices().isEmpty()) {
                table.row("", "", Style.FAINT.of(String.join(" | ", param.choices())));
            }
        });
        out.table(table);
        out.gap();
        out.line(examples.size() == 1 ? "Example:" : "Examples:");
        examples.forEach(example -> out.line("  belfry " + example));
    }

    private static void list(List<Command> commands, Output out) {
        out.json(Map.of("commands", commands.stream().map(HelpCommands::json).toList()));
        Table table = new Table();
        String group = "";
        for (Command command : commands) {
            if (!command.getGroup().equals(group)) {
                group = command.getGroup();
                table.row().row(Style.BOLD.of(group));
            }
            table.row("  " + command.getName(), command.getDescription());
        }
        out.table(table);
        out.gap();
        out.line("belfry help COMMAND gives its options and examples.");
    }

    private static ObjectNode json(Command command) {
        return Json.MAPPER
                .createObjectNode()
                .put("name", command.getName())
                .put("summary", command.getDescription())
                .put("usage", Syntax.of(command).synopsis())
                .putPOJO(
                        "options",
                        command.getOptions().stream()
                                .map(option -> "--" + option.longName())
                                .toList())
                .putPOJO("examples", command.getHelp().lines().toList());
    }
}
