package dev.belfry.shell.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.Json;
import dev.belfry.common.text.Text;
import dev.belfry.shell.exit.Exit;
import dev.belfry.shell.exit.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import javax.net.ssl.SSLException;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.impl.io.HttpRequestExecutor;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.node.ObjectNode;

/**
 * The REST API. Routes are relative to {@code /api/v1}, and any answer but success is thrown as a {@link Failure}.
 * It follows no redirect and repeats no request.
 */
public final class Client {
    private static final int READ_TIMEOUT_S = 60;

    /** The timeout is long because an apply may queue behind others, and then prove every mode on every device. */
    private static final int WRITE_TIMEOUT_S = 1800;

    private static final int ANSWER_BYTES_MAX = 64 << 20;

    private static final int PIECE_BYTES = 64 << 10;

    /**
     * A larger body is sent with Expect: 100-continue. Over TCP the service hangs up on a wrong token, and a client
     * that is still writing would see a broken pipe in place of the refusal.
     */
    private static final int UNASKED_BYTES_MAX = 16 << 10;

    private final Endpoint endpoint;
    private final Map<String, String> env;

    public Client(Endpoint endpoint, Map<String, String> env) {
        this.endpoint = endpoint;
        this.env = env;
    }

    /** Returns {@code path} with {@code fields} as its query string. */
    public static String route(String path, ObjectNode fields) {
        return fields.isEmpty()
                ? path
                : fields.propertyStream()
                        .map(field ->
                                field.getKey() + "=" + encode(field.getValue().asString()))
                        .collect(Collectors.joining("&", path + "?", ""));
    }

    public URI url() {
        return endpoint.url();
    }

    public Reply get(String route) {
        return send("GET", route, new byte[0], Map.of());
    }

    /** Sends {@code body} as JSON, or as it is if it is bytes. */
    public Reply post(String route, Object body) {
        return send("POST", route, body, Map.of());
    }

    public Reply delete(String route) {
        return send("DELETE", route, new byte[0], Map.of());
    }

    public Reply send(String method, String route, Object body, Map<String, String> headers) {
        return exchange(method, route, body, headers, entity -> new Reply(bytes(entity)));
    }

    /** Hands an answer of any size to {@code sink} a piece at a time. */
    public void download(String method, String route, Consumer<ByteBuffer> sink) {
        exchange(method, route, new byte[0], Map.of(), entity -> {
            InputStream answer = requireNonNull(entity).getContent();
            for (byte[] piece = answer.readNBytes(PIECE_BYTES);
                    piece.length > 0;
                    piece = answer.readNBytes(PIECE_BYTES)) {
                sink.accept(ByteBuffer.wrap(piece));
            }
            return entity;
        });
    }

    private interface Success<T> {
        T read(@Nullable HttpEntity entity) throws IOException;
    }

    private <T> T exchange(String method, String route, Object body, Map<String, String> headers, Success<T> success) {
        byte[] content = body instanceof byte[] bytes ? bytes : Json.MAPPER.writeValueAsBytes(body);
        ClassicHttpRequest request = request(method, route, content);
        headers.forEach(request::setHeader);
        boolean mayHaveActed = false;
        try (Socket socket = endpoint.socket() == null ? Sockets.open(url(), env) : new UnixSocket(endpoint.socket());
                DefaultBHttpClientConnection connection = new DefaultBHttpClientConnection(Http1Config.DEFAULT)) {
            socket.setSoTimeout((method.equals("GET") ? READ_TIMEOUT_S : WRITE_TIMEOUT_S) * 1000);
            connection.bind(socket);
            mayHaveActed = !method.equals("GET");
            ClassicHttpResponse response =
                    new HttpRequestExecutor().execute(request, connection, HttpCoreContext.create());
            if (response.getCode() / 100 != 2) {
                throw refusal(response.getCode(), bytes(response.getEntity()));
            }
            return success.read(response.getEntity());
        } catch (IOException | HttpException e) {
            if (Thread.interrupted()) {
                throw new CancellationException();
            }
            throw mayHaveActed ? unanswered(e) : unreachable(e);
        }
    }

    private static byte[] bytes(@Nullable HttpEntity entity) throws IOException {
        return entity == null ? new byte[0] : EntityUtils.toByteArray(entity, ANSWER_BYTES_MAX);
    }

    private ClassicHttpRequest request(String method, String route, byte[] content) {
        ClassicHttpRequest request = new BasicClassicHttpRequest(method, "/");
        request.setPath(url().getRawPath() + "/api/v1" + route);
        request.setHeader("Host", url().getRawAuthority());
        request.setHeader("Connection", "close");
        request.setHeader("Authorization", "Bearer " + endpoint.token());
        request.setHeader("X-Belfry-User", encode(login()));
        if (!method.equals("GET")) {
            request.setHeader("Content-Type", "application/json");
            request.setHeader("Content-Length", content.length);
            request.setEntity(new ByteArrayEntity(content, ContentType.APPLICATION_JSON));
            if (content.length > UNASKED_BYTES_MAX && endpoint.socket() == null) {
                request.setHeader("Expect", "100-continue");
            }
        }
        return request;
    }

    /** The user name for the history. Under sudo, it is the name of the person who ran sudo. */
    private String login() {
        return Endpoint.setting(env, "SUDO_USER").orElse(System.getProperty("user.name"));
    }

    private Failure refusal(int status, byte[] answer) {
        Failure foreign = Failure.unreachable(
                url() + " answered with HTTP status " + status + ", and not as Belfry does.",
                "Check BELFRY_URL: the port, and whether it should be https.");
        try {
            Reply reply = new Reply(answer);
            List<Finding> findings = reply.list("findings", Finding.class);
            return findings.isEmpty() ? foreign : new Failure(Exit.FAILED, findings, (ObjectNode) reply.json());
        } catch (Failure | JacksonException notAProblem) {
            return foreign;
        }
    }

    private Failure unanswered(Exception e) {
        return Failure.unreachable(
                url() + " took the request and gave no answer: " + Text.cause(e) + ".",
                "It may have been carried out. Check belfry history or belfry runs before repeating it.");
    }

    private Failure unreachable(Exception e) {
        String fix = e instanceof SSLException
                ? "For a private CA set BELFRY_CA_FILE, and use a host name that the certificate has."
                : e instanceof SocketTimeoutException
                        ? "Check that the service is not stopped or overloaded."
                        : "Check that the service is running, and BELFRY_URL if it is set.";
        return Failure.unreachable("Cannot reach " + url() + ": " + Text.cause(e) + ".", fix);
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
