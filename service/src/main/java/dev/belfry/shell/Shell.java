package dev.belfry.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belfry.common.findings.Code;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Session;
import dev.belfry.shell.exit.Exit;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.parsing.StrictParser;
import dev.belfry.shell.parsing.TypedLines;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.logging.LogManager;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.shell.core.InputReader;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.CommandExecutor;
import org.springframework.shell.core.command.CommandRegistry;
import org.springframework.shell.core.command.ParsedInput;

/**
 * Runs commands that are given as arguments or through a pipe. Spring Shell's {@code NonInteractiveShellRunner} cannot
 * serve: it joins the arguments, which loses their spaces, and it ends with status 0 after a line that does not parse.
 */
public final class Shell {
    private final Session session;
    private final CommandRegistry registry;
    private final StrictParser parser;

    Shell(Session session) {
        AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
        context.registerBean(Session.class, () -> session);
        context.register(ShellConfiguration.class);
        context.refresh();
        this.session = session;
        registry = context.getBean(CommandRegistry.class);
        parser = context.getBean(StrictParser.class);
    }

    /**
     * Runs the command in {@code words}, and returns its exit status. With no words, it reads commands from the
     * terminal or a pipe.
     */
    public static int run(List<String> words) {
        silenceLibraries();
        boolean interactive = words.isEmpty() && Session.isTerminal(0) && Session.isTerminal(1);
        Session session = Session.ofThisProcess(interactive);
        Shell shell = new Shell(session);
        if (interactive) {
            return Interactive.run(shell, session);
        }
        int status = words.isEmpty() ? shell.executeLines() : shell.execute(words);
        if (session.lostOutput()) {
            return Failure.of(Code.UNWRITABLE, "Cannot write standard output.", "Check the disk's free space.")
                    .report(session.output(false));
        }
        return status;
    }

    /** Spring, Hibernate Validator and JLine would otherwise log into the middle of a command's output. */
    static void silenceLibraries() {
        System.setProperty("org.apache.commons.logging.LogFactory", "org.apache.commons.logging.impl.LogFactoryImpl");
        System.setProperty("org.apache.commons.logging.Log", "org.apache.commons.logging.impl.NoOpLog");
        System.setProperty("org.jboss.logging.provider", "jdk");
        LogManager.getLogManager().reset();
    }

    CommandRegistry registry() {
        return registry;
    }

    StrictParser parser() {
        return parser;
    }

    int execute(List<String> words) {
        ParsedInput input;
        try {
            input = parser.parse(words);
        } catch (Failure usage) {
            return usage.report(session.output(StrictParser.wantsJson(words)));
        }
        CommandContext context =
                new CommandContext(input, registry, session.out().writer(), new InputReader() {});
        return new CommandExecutor(registry).execute(context).code();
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
