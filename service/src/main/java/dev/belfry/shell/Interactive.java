package dev.belfry.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belfry.common.findings.Code;
import dev.belfry.common.text.Text;
import dev.belfry.shell.command.Session;
import dev.belfry.shell.exit.Exit;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.parsing.TypedLines;
import dev.belfry.store.state.StateLocations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.springframework.shell.core.command.CommandRegistry;
import org.springframework.shell.jline.CommandCompleter;
import org.springframework.shell.jline.CommandHighlighter;
import org.springframework.shell.jline.ExtendedDefaultParser;
import org.springframework.shell.jline.JLineInputProvider;
import org.springframework.shell.jline.JLineShellRunner;

/** The interactive shell: Spring Shell's loop over a JLine reader, with completion and history. */
final class Interactive extends JLineShellRunner {
    private Interactive(LineReader reader, Shell shell, Session session) {
        super(new Prompt(reader, session), shell.parser(), shell.registry());
    }

    static int run(Shell shell, Session session) {
        // JLine's exec provider unpacks no native library, so it works where /tmp is mounted noexec.
        try (Terminal terminal = TerminalBuilder.builder()
                .system(true)
                .provider("exec")
                .encoding(UTF_8)
                .build()) {
            new Interactive(reader(terminal, shell.registry(), session), shell, session).run(new String[0]);
            return Exit.OK;
        } catch (Exception e) {
            return Failure.of(
                            Code.UNREADABLE,
                            "Cannot use this terminal: " + Text.cause(e) + ".",
                            "Give the command as arguments.")
                    .report(session.output(false));
        }
    }

    /** Commands report their own failures, so the loop has nothing to add. */
    @Override
    public void print(String message) {}

    private static LineReader reader(Terminal terminal, CommandRegistry registry, Session session) {
        LineReaderBuilder reader = LineReaderBuilder.builder()
                .terminal(terminal)
                .appName("belfry")
                .parser(new ExtendedDefaultParser())
                .completer(new CommandCompleter(registry))
                .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                .option(LineReader.Option.INSERT_TAB, false)
                .option(LineReader.Option.BRACKETED_PASTE, false);
        if (session.out().coloured()) {
            reader.highlighter(new CommandHighlighter(registry));
        } else {
            // JLine treats a plain style as unset and falls back to its colours, so these styles are set instead.
            reader.variable(LineReader.COMPLETION_STYLE_STARTING, "bold")
                    .variable(LineReader.COMPLETION_STYLE_DESCRIPTION, "faint");
        }
        historyFile(session.env()).ifPresent(file -> reader.variable(LineReader.HISTORY_FILE, file));
        return reader.build();
    }

    /** Returns the file for typed lines, or nothing if its directory cannot be made, as in a read-only home. */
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

    /** Spring Shell's loop ends at any exception from its input, so Ctrl-C is caught here to drop only the line. */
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
            }
        }
    }
}
