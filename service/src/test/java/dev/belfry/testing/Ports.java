package dev.belfry.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Loopback ports for servers that have yet to start. */
public final class Ports {
    private static final List<Socket> RESERVED = new CopyOnWriteArrayList<>();

    private Ports() {}

    /**
     * The port stays bound, with nothing listening, so Linux gives it to nobody who asks for a free one. A server that
     * names it and sets SO_REUSEADDR, as sshd and those in Go and Java do, can still listen on it.
     */
    public static int reserve() {
        try {
            Socket socket = new Socket();
            RESERVED.add(socket);
            socket.setReuseAddress(true);
            socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
