package dev.belfry.shell;

import java.util.List;
import org.springframework.shell.core.InputReader;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.CommandExecutor;
import org.springframework.shell.core.command.CommandRegistry;
import org.springframework.shell.core.command.ParsedInput;

/** Spring Shell's registry and executor, wired by hand: an application context would cost more than a command. */
public final class Shell {
    private final Session session;
    private final CommandRegistry registry = new CommandRegistry();

    Shell(Session session) {
        this.session = session;
        Commands.ALL.forEach(command -> registry.registerCommand(new Registered(command, session)));
    }

    /** Runs one command, or the interactive shell if there are no words. Returns the exit status. */
    public static int run(List<String> words) {
        Shell shell = new Shell(Session.ofThisProcess());
        return words.isEmpty() ? shell.interact() : shell.execute(words);
    }

    int execute(List<String> words) {
        ParsedInput input;
        try {
            input = CommandLines.parse(words);
        } catch (Failure usage) {
            return usage.report(session.output(words.contains(Param.JSON.name())));
        }
        CommandContext context =
                new CommandContext(input, registry, session.out().writer(), new InputReader() {});
        return new CommandExecutor(registry).execute(context).code();
    }

    private int interact() {
        return execute(List.of("help"));
    }
}
