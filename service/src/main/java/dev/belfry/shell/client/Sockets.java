package dev.belfry.shell.client;

import dev.belfry.common.input.TypedText;
import dev.belfry.common.text.Text;
import dev.belfry.shell.exit.Failure;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.apache.hc.core5.ssl.SSLContexts;

/** Connects to the service, never through a proxy. An interrupt ends any wait on the socket. */
final class Sockets {
    private static final int CONNECT_TIMEOUT_MS = 10_000;

    private Sockets() {}

    static Socket open(URI url, Map<String, String> env) throws IOException {
        boolean tls = url.getScheme().equals("https");
        InetSocketAddress address =
                new InetSocketAddress(url.getHost(), url.getPort() >= 0 ? url.getPort() : tls ? 443 : 80);
        if (address.isUnresolved()) {
            throw new UnknownHostException("unknown host");
        }
        Socket socket = SocketChannel.open().socket();
        try {
            socket.connect(address, CONNECT_TIMEOUT_MS);
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(CONNECT_TIMEOUT_MS);
            return tls ? Tls.secure(socket, url.getHost(), env) : socket;
        } catch (IOException | RuntimeException e) {
            socket.close();
            throw e;
        }
    }

    /** TLS is in a class of its own, so that a plain HTTP call loads no TLS classes. */
    private static final class Tls {
        static Socket secure(Socket plain, String host, Map<String, String> env) throws IOException {
            SSLSocket socket =
                    (SSLSocket) context(env).getSocketFactory().createSocket(plain, host, plain.getPort(), true);
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            socket.setSSLParameters(parameters);
            socket.startHandshake();
            return socket;
        }

        private static SSLContext context(Map<String, String> env) throws IOException {
            Optional<String> caFile = Endpoint.setting(env, "BELFRY_CA_FILE");
            try {
                return caFile.isEmpty()
                        ? SSLContext.getDefault()
                        : trusting(TypedText.readBytes(Path.of(caFile.get())));
            } catch (GeneralSecurityException e) {
                throw Failure.usage(
                        "BELFRY_CA_FILE holds no certificate: " + Text.cause(e) + ".", "Name your CA's PEM file.");
            }
        }

        private static SSLContext trusting(byte[] pem) throws GeneralSecurityException, IOException {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate each :
                    CertificateFactory.getInstance("X.509").generateCertificates(new ByteArrayInputStream(pem))) {
                store.setCertificateEntry("ca" + store.size(), each);
            }
            if (store.size() == 0) {
                throw new GeneralSecurityException("it is empty");
            }
            return SSLContexts.custom().loadTrustMaterial(store, null).build();
        }
    }
}
