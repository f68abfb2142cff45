package dev.belfry.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A Prometheus program that serves HTTP on a free loopback port. */
public record Daemon(Process process, Api api) implements AutoCloseable {
    /** @param readyPath answers 200 once it is ready */
    public static Daemon start(String program, Path directory, String readyPath, Object... arguments)
            throws IOException {
        Path log = directory.resolve(program + ".log");
        Process process = Command.of(
                        Tools.tool("prometheus", program), "--web.listen-address=127.0.0.1:0", List.of(arguments))
                .start(log);
        try {
            Pattern listening = Pattern.compile("\"Listening on\" address=(127\\.0\\.0\\.1:\\d+)");
            Matcher address = await().atMost(Duration.ofMinutes(2))
                    .until(() -> listening.matcher(Api.read(log)), each -> each.find() || !process.isAlive());
            assertThat(process.isAlive()).as(Api.read(log)).isTrue();
            Api api = new Api("http://" + address.group(1), null, Map.of());
            await().atMost(Duration.ofMinutes(2)).until(() -> api.get(readyPath).status() == 200);
            return new Daemon(process, api);
        } catch (RuntimeException | AssertionError e) {
            process.destroyForcibly();
            throw e;
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
