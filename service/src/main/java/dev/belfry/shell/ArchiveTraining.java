package dev.belfry.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.belfry.common.text.Json;
import dev.belfry.shell.command.Session;
import dev.belfry.shell.terminal.Output;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.Writer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * Runs the common commands against recorded answers, so that the JVM can archive the classes that they load. The
 * launcher maps that archive instead of reading jars. Nothing here is printed, and no service is touched.
 */
public final class ArchiveTraining {
    private static final List<String> LINES = List.of(
            "status",
            "status --json",
            "config show",
            "config set --mmio-mode db",
            "history",
            "probe",
            "help",
            "help probe");

    private ArchiveTraining() {}

    public static void main(String[] arguments) throws IOException {
        Shell.silenceLibraries();
        Session.ofThisProcess(false);
        train();
    }

    /** Returns the highest exit status of the commands. It is not 0 if the recorded answers no longer fit them. */
    static int train() throws IOException {
        try (InputStream recording =
                        requireNonNull(ArchiveTraining.class.getResourceAsStream("recorded-answers.json"));
                ServerSocket server = new ServerSocket(0, 1, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}))) {
            JsonNode answers = Json.MAPPER.readTree(recording);
            new Thread(() -> serve(server, answers)).start();
            Output.Sink nowhere = new Output.Sink(new PrintWriter(Writer.nullWriter()), true, true);
            Map<String, String> env =
                    Map.of("BELFRY_URL", "http://127.0.0.1:" + server.getLocalPort(), "BELFRY_TOKEN", "none");
            Shell shell = new Shell(new Session(env, InputStream.nullInputStream(), nowhere, nowhere, false));
            return LINES.stream()
                    .mapToInt(line -> shell.execute(List.of(line.split(" "))))
                    .max()
                    .orElseThrow();
        }
    }

    private static void serve(ServerSocket server, JsonNode answers) {
        while (!server.isClosed()) {
            try (Socket socket = server.accept()) {
                BufferedReader request = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
                String body = answers.path(String.valueOf(request.readLine()).replaceAll("/api/v1| HTTP.*", ""))
                        .toString();
                String chunk = Integer.toHexString(body.length()) + "\r\n" + body + "\r\n";
                socket.getOutputStream()
                        .write(("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + chunk + "0\r\n\r\n")
                                .getBytes(UTF_8));
                request.transferTo(Writer.nullWriter());
            } catch (IOException closed) {
                return;
            }
        }
    }
}
