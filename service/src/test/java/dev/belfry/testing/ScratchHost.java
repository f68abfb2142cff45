package dev.belfry.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Assumptions;

/**
 * A copy-on-write view of this system with processes of its own, where packages can be installed and daemons run. All
 * that it started ends with it, and it ends with this JVM. It shares /tmp.
 */
public record ScratchHost(Process holder, long init) implements AutoCloseable {
    /** The first process reaps orphans, and lasts as long as its input is open. */
    private static final String INIT = """
            hostname scratch
            rm -f /etc/hosts
            echo 127.0.0.1 localhost scratch >/etc/hosts
            echo ready
            while read -r; do :; done
            """;

    /** One whose network is a loopback interface of its own. */
    public static ScratchHost isolated(Path directory) throws IOException {
        ScratchHost host = start(directory, List.of("--net"));
        host.command(Tools.system("ip"), "link", "set", "lo", "up").run().ok();
        return host;
    }

    /** One that reaches the services of this JVM. */
    public static ScratchHost onOurLoopback(Path directory) throws IOException {
        return start(directory, List.of());
    }

    private static ScratchHost start(Path directory, List<String> more) throws IOException {
        Assumptions.assumeTrue(System.getProperty("user.name").equals("root"), "namespaces need root");
        Path log = Files.createDirectories(directory).resolve("init.log");
        Process holder = Command.of(
                        List.of("unshare", "--pid", "--fork", "--kill-child", "--mount-proc", "--uts", "--ipc"),
                        more,
                        List.of(Tools.CHECKOUT.resolve("scripts/scratch-root"), directory, "bash", "-c", INIT))
                .start(log);
        await().atMost(Duration.ofMinutes(1)).until(() -> Api.read(log).contains("ready") || !holder.isAlive());
        assertThat(holder.isAlive()).as(Api.read(log)).isTrue();
        return new ScratchHost(
                holder, holder.children().findFirst().orElseThrow().pid());
    }

    /** Lays the Debian packages that scripts/setup unpacked in .tools over its system. */
    public void add(String tool) {
        Path unpacked = Tools.require(Tools.CHECKOUT.resolve(".tools").resolve(tool));
        command("cp", "-a", unpacked.resolve("usr"), "/").run().ok();
    }

    public Command command(Object... words) {
        return Command.of("nsenter", "--target", init, "--mount", "--pid", "--uts", "--ipc", "--net", List.of(words));
    }

    /** Runs a script that must succeed, and gives its output. */
    public String sh(String script) {
        return command("bash", "-ec", script).run().ok().strip();
    }

    @Override
    public void close() throws IOException {
        holder.getOutputStream().close();
        holder.onExit().join();
    }
}
