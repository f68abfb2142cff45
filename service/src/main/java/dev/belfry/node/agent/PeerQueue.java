package dev.belfry.node.agent;

import dev.belfry.common.text.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One end that the agent holds for another node while this connection stays open: a queue, or a trial job's rank. One
 * thread at a time may use it, and a call fails as {@link Agent#run} does.
 */
public final class PeerQueue implements AutoCloseable {
    private final Agent agent;
    private final AgentConnection connection;
    private @Nullable JsonNode first;

    private PeerQueue(Agent agent, AgentConnection connection) {
        this.agent = agent;
        this.connection = connection;
    }

    /**
     * Asks for the queue, and does not wait for it.
     *
     * @param parameters a record whose fields are the request's; null ones are left out
     */
    public static PeerQueue open(Agent agent, String kind, Object parameters) {
        ObjectNode request = Agent.runRequest(kind, parameters);

        PeerQueue queue = new PeerQueue(agent, agent.talk(AgentConnection::new));
        try {
            return agent.talk(() -> {
                agent.begin(queue.connection, request);
                return queue;
            });
        } catch (RuntimeException e) {
            queue.close();
            throw e;
        }
    }

    /** Waits until the queue is made. Null if it cannot be, and {@link #result} then says why. */
    public @Nullable JsonNode address() {
        JsonNode message = first();
        return message.path("type").asString("").equals("offer") ? message.get("address") : null;
    }

    /** Starts the traffic, and does not wait for it. */
    public void connect(JsonNode peerAddress) {
        agent.talk(() -> {
            agent.send(
                    connection,
                    Json.MAPPER.createObjectNode().put("type", "address").set("address", peerAddress));
            return this;
        });
    }

    /**
     * The result. If the queue is connected, this waits for the traffic to end; if it could not be made, the result
     * says why.
     */
    public JsonNode result() {
        return address() == null ? first() : next();
    }

    private JsonNode first() {
        if (first == null) {
            first = next();
        }
        return first;
    }

    private JsonNode next() {
        return agent.talk(() -> agent.awaitResult(connection, done -> {}));
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
