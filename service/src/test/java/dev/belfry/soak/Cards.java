package dev.belfry.soak;

import static org.awaitility.Awaitility.await;

import dev.belfry.testing.Tools;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** An agent on two simulated cards, and the faults that have been planted in the second. */
final class Cards implements AutoCloseable {
    static final String FAULTY = "mlx5_1";

    /** Each probe of it waits in vain for a completion. It spares jobs that use plain doorbells. */
    static final String DEAF = "lost-doorbell=blueflame";

    /** The worker stops at its first doorbell, and stays so until its deadline. */
    static final String HUNG = "crash=SIGSTOP";

    static final List<String> FAULTS = List.of("corrupt-payload", "error-cqe=3", "crash=SIGBUS", DEAF);
    static final List<String> LOSSES = List.of("port-down", "absent");

    private final Path directory;
    private Process agent;
    private String fault = "";
    private boolean faultProbed;
    private boolean lossProbed;

    Cards(Path directory) throws IOException {
        this.directory = directory;
        restartAgent();
    }

    Path socket() {
        return directory.resolve("agent.sock");
    }

    Path sysfs() {
        return directory.resolve("sysfs");
    }

    /** The software NIC's options that give another process the cards as they are. */
    List<String> faults() {
        List<String> options = new ArrayList<>();
        LOSSES.forEach(how -> options.add("--fault=%s-while=%s@%s".formatted(how, directory.resolve(how), FAULTY)));
        if (!fault.isEmpty()) {
            options.add("--fault=" + fault + "@" + FAULTY);
        }
        return options;
    }

    String fault() {
        return fault;
    }

    /** Takes the place of the last one. Empty for none. */
    void plant(String planted) throws IOException {
        fault = planted;
        faultProbed = false;
        restartAgent();
    }

    /** Returns once the software NIC, which polls for the fault's file, has taken the rail away. */
    void lose(String how) throws IOException {
        Files.writeString(directory.resolve(how), "");
        Path state = sysfs().resolve("class/infiniband/" + FAULTY + "/ports/1/state");
        await().pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .until(() -> Files.notExists(state) || Files.readString(state).contains("DOWN"));
    }

    void mend() throws IOException {
        for (String how : LOSSES) {
            Files.deleteIfExists(directory.resolve(how));
        }
        lossProbed = false;
        if (!fault.isEmpty()) {
            plant("");
        }
    }

    boolean railLost() {
        return LOSSES.stream().anyMatch(how -> Files.exists(directory.resolve(how)));
    }

    boolean faultReaches(String mode) {
        return !fault.isEmpty() && !railLost() && !(fault.equals(DEAF) && mode.equals("db"));
    }

    /** The service has probed the second card in the mode that jobs get. */
    void probed(String mode) {
        faultProbed |= faultReaches(mode);
        lossProbed |= railLost();
    }

    /** Whether a planted fault is in reach of jobs in {@code mode}, and has been probed. */
    boolean forbidPassing(String mode) {
        return lossProbed || (faultProbed && faultReaches(mode));
    }

    boolean workerIsStopped() {
        return agent.descendants().anyMatch(process -> {
            try {
                return Files.readString(Path.of("/proc/" + process.pid() + "/status"))
                        .contains("T (stopped)");
            } catch (IOException ended) {
                return false;
            }
        });
    }

    /** Kills the one that there is, with its workers. */
    void restartAgent() throws IOException {
        close();
        List<String> options = new ArrayList<>(List.of("--devices=2", "--sysfs=" + directory.resolve("sysfs")));
        options.addAll(faults());
        agent = Tools.sidecarAgent(socket(), options.toArray(String[]::new));
        await().pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofMinutes(1))
                .until(this::agentListens);
    }

    private boolean agentListens() {
        try {
            SocketChannel.open(UnixDomainSocketAddress.of(socket())).close();
            return true;
        } catch (IOException refused) {
            return false;
        }
    }

    @Override
    public void close() throws IOException {
        if (agent != null) {
            List<ProcessHandle> all = Stream.concat(agent.descendants(), Stream.of(agent.toHandle()))
                    .toList();
            all.forEach(ProcessHandle::destroyForcibly);
            // A dying process loses its command before it closes its socket, and no agent starts beside a live socket.
            await().pollInterval(Duration.ofMillis(5))
                    .atMost(Duration.ofMinutes(1))
                    .until(() ->
                            all.stream().noneMatch(each -> each.info().command().isPresent()) && !agentListens());
            FileSystemUtils.deleteRecursively(directory.resolve("sysfs"));
        }
    }
}
