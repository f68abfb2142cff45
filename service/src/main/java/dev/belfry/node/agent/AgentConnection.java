package dev.belfry.node.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belfry.common.text.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** One conversation in JSON lines. Every wait has a deadline, and an interrupt ends it. */
final class AgentConnection implements AutoCloseable {
    private static final int LINE_BYTES_MAX = 4 << 20;

    private final SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX);
    private final Selector selector = Selector.open();
    private final ByteBuffer unread = ByteBuffer.allocate(8192).flip();
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();

    AgentConnection() throws IOException {}

    void connect(Path socket) throws IOException {
        // The channel is non-blocking, so that connecting to a full backlog fails instead of hanging.
        channel.configureBlocking(false);
        channel.connect(UnixDomainSocketAddress.of(socket));
    }

    void send(JsonNode message, Duration timeout) throws IOException, InterruptedException {
        ByteBuffer bytes = ByteBuffer.wrap((message + "\n").getBytes(UTF_8));
        long deadline = System.nanoTime() + timeout.toNanos();
        while (channel.write(bytes) >= 0 && bytes.hasRemaining()) {
            waitFor(SelectionKey.OP_WRITE, deadline);
        }
    }

    /** The next message. After a {@link SocketTimeoutException} it may be called again. */
    JsonNode receive(Duration timeout) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (!takeLine()) {
            int count = channel.read(unread.clear());
            unread.flip();
            if (count < 0) {
                throw new IOException("it closed the connection");
            } else if (count == 0) {
                waitFor(SelectionKey.OP_READ, deadline);
            }
        }
        try {
            return Json.MAPPER.readTree(line.toByteArray());
        } catch (JacksonException e) {
            throw new IOException("it sent a line that is not JSON", e);
        } finally {
            line.reset();
        }
    }

    private boolean takeLine() throws IOException {
        if (line.size() > LINE_BYTES_MAX) {
            throw new IOException("it sent a line of more than 4 MiB");
        }
        while (unread.hasRemaining()) {
            byte next = unread.get();
            if (next == '\n') {
                return true;
            }
            line.write(next);
        }
        return false;
    }

    private void waitFor(int operation, long deadline) throws IOException, InterruptedException {
        long leftMs = TimeUnit.NANOSECONDS.toMillis(deadline - System.nanoTime());
        if (leftMs <= 0) {
            throw new SocketTimeoutException("it does not answer");
        }
        channel.register(selector, operation);
        selector.select(key -> {}, leftMs);
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
    }

    @Override
    public void close() throws IOException {
        try (channel) {
            selector.close();
        }
    }
}
