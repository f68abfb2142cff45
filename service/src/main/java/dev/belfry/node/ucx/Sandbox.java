package dev.belfry.node.ucx;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belfry.model.ucxconf.ConfFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.util.FileSystemUtils;

/** Runs UCX's programs with a deadline, a scrubbed environment, an empty HOME and an empty directory. */
record Sandbox(Path scratch, Duration timeout) {
    /**
     * The variables that Belfry always sets. Without them, a site's file could silence the errors, send them elsewhere,
     * or have a crash wait for a debugger.
     */
    static final Map<String, String> OWN =
            Map.of("UCX_LOG_LEVEL", "error", "UCX_LOG_FILE", "stdout", "UCX_HANDLE_ERRORS", "none");

    private static final int OUTPUT_BYTES_MAX = 4 << 20;

    /**
     * How a program ended.
     *
     * @param failure null if it exited with 0 in time
     */
    record Output(String text, @Nullable String failure) {
        String orThrow() throws IOException {
            if (failure != null) {
                throw new IOException(failure);
            }
            return text;
        }
    }

    /** Runs {@code command} with {@code config} as the ucx.conf in UCX_CONFIG_DIR. */
    Output run(List<String> command, byte[] config, Map<String, String> environment) throws IOException {
        Path box = Files.createTempDirectory(scratch, "ucx");
        try {
            Path empty = Files.createDirectory(box.resolve("empty"));
            Path output = box.resolve("output");
            Files.write(box.resolve(ConfFile.NAME), config);
            ProcessBuilder builder = new ProcessBuilder(command)
                    .directory(empty.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile());
            builder.environment().keySet().retainAll(Set.of("PATH", "LD_LIBRARY_PATH", "TMPDIR"));
            builder.environment().putAll(Map.of("HOME", empty.toString(), "UCX_CONFIG_DIR", box.toString()));
            builder.environment().putAll(OWN);
            builder.environment().putAll(environment);
            String failure = finish(builder.start());
            try (InputStream in = Files.newInputStream(output)) {
                return new Output(new String(in.readNBytes(OUTPUT_BYTES_MAX), UTF_8), failure);
            }
        } finally {
            FileSystemUtils.deleteRecursively(box);
        }
    }

    private @Nullable String finish(Process process) throws IOException {
        try {
            process.getOutputStream().close();
            if (!process.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
                return "it did not finish in " + timeout.toSeconds() + " s";
            }
            return process.exitValue() == 0 ? null : "it exited with status " + process.exitValue();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("it was interrupted", e);
        } finally {
            if (process.isAlive()) {
                process.descendants().forEach(ProcessHandle::destroyForcibly);
                process.destroyForcibly();
            }
        }
    }
}
