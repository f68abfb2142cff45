package dev.belfry.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** Relays TCP between two loopback ports, and can stop as a network does that drops packets: with no reset, and no end. */
public final class SilentProxy implements AutoCloseable {
    private final ServerSocket listener;
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();

    /** A connection is relayed only in the period in which it was made, and never in an odd one. */
    private final AtomicInteger period = new AtomicInteger();

    public SilentProxy(int target) throws IOException {
        this(0, target);
    }

    /** Listens on {@code port}, as when it takes the place of a proxy that was closed. */
    public SilentProxy(int port, int target) throws IOException {
        listener = new ServerSocket(port, 50, InetAddress.getLoopbackAddress());
        inBackground(() -> {
            while (true) {
                Socket client = listener.accept();
                sockets.add(client);
                int made = period.get();
                if (made % 2 == 0) {
                    inBackground(() -> connect(client, target, made));
                }
            }
        });
    }

    private void connect(Socket client, int target, int made) throws IOException {
        Socket server;
        try {
            server = new Socket(InetAddress.getLoopbackAddress(), target);
        } catch (IOException away) {
            client.close();
            return;
        }
        sockets.add(server);
        inBackground(() -> relay(server, client, made));
        relay(client, server, made);
    }

    private void relay(Socket from, Socket to, int made) throws IOException {
        byte[] buffer = new byte[16384];
        try {
            from.setTcpNoDelay(true);
            for (int length; (length = from.getInputStream().read(buffer)) > 0 && period.get() == made; ) {
                to.getOutputStream().write(buffer, 0, length);
            }
        } finally {
            if (period.get() == made) {
                to.close();
            }
        }
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** Nothing passes from now on. */
    public void stopForwarding() {
        period.updateAndGet(now -> now | 1);
    }

    /** New connections work again. The earlier ones stay open and dead. */
    public void resume() {
        period.updateAndGet(now -> now + now % 2);
    }

    private interface Work {
        void run() throws IOException;
    }

    private static void inBackground(Work work) {
        Thread thread = new Thread(
                () -> {
                    try {
                        work.run();
                    } catch (IOException closed) {
                        // One end has gone, which ends this thread's job.
                    }
                },
                "silent-proxy");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
