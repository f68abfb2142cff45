package dev.belfry.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.common.text.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Runs a program to its end, with a deadline. */
public final class Command {
    public record Result(int status, String out, String err) {
        public JsonNode json() {
            return Json.MAPPER.readTree(out);
        }

        /** Standard output, once the exit status is known to be 0. */
        public String ok() {
            assertThat(status).as("exit status, after:%n%s%s", out, err).isZero();
            return out;
        }
    }

    private final ProcessBuilder builder;

    private Command(List<String> line) {
        builder = new ProcessBuilder(line);
        builder.environment().keySet().removeIf(name -> name.matches("(UCX|MLX5|BELFRY|KUBERNETES|HELM)_.*"));
        // No test may ever reach the cluster of whoever runs it.
        builder.environment().put("KUBECONFIG", "/dev/null");
    }

    /** Collections among the words are spliced in. */
    public static Command of(Object... words) {
        return new Command(spliced(Arrays.asList(words)).toList());
    }

    private static Stream<String> spliced(Object word) {
        return word instanceof Collection<?> many
                ? many.stream().flatMap(Command::spliced)
                : Stream.of(String.valueOf(word));
    }

    public Command env(String name, Object value) {
        builder.environment().put(name, value.toString());
        return this;
    }

    public Command in(Path directory) {
        builder.directory(directory.toFile());
        return this;
    }

    /** Starts it in the background, with its output in {@code log}. The caller ends it. */
    public Process start(Path log) throws IOException {
        return builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    }

    public Result run() {
        try {
            Process process = builder.start();
            process.getOutputStream().close();
            CompletableFuture<String> out = drain(process.getInputStream());
            CompletableFuture<String> err = drain(process.getErrorStream());
            if (!process.waitFor(5, TimeUnit.MINUTES)) {
                process.descendants().forEach(ProcessHandle::destroyForcibly);
                process.destroyForcibly();
                throw new AssertionError(builder.command() + " did not end");
            }
            return new Result(process.exitValue(), out.join(), err.join());
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(builder.command() + " could not run", e);
        }
    }

    private static CompletableFuture<String> drain(InputStream stream) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try (stream) {
                        return new String(stream.readAllBytes(), UTF_8);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                task -> new Thread(task).start());
    }
}
