package dev.belfry.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.springframework.util.FileSystemUtils;

/**
 * A real job that Belfry did not write: a {@code ucx_perftest} server and client on two simulated nodes. Each has an IPC
 * namespace of its own, or they would use shared memory. They share a network namespace that has only loopback.
 *
 * @param perftest the program
 * @param node the software NIC's options for the client's node; the server's is healthy
 * @param cards how many each node has
 */
public record PerftestPair(Path perftest, int cards, List<String> node) {
    /** Small and large tagged messages, active messages, put, get and an atomic. */
    private static final String TESTS = """
            tag_small -t tag_bw -s 8 -n 700
            tag_large -t tag_bw -s 1048576 -n 3
            am -t ucp_am_bw -s 4096 -n 50
            put -t ucp_put_bw -s 65536 -n 20
            get -t ucp_get -s 65536 -n 5
            fetch_add -t ucp_fadd -s 8 -n 5
            """;

    /** A hung job spins, so its limit is in CPU time, which no load can stretch. The other limit is for one that sleeps. */
    private static final String SCRIPT = """
            ip link set lo up
            simulate=$1 perftest=$2 cards=$3
            shift 3
            ulimit -t %d -c 0
            rank() { timeout -s KILL 120 unshare --ipc "$simulate" --loopback-only --devices="$cards" "$@"; }
            rank --node=1 -- "$perftest" -b tests -w 1 -f >server.log 2>&1 &
            until grep -q ':3419 0*:0* 0A' /proc/net/tcp || ! kill -0 $! 2>/dev/null; do sleep 0.02; done
            rank --node=2 "$@" -- "$perftest" 127.0.0.1 -b tests -w 1 -f && wait $!
            """;

    private static final int CPU_SECONDS_MAX = 10;

    /** @param log what both printed */
    public record Result(boolean ran, String log) {}

    /** Runs it in {@code directory}, with these variables and no other of UCX's. */
    public Result run(Path directory, Map<String, String> environment) throws IOException {
        Files.writeString(Files.createDirectories(directory).resolve("tests"), TESTS);
        // When the script ends, so does its PID namespace, and with that a server whose client has failed.
        Command command = Command.of(
                        Tools.system("unshare"),
                        List.of("--user", "--map-root-user", "--net", "--pid", "--fork", "--mount-proc"),
                        List.of("bash", "-c", SCRIPT.formatted(CPU_SECONDS_MAX), "bash"),
                        Tools.STAGE.resolve("libexec/belfry-simulate"),
                        perftest,
                        cards,
                        node)
                .in(directory)
                .env("HOME", directory)
                .env("TMPDIR", directory)
                .env("PATH", Tools.system("ip").getParent() + ":/usr/bin:/bin")
                .env("UCX_MEM_BISTRO_GRACE_DURATION", "0");
        environment.forEach(command::env);
        Command.Result client = command.run();
        String log = client.out() + client.err() + Files.readString(directory.resolve("server.log"), ISO_8859_1);
        FileSystemUtils.deleteRecursively(directory);
        return new Result(client.status() == 0 && client.out().contains("fetch_add"), log);
    }
}
