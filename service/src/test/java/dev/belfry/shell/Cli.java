package dev.belfry.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belfry.shell.command.Session;
import dev.belfry.shell.parsing.TypedLines;
import dev.belfry.shell.terminal.Output;
import dev.belfry.testing.Command;
import dev.belfry.testing.TestService;
import java.io.ByteArrayInputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** One-shot commands in this JVM, with their output captured. Nothing is taken from the real environment. */
public final class Cli {
    private final Map<String, String> env;
    private final String input;
    private final boolean terminal;

    private Cli(Map<String, String> env, String input, boolean terminal) {
        this.env = env;
        this.input = input;
        this.terminal = terminal;
    }

    public static Cli withNoService() {
        return new Cli(Map.of("BELFRY_STATE_DIR", "/nonexistent", "BELFRY_DEBUG", "1"), "", false);
    }

    public static Cli of(TestService service) {
        return withNoService().env("BELFRY_STATE_DIR", service.stateDir());
    }

    public Cli env(String name, Object value) {
        Map<String, String> more = new HashMap<>(env);
        more.put(name, value.toString());
        return new Cli(more, input, terminal);
    }

    public Cli input(String text) {
        return new Cli(env, text, terminal);
    }

    /** With colours and progress bars. */
    public Cli onTerminal() {
        return new Cli(env, input, true);
    }

    /** With no words, it runs the lines of its input. */
    public Command.Result run(Object... words) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        Shell shell = shell(out, err);
        int status = words.length == 0
                ? shell.executeLines()
                : shell.execute(Stream.of(words).map(String::valueOf).toList());
        return new Command.Result(status, out.toString(), err.toString());
    }

    /** A line as it is typed in the interactive shell. */
    public Command.Result type(String line) {
        return run(TypedLines.split(line, env).toArray());
    }

    Shell shell() {
        return shell(new StringWriter(), new StringWriter());
    }

    private Shell shell(StringWriter out, StringWriter err) {
        return new Shell(
                new Session(env, new ByteArrayInputStream(input.getBytes(UTF_8)), sink(out), sink(err), false));
    }

    private Output.Sink sink(StringWriter text) {
        return new Output.Sink(new PrintWriter(text), terminal, terminal);
    }
}
