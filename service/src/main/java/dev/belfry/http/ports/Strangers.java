package dev.belfry.http.ports;

import dev.belfry.http.security.Tokens;
import java.io.IOException;
import java.net.Socket;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.connector.CoyoteAdapter;
import org.apache.coyote.ActionCode;
import org.apache.coyote.Request;
import org.apache.coyote.Response;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/**
 * Limits what a TCP connection may hold until it shows a token: one request, no body, and a fixed time in all. Tomcat's
 * own timeouts start again with each byte, so they cannot do that. This is an adapter and not a valve because Tomcat
 * answers some requests, such as {@code OPTIONS *}, before any valve, and then waits for their bodies.
 */
final class Strangers extends CoyoteAdapter {
    /**
     * How many connections may be waiting to send a request: half of server.tomcat.max-connections. Past that, the
     * oldest is closed.
     */
    private static final int WAITING_MAX = 512;

    /**
     * No connection is closed to make room until it is this old, so that a flood can neither push honest callers out
     * nor keep the CPU busy.
     */
    private static final Duration GRACE = Duration.ofMillis(500);

    private record Stranger(SocketChannel channel, long acceptedNs, Future<?> deadline) {}

    private final Tokens tokens;
    private final Duration timeout;
    private final Supplier<ScheduledExecutorService> timer;

    /** The connections that have yet to send a request, by remote address and port, oldest first. */
    private final Map<String, Stranger> waiting = new LinkedHashMap<>();

    Strangers(Connector connector, Tokens tokens, Duration timeout, Supplier<ScheduledExecutorService> timer) {
        super(connector);
        this.tokens = tokens;
        this.timeout = timeout;
        this.timer = timer;
    }

    void accepted(SocketChannel channel) {
        Socket socket = channel.socket();
        String peer = socket.getInetAddress().getHostAddress() + " " + socket.getPort();
        dismiss(remove(peer));
        Stranger oldest = oldestIfFull();
        if (oldest != null && oldest.channel().isOpen()) {
            LockSupport.parkNanos(oldest.acceptedNs() + GRACE.toNanos() - System.nanoTime());
        }
        Future<?> deadline = timer.get().schedule(() -> hangUp(channel), timeout.toMillis(), TimeUnit.MILLISECONDS);
        add(peer, new Stranger(channel, System.nanoTime(), deadline));
    }

    @Override
    public void service(Request request, Response response) throws Exception {
        request.action(ActionCode.REQ_HOST_ADDR_ATTRIBUTE, request);
        request.action(ActionCode.REQ_REMOTEPORT_ATTRIBUTE, request);
        Stranger stranger = remove(request.remoteAddr() + " " + request.getRemotePort());
        if (tokens.roleOfBearer(request.getHeader(HttpHeaders.AUTHORIZATION)).isPresent()) {
            liftDeadline(stranger);
            super.service(request, response);
            return;
        }
        response.setHeader(HttpHeaders.CONNECTION, "close");
        try {
            super.service(request, response);
        } finally {
            request.action(ActionCode.DISABLE_SWALLOW_INPUT, null);
            liftDeadline(stranger);
        }
    }

    private synchronized void add(String peer, Stranger stranger) {
        Stranger oldest = oldestIfFull();
        if (oldest != null) {
            waiting.values().remove(oldest);
            dismiss(oldest);
        }
        waiting.put(peer, stranger);
    }

    private synchronized @Nullable Stranger remove(String peer) {
        return waiting.remove(peer);
    }

    private synchronized @Nullable Stranger oldestIfFull() {
        return waiting.size() < WAITING_MAX ? null : waiting.values().iterator().next();
    }

    private static void liftDeadline(@Nullable Stranger stranger) {
        if (stranger != null) {
            stranger.deadline().cancel(false);
        }
    }

    private static void dismiss(@Nullable Stranger stranger) {
        if (stranger != null) {
            liftDeadline(stranger);
            hangUp(stranger.channel());
        }
    }

    /** Shuts the socket down. Tomcat's read or write then fails at once, and Tomcat frees the connection itself. */
    private static void hangUp(SocketChannel channel) {
        try {
            channel.shutdownInput().shutdownOutput();
        } catch (IOException alreadyClosed) {
            // The connection is already gone.
        }
    }
}
