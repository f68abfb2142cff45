package dev.belfry.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belfry.common.findings.Code;
import dev.belfry.common.text.Text;
import dev.belfry.shell.command.Session;
import dev.belfry.shell.exit.Exit;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.parsing.CommandLines;
import dev.belfry.shell.parsing.TypedLines;
import dev.belfry.store.state.StateLocations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.springframework.shell.core.InputReader;
import org.springframework.shell.core.command.CommandParser;
import org.springframework.shell.jline.CommandHighlighter;
import org.springframework.shell.jline.JLineInputProvider;
import org.springframework.shell.jline.JLineShellRunner;

/** The interactive shell: Spring Shell's loop over a JLine reader, with completion and history. */
final class Interactive extends JLineShellRunner {
    /** Held, because a logger that is collected forgets its level. */
    private static final Logger JLINE_LOG = Logger.getLogger("org.jline");

    private final Session session;

    private Interactive(LineReader reader, Session session) {
        super(new Prompt(reader, session), parser(session), Commands.REGISTRY);
        this.session = session;
    }

    static int run(Session session) {
        JLINE_LOG.setLevel(Level.OFF);
        // The exec provider unpacks no native library, so it works with a noexec /tmp.
        try (Terminal terminal = TerminalBuilder.builder()
                .system(true)
                .provider("exec")
                .encoding(UTF_8)
                .build()) {
            new Interactive(reader(terminal, session), session).run(new String[0]);
            return Exit.OK;
        } catch (Exception e) {
            return Failure.of(
                            Code.UNREADABLE,
                            "Cannot use this terminal: " + Text.cause(e) + ".",
                            "Give the command as arguments.")
                    .report(session.output(false));
        }
    }

    @Override
    public InputReader getReader() {
        return session;
    }

    /** Commands report their own failures, so the loop has nothing to add. */
    @Override
    public void print(String message) {}

    private static LineReader reader(Terminal terminal, Session session) {
        LineReaderBuilder reader = LineReaderBuilder.builder()
                .terminal(terminal)
                .appName("belfry")
                .completer(new Completion(session.env()))
                .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                .option(LineReader.Option.INSERT_TAB, false)
                .option(LineReader.Option.BRACKETED_PASTE, false);
        if (session.out().coloured()) {
            reader.highlighter(new CommandHighlighter(Commands.REGISTRY));
        } else {
            // JLine takes a plain style for an unset one, and would use its colours.
            reader.variable(LineReader.COMPLETION_STYLE_STARTING, "bold")
                    .variable(LineReader.COMPLETION_STYLE_DESCRIPTION, "faint");
        }
        historyFile(session.env()).ifPresent(file -> reader.variable(LineReader.HISTORY_FILE, file));
        return reader.build();
    }

    /** Empty where it cannot be kept, as with a read-only home. */
    private static Optional<Path> historyFile(Map<String, String> env) {
        Path directory = StateLocations.byDefault(env, false).resolveSibling("belfry-shell");
        try {
            Files.createDirectories(
                    directory, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            return Optional.of(directory.resolve("history"));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private static CommandParser parser(Session session) {
        return line -> {
            List<String> words = TypedLines.split(line, session.env());
            try {
                return Commands.LINES.parse(words);
            } catch (Failure usage) {
                usage.report(session.output(CommandLines.wantsJson(words)));
                throw usage;
            }
        };
    }

    /** Ctrl-C drops the line and Ctrl-D leaves, as in other shells. */
    private static final class Prompt extends JLineInputProvider {
        private final Session session;

        Prompt(LineReader reader, Session session) {
            super(reader);
            this.session = session;
        }

        @Override
        public String readInput() {
            try {
                String line = getLineReader().readLine("belfry> ");
                List<String> words = TypedLines.split(line, session.env());
                return words.isEmpty() ? "" : TypedLines.leaves(words) ? "exit" : line;
            } catch (Failure usage) {
                usage.report(session.output(false));
                return "";
            } catch (UserInterruptException dropped) {
                return "";
            } catch (EndOfFileException left) {
                return "exit";
            }
        }
    }
}
