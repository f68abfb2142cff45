package dev.belfry.shell.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Output.Sink;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A command's environment and its three streams.
 *
 * @param interactive whether Ctrl-C must end the command and spare the process
 */
public record Session(Map<String, String> env, InputStream in, Sink out, Sink err, boolean interactive) {
    public static Session ofThisProcess(boolean interactive) {
        Map<String, String> env = System.getenv();
        return new Session(
                env, System.in, sink(FileDescriptor.out, 1, env), sink(FileDescriptor.err, 2, env), interactive);
    }

    public Output output(boolean json) {
        return new Output(out, err, json);
    }

    private static Sink sink(FileDescriptor descriptor, int number, Map<String, String> env) {
        boolean live = isTerminal(number) && !env.getOrDefault("TERM", "dumb").equals("dumb");
        PrintWriter writer = new PrintWriter(new OutputStreamWriter(new FileOutputStream(descriptor), UTF_8));
        return new Sink(writer, live, live && env.getOrDefault("NO_COLOR", "").isEmpty());
    }

    /** Whether a file descriptor is a terminal. {@code System.console()} cannot answer that for a single stream. */
    public static boolean isTerminal(int descriptor) {
        return Stream.of("/dev/pts/", "/dev/tty", "/dev/console").anyMatch(target(descriptor)::startsWith);
    }

    /**
     * Whether a write to standard output failed, as on a full disk. A pipe that its reader closed does not count, since
     * that is how {@code head} ends.
     */
    public boolean lostOutput() {
        return out.writer().checkError() && target(1).startsWith("/");
    }

    private static String target(int descriptor) {
        try {
            return Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor))
                    .toString();
        } catch (IOException noProc) {
            return "";
        }
    }
}
