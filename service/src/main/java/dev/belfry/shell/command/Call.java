package dev.belfry.shell.command;

import static java.util.Objects.requireNonNull;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.input.TypedText;
import dev.belfry.common.text.Json;
import dev.belfry.common.text.Text;
import dev.belfry.shell.client.Client;
import dev.belfry.shell.client.Endpoint;
import dev.belfry.shell.client.Reply;
import dev.belfry.shell.exit.Exit;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.parsing.Param;
import dev.belfry.shell.parsing.Params;
import dev.belfry.shell.parsing.Syntax;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Style;
import dev.belfry.shell.terminal.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.CommandRegistry;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One use of a command: its arguments, its output and the way to the service. */
public final class Call {
    private final CommandContext context;
    private final Session session;
    private final Output out;
    private @Nullable Client client;
    private int exitStatus = Exit.OK;

    private Call(CommandContext context) {
        this.context = context;
        session = (Session) context.inputReader();
        out = session.output(!Param.JSON.in(context.parsedInput()).isEmpty());
    }

    /** What Spring Shell executes. Whatever {@code handler} throws becomes findings and an exit status. */
    public static Consumer<CommandContext> to(Consumer<Call> handler) {
        return context -> {
            Call call = new Call(context);
            int status = call.session.interactive() ? Interrupts.during(() -> call.run(handler)) : call.run(handler);
            if (status != Exit.OK) {
                throw new Exit(status);
            }
        };
    }

    private int run(Consumer<Call> handler) {
        try {
            handler.accept(this);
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

    /** Fails if any of them is an error. */
    public void failOn(List<Finding> findings) {
        failIf(Finding.anyError(findings));
    }

    public String name() {
        return context.parsedInput().commandName();
    }

    public CommandRegistry registry() {
        return context.commandRegistry();
    }

    public <T> Optional<T> get(Param<T> param) {
        return all(param).stream().findFirst();
    }

    /** The value of a required parameter. */
    public <T> T require(Param<T> param) {
        return get(param).orElseThrow();
    }

    public <T> List<T> all(Param<T> param) {
        return param.in(context.parsedInput());
    }

    public boolean has(Param<?> param) {
        return !all(param).isEmpty();
    }

    /** As {@link #fields(List)}, of all the command's own parameters. */
    public ObjectNode fields() {
        return fields(
                Syntax.of(requireNonNull(registry().getCommandByName(name()))).params());
    }

    /** The parameters that were given, as a JSON object: {@code --mmio-mode db} is {@code "mmioMode": "db"}. */
    public ObjectNode fields(List<Param<?>> params) {
        ObjectNode fields = Json.MAPPER.createObjectNode();
        for (Param<?> param : params) {
            if (has(param)) {
                Object value = param.is(Param.Trait.REPEATABLE) ? all(param) : require(param);
                fields.set(param.field(), Json.MAPPER.valueToTree(value));
            }
        }
        return fields;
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

    public static Failure unreadableInput(IOException e) {
        return Failure.of(Code.UNREADABLE, "Cannot read standard input: " + Text.cause(e) + ".", "Name a file.");
    }

    public Output out() {
        return out;
    }

    public Map<String, String> env() {
        return session.env();
    }

    /** Finds the service at its first use, so that a command that never asks needs none. */
    public Client client() {
        if (client == null) {
            client = new Client(Endpoint.find(env()), env());
        }
        return client;
    }

    /** Prints the page of a list that {@link Params#LIMIT} and {@link Params#BEFORE} choose. */
    public <T> void listPage(String path, Class<T> type, Function<List<T>, Table> view) {
        Reply reply = client().get(Client.route(path, fields(List.of(Params.LIMIT, Params.BEFORE))));
        JsonNode next = reply.echo(out, JsonNode.class).path("nextBefore");
        List<T> items = reply.list("items", type);
        if (items.isEmpty()) {
            out.line("There are no " + path.substring(1) + ".");
        } else {
            out.table(view.apply(items));
        }
        if (next.isNumber()) {
            out.line(Style.FAINT.of("Older ones: belfry " + name() + " --before " + next.asLong()));
        }
    }
}
