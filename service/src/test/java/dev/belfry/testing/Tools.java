package dev.belfry.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** Finds what the build made, and the real programs that tests run against. */
public final class Tools {
    public static final Path CHECKOUT =
            Path.of(System.getProperty("checkout", "..")).toAbsolutePath().normalize();

    /** The agent and the software NIC, as the native build stages them. */
    public static final Path STAGE = CHECKOUT.resolve("native-agent/target/stage");

    /** The distribution. Only tests named *IT run after it is assembled. */
    public static final Path DIST = CHECKOUT.resolve("target/belfry");

    private Tools() {}

    /** A program from a system package. */
    public static Path system(String name) {
        return require(Stream.of("/usr/bin", "/usr/sbin", "/usr/local/bin")
                .map(directory -> Path.of(directory, name))
                .filter(Files::isExecutable)
                .findFirst()
                .orElse(Path.of("/usr/bin", name)));
    }

    /** A program that scripts/setup installs in .tools, such as {@code tool("ucx-1.22", "ucx_info")}. */
    public static Path tool(String folder, String name) {
        return require(CHECKOUT.resolve(".tools").resolve(folder).resolve("bin").resolve(name));
    }

    /** An agent on the software NIC that no service supervises. {@code options} are the launcher's. */
    public static Process sidecarAgent(Path socket, String... options) throws IOException {
        return Command.of(sidecarCommand(socket, options)).start(socket.resolveSibling("agent.log"));
    }

    public static List<Object> sidecarCommand(Path socket, String... options) {
        List<Object> serve =
                List.of(STAGE.resolve("bin/belfry-agent"), "serve", "--socket", socket, "--exit-with-stdin");
        return List.of(STAGE.resolve("libexec/belfry-simulate"), "--loopback-only", List.of(options), "--", serve);
    }

    /** Fails the test with CI=true if {@code path} is missing, and elsewhere skips it by name. */
    public static Path require(Path path) {
        if (!Files.exists(path)) {
            String why = path + " is missing; make test installs it";
            if ("true".equals(System.getenv("CI"))) {
                throw new AssertionError(why);
            }
            Assumptions.abort(why);
        }
        return path;
    }
}
