package dev.belfry.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belfry.common.findings.Code;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Session;
import dev.belfry.shell.exit.Exit;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.parsing.CommandLines;
import dev.belfry.shell.parsing.TypedLines;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.CommandExecutor;
import org.springframework.shell.core.command.ParsedInput;

/** Spring Shell's registry and executor, wired by hand: an application context would cost more than a command. */
public final class Shell {
    private final Session session;

    Shell(Session session) {
        this.session = session;
    }

    /** Runs one command. With no words it reads commands, from a person or a pipe. Returns the exit status. */
    public static int run(List<String> words) {
        if (words.isEmpty() && Session.isTerminal(0) && Session.isTerminal(1)) {
            return Interactive.run(Session.ofThisProcess(true));
        }
        Session session = Session.ofThisProcess(false);
        Shell shell = new Shell(session);
        int status = words.isEmpty() ? shell.executeLines() : shell.execute(words);
        if (session.lostOutput()) {
            return Failure.of(Code.UNWRITABLE, "Cannot write standard output.", "Check the disk's free space.")
                    .report(session.output(false));
        }
        return status;
    }

    int execute(List<String> words) {
        ParsedInput input;
        try {
            input = Commands.LINES.parse(words);
        } catch (Failure usage) {
            return usage.report(session.output(CommandLines.wantsJson(words)));
        }
        CommandContext context =
                new CommandContext(input, Commands.REGISTRY, session.out().writer(), session);
        return new CommandExecutor(Commands.REGISTRY).execute(context).code();
    }

    /** Runs each line of standard input, and stops at the first that fails. */
    int executeLines() {
        BufferedReader lines = new BufferedReader(new InputStreamReader(session.in(), UTF_8));
        try {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                List<String> words = TypedLines.split(line, session.env());
                if (TypedLines.leaves(words)) {
                    break;
                }
                int status = words.isEmpty() ? Exit.OK : execute(words);
                if (status != Exit.OK) {
                    return status;
                }
            }
            return Exit.OK;
        } catch (IOException e) {
            return Call.unreadableInput(e).report(session.output(false));
        } catch (Failure usage) {
            return usage.report(session.output(false));
        }
    }
}
