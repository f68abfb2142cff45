package dev.belfry.node.agent;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Json;
import dev.belfry.common.text.Text;
import dev.belfry.model.machine.AgentInfo;
import dev.belfry.model.machine.AgentStatus;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The service's side of the agent's protocol. A call that cannot reach the agent is a 503 refusal. */
public final class Agent {
    /** The agent ships with the service, so this number, which both must have, is the only check of versions. */
    private static final int PROTOCOL = 2;

    /** The agent gives every worker a deadline; this is the backstop for an agent that does not. */
    private static final Duration REQUEST_MAX = Duration.ofMinutes(20);

    private final Path socket;
    private final Duration handshakeTimeout;
    private final Duration completionWait;
    private final @Nullable AgentProcess process;
    private final Sidecar sidecar;
    private volatile Sighting last = new Sighting(null, null, "it has not answered yet");

    private record Sighting(
            @Nullable Long pid,
            @Nullable String version,
            @Nullable String error) {}

    Agent(Path socket, AgentProperties properties, @Nullable AgentProcess process) {
        this.socket = socket;
        this.handshakeTimeout = properties.handshakeTimeout();
        this.completionWait = properties.completionWait();
        this.process = process;
        this.sidecar = new Sidecar(socket);
    }

    /** The agent as last seen. Never waits. */
    public AgentStatus status() {
        Sighting seen = last;
        return new AgentStatus(
                seen.error() == null ? AgentStatus.State.UP : AgentStatus.State.DOWN,
                process != null,
                seen.pid(),
                seen.version(),
                process == null ? sidecar.restarts() : process.restarts(),
                seen.error());
    }

    /** The agent now, after one handshake. */
    public AgentStatus ping() {
        try (AgentConnection connection = new AgentConnection()) {
            greet(connection);
        } catch (Refusal busy) {
            // An agent that answers "busy" has no room for another connection, but is alive.
            last = new Sighting(last.pid(), last.version(), null);
        } catch (IOException e) {
            lost(Text.cause(e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return status();
    }

    public AgentInfo info() {
        return read(call(Json.MAPPER.createObjectNode().put("type", "info"), done -> {}), AgentInfo.class);
    }

    /**
     * Has the agent carry out one run. Interrupting the thread cancels it.
     *
     * @param parameters a record whose fields are the request's; null ones are left out
     * @param progress told the share done, from 0 to 1
     * @throws CancellationException if the thread is interrupted
     */
    public <T> T run(String kind, Object parameters, Class<T> result, DoubleConsumer progress) {
        return read(call(runRequest(kind, parameters), progress), result);
    }

    static ObjectNode runRequest(String kind, Object parameters) {
        ObjectNode request = Json.MAPPER.valueToTree(parameters);
        return request.removeNulls().put("type", "run").put("kind", kind);
    }

    void lost(String cause) {
        last = new Sighting(null, last.version(), cause);
    }

    private JsonNode call(ObjectNode request, DoubleConsumer progress) {
        return talk(() -> {
            try (AgentConnection connection = new AgentConnection()) {
                begin(connection, request);
                return awaitResult(connection, progress);
            }
        });
    }

    /** Greets the agent, and sends it the request. */
    void begin(AgentConnection connection, ObjectNode request) throws IOException, InterruptedException {
        // Every run but the trial job polls the card for completions, and is told how long to wait for one. The trial
        // job has its own timeout.
        if (request.has("kind") && !request.path("kind").asString("").equals("job") && !request.has("waitMs")) {
            request.put("waitMs", completionWait.toMillis());
        }
        greet(connection);
        send(connection, request);
    }

    void send(AgentConnection connection, JsonNode message) throws IOException, InterruptedException {
        connection.send(message, handshakeTimeout);
    }

    interface Step<T> {
        T take() throws IOException, InterruptedException;
    }

    /** Turns an interrupt into a cancellation, and a broken connection into a refusal. */
    <T> T talk(Step<T> step) {
        try {
            return step.take();
        } catch (InterruptedException | ClosedByInterruptException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        } catch (IOException e) {
            lost(Text.cause(e));
            throw unavailable(Text.cause(e));
        }
    }

    private void greet(AgentConnection connection) throws IOException, InterruptedException {
        connection.connect(socket);
        connection.send(
                Json.MAPPER.createObjectNode().put("type", "hello").put("protocol", PROTOCOL), handshakeTimeout);
        JsonNode hello;
        try {
            hello = connection.receive(handshakeTimeout);
        } catch (SocketTimeoutException e) {
            if (process != null) {
                process.kill();
            }
            throw e;
        }
        if (hello.path("code").asString("").equals("busy")) {
            throw refusal(hello);
        } else if (!hello.path("type").asString("").equals("hello")
                || hello.path("protocol").asInt(0) != PROTOCOL) {
            throw new IOException("it is of another version, and does not speak protocol " + PROTOCOL + ": "
                    + Text.quote(hello.path("message").asString(hello.toString())));
        }
        last = new Sighting(hello.path("pid").asLong(0), hello.path("version").asString(""), null);
    }

    /** Waits for the run's result. For a peer run, the first call returns the whole offer message instead. */
    JsonNode awaitResult(AgentConnection connection, DoubleConsumer progress) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + REQUEST_MAX.toNanos();
        while (System.nanoTime() - deadline < 0) {
            JsonNode message;
            try {
                message = connection.receive(handshakeTimeout);
            } catch (SocketTimeoutException silence) {
                // A queued run sends nothing until its turn, so a ping tells it apart from an agent that hangs.
                if (ping().up()) {
                    continue;
                }
                throw silence;
            }
            switch (message.path("type").asString("")) {
                case "result" -> {
                    return message.path("result");
                }
                case "offer" -> {
                    return message;
                }
                case "error" -> throw refusal(message);
                case "progress" ->
                    progress.accept(message.path("done").asDouble(0)
                            / Math.max(1, message.path("total").asDouble(1)));
                default -> throw new IOException("it sent a message of no known type");
            }
        }
        throw new SocketTimeoutException("it gave no result in " + REQUEST_MAX.toMinutes() + " minutes");
    }

    private <T> T read(JsonNode result, Class<T> type) {
        try {
            return Json.MAPPER.treeToValue(result, type);
        } catch (JacksonException e) {
            throw unavailable("its answer cannot be read: " + Text.printable(e.getOriginalMessage()));
        }
    }

    private Refusal refusal(JsonNode error) {
        String message = Text.printable(error.path("message").asString(""));
        return switch (error.path("code").asString("")) {
            case "busy" ->
                Refusal.Kind.BUSY.refusal(
                        Code.BUSY, message, "Try again shortly, or find the run with belfry runs and cancel it.");
            case "bad_request" -> Refusal.of(Code.BAD_VALUE, message, "Correct the request.");
            default -> unavailable(message);
        };
    }

    private Refusal unavailable(String cause) {
        String fix = process == null
                ? "Start belfry-agent serve, from the same release as the service, on that socket."
                : "The service restarts it: try again shortly. Its log has the agent's last words.";
        return Refusal.Kind.UNAVAILABLE.refusal(
                Code.AGENT_UNAVAILABLE, "The agent at " + socket + " is away: " + cause + ".", fix);
    }
}
