package dev.belfry.shell.client;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.Channels;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;

/** Adapts a Unix socket to {@link Socket}. HttpCore needs that class, and Java offers it only for TCP. */
final class UnixSocket extends Socket implements ByteChannel {
    private final SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX);
    private final Selector selector = Selector.open();
    private int timeoutMs;

    UnixSocket(Path path) throws IOException {
        try {
            channel.configureBlocking(false);
            channel.connect(UnixDomainSocketAddress.of(path));
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
        await(SelectionKey.OP_READ);
        return channel.read(into);
    }

    @Override
    public int write(ByteBuffer from) throws IOException {
        await(SelectionKey.OP_WRITE);
        return channel.write(from);
    }

    /** Waits until the socket is ready, the timeout passes or the thread is interrupted. */
    private void await(int operation) throws IOException {
        channel.register(selector, operation);
        if (selector.select(ready -> {}, timeoutMs) == 0) {
            throw new SocketTimeoutException("timed out");
        }
    }

    @Override
    public InputStream getInputStream() {
        return Channels.newInputStream(this);
    }

    @Override
    public OutputStream getOutputStream() {
        return Channels.newOutputStream(this);
    }

    @Override
    public synchronized void setSoTimeout(int timeoutMs) {
        this.timeoutMs = timeoutMs;
    }

    @Override
    public boolean isOpen() {
        return channel.isOpen();
    }

    @Override
    public synchronized void close() throws IOException {
        try (channel) {
            selector.close();
        }
    }
}
