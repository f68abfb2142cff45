package dev.belfry.shell.command;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.input.TypedText;
import dev.belfry.common.text.Text;
import dev.belfry.shell.client.Client;
import dev.belfry.shell.client.Endpoint;
import dev.belfry.shell.client.Reply;
import dev.belfry.shell.exit.Exit;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Style;
import dev.belfry.shell.terminal.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.shell.core.InputReader;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.CommandOption;
import tools.jackson.databind.JsonNode;

/**
 * One run of a command: its output, its exit status and its client of the service. Spring Shell's context has no place
 * for these, so a call poses as the context's {@link InputReader}, and {@link #of} takes it out again.
 */
public final class Call implements InputReader {
    private final String name;
    private final Session session;
    private final Output out;
    private @Nullable Client client;
    private int exitStatus = Exit.OK;

    private Call(Session session, CommandContext context) {
        this.session = session;
        name = context.parsedInput().commandName();
        out = session.output(isOn(context.getOptionByLongName("json")));
    }

    public static Call of(CommandContext context) {
        return (Call) context.inputReader();
    }

    /** Runs a command with a new call in its context. Whatever it throws becomes findings and an exit status. */
    public static int run(Session session, CommandContext context, Consumer<CommandContext> command) {
        Call call = new Call(session, context);
        Runnable work = () -> command.accept(
                new CommandContext(context.parsedInput(), context.commandRegistry(), context.outputWriter(), call));
        return session.interactive() ? Interrupts.during(() -> call.run(work)) : call.run(work);
    }

    static boolean isOn(@Nullable CommandOption flag) {
        return flag != null
                && Boolean.TRUE.equals(
                        DefaultConversionService.getSharedInstance().convert(flag.value(), Boolean.class));
    }

    private int run(Runnable work) {
        try {
            work.run();
            return exitStatus;
        } catch (Failure failure) {
            return failure.report(out);
        } catch (Refusal refusal) {
            Finding first = refusal.findings().get(0);
            return (first.is(Code.USAGE) ? Failure.usage(first) : new Failure(Exit.FAILED, refusal.findings()))
                    .report(out);
        } catch (CancellationException interrupted) {
            return Failure.of(
                            Code.INTERRUPTED,
                            "Interrupted.",
                            "The service finishes an apply that it has begun; belfry history shows it.")
                    .report(out);
        } catch (RuntimeException bug) {
            if (session.env().containsKey("BELFRY_DEBUG")) {
                bug.printStackTrace(session.err().writer());
            }
            return Failure.of(
                            Code.INTERNAL_ERROR,
                            "Belfry met a fault of its own: " + Text.cause(bug),
                            "Report it, with the output of the same command under BELFRY_DEBUG=1.")
                    .report(out);
        }
    }

    public void exitWith(int status) {
        exitStatus = status;
    }

    public void failIf(boolean failed) {
        exitWith(failed ? Exit.FAILED : exitStatus);
    }

    /** Makes the command fail if any finding is an error. */
    public void failOn(List<Finding> findings) {
        failIf(Finding.anyError(findings));
    }

    public String name() {
        return name;
    }

    /** The bytes of a file, or of standard input for {@code -}, up to {@link TypedText#BYTES_MAX}. */
    public byte[] read(Path file) {
        if (!file.toString().equals("-")) {
            return TypedText.readBytes(file);
        }
        try {
            return TypedText.readBytes(session.in());
        } catch (IOException e) {
            throw unreadableInput(e);
        }
    }

    /** Writes a file that the user has named for a command's output. */
    public static void write(Path file, String text) throws IOException {
        Files.writeString(file, text);
    }

    public static Failure unreadableInput(IOException e) {
        return Failure.of(Code.UNREADABLE, "Cannot read standard input: " + Text.cause(e) + ".", "Name a file.");
    }

    public Output out() {
        return out;
    }

    public Map<String, String> env() {
        return session.env();
    }

    /** Returns the client. The service is looked for only now, so that other commands work without one. */
    public Client client() {
        if (client == null) {
            client = new Client(Endpoint.find(env()), env());
        }
        return client;
    }

    /** Prints the page of a list that {@code --limit} and {@code --before} choose. */
    public <T> void listPage(
            String path, @Nullable Long limit, @Nullable Long before, Class<T> type, Function<List<T>, Table> view) {
        listPage(name, path, limit, before, type, view);
    }

    /** Prints one page of a list. The hint for the next page tells the user to type {@code command}. */
    public <T> void listPage(
            String command,
            String path,
            @Nullable Long limit,
            @Nullable Long before,
            Class<T> type,
            Function<List<T>, Table> view) {
        Reply reply = client().get(Client.route(
                path, new Fields().with("limit", limit).with("before", before).json()));
        JsonNode next = reply.echo(out, JsonNode.class).path("nextBefore");
        List<T> items = reply.list("items", type);
        if (items.isEmpty()) {
            out.line(path.endsWith("s") ? "There are no " + path.substring(1) + "." : "Nothing is recorded yet.");
        } else {
            out.table(view.apply(items));
        }
        if (next.isNumber()) {
            out.line(Style.FAINT.of("Older ones: belfry " + command + " --before " + next.asLong()));
        }
    }
}
