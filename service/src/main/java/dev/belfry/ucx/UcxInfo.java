package dev.belfry.ucx;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.springframework.util.FileSystemUtils;

/** Runs a {@code ucx_info} with a scrubbed environment, an empty HOME and an empty directory. */
record UcxInfo(Path program, Path scratch, Duration timeout) {
    /** What it prints, given {@code config} as the ucx.conf in UCX_CONFIG_DIR. */
    String run(String flag, byte[] config) throws IOException {
        Path sandbox = Files.createTempDirectory(scratch, "ucx");
        try {
            Path empty = Files.createDirectory(sandbox.resolve("empty"));
            Path output = sandbox.resolve("output");
            Files.write(sandbox.resolve("ucx.conf"), config);
            ProcessBuilder builder = new ProcessBuilder(program.toString(), flag)
                    .directory(empty.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile());
            builder.environment().keySet().retainAll(Set.of("PATH", "LD_LIBRARY_PATH"));
            builder.environment().putAll(Map.of("HOME", empty.toString(), "UCX_CONFIG_DIR", sandbox.toString()));
            finish(builder.start());
            try (InputStream in = Files.newInputStream(output)) {
                return new String(in.readNBytes(4 << 20), UTF_8);
            }
        } finally {
            FileSystemUtils.deleteRecursively(sandbox);
        }
    }

    private void finish(Process process) throws IOException {
        try {
            process.getOutputStream().close();
            if (!process.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
                throw new IOException("it did not finish in " + timeout.toSeconds() + " s");
            } else if (process.exitValue() != 0) {
                throw new IOException("it exited with status " + process.exitValue());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("it was interrupted", e);
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
    }
}
