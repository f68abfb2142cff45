package dev.belfry.http.ports;

import dev.belfry.common.text.Text;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.SocketChannel;
import java.nio.file.NoSuchFileException;
import java.util.function.Consumer;
import org.apache.coyote.http11.Http11NioProtocol;
import org.apache.tomcat.util.net.NioEndpoint;

/**
 * An HTTP protocol handler that sleeps while it is idle. By default each Tomcat connector wakes three threads a second
 * to look for timeouts, on cores that jobs are using.
 */
public final class QuietProtocol extends Http11NioProtocol {
    /** An idle connection is closed up to this much after its timeout. */
    private static final long SELECTOR_TIMEOUT_MS = 10_000;

    public QuietProtocol() {
        super(new Endpoint());
        setSelectorTimeout(SELECTOR_TIMEOUT_MS);
    }

    /**
     * {@code listener} sees each connection before Tomcat reads from it. No other connection is accepted until it
     * returns.
     */
    void onAccept(Consumer<SocketChannel> listener) {
        ((Endpoint) getEndpoint()).listener = listener;
    }

    /** {@code listener} is called if the configured port is taken, and a free loopback port is used instead. */
    void onTaken(Consumer<TakenPorts.Taken> listener) {
        ((Endpoint) getEndpoint()).taken = listener;
    }

    /** Starts the once-a-second timer only if an asynchronous request is waiting. Tomcat calls this each minute. */
    @Override
    protected void startAsyncTimeout() {
        if (getWaitingProcessorCount() > 0) {
            super.startAsyncTimeout();
        }
    }

    private static final class Endpoint extends NioEndpoint {
        private Consumer<SocketChannel> listener = channel -> {};
        private Consumer<TakenPorts.Taken> taken = port -> {};

        @Override
        protected void initServerSocket() throws Exception {
            try {
                super.initServerSocket();
            } catch (BindException refused) {
                int port = getPort();
                if (getUnixDomainSocketPath() != null || !hasItsAddress()) {
                    throw refused;
                }
                doCloseServerSocket();
                setAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
                setPort(0);
                super.initServerSocket();
                taken.accept(new TakenPorts.Taken(port, Text.cause(refused), getLocalPort()));
            }
        }

        /**
         * Whether the node has the configured address. Early in a boot it may not, and the start should then fail, so
         * that systemd tries again.
         */
        private boolean hasItsAddress() {
            try (ServerSocket any = new ServerSocket(0, 1, getAddress())) {
                return any.isBound();
            } catch (IOException notThisNodes) {
                return false;
            }
        }

        @Override
        protected boolean setSocketOptions(SocketChannel channel) {
            listener.accept(channel);
            return super.setSocketOptions(channel);
        }

        @Override
        protected void doCloseServerSocket() throws IOException {
            try {
                super.doCloseServerSocket();
            } catch (NoSuchFileException alreadyRemoved) {
                // Tomcat removes a Unix socket's name as a graceful stop begins, and again as it ends.
            }
        }
    }
}
