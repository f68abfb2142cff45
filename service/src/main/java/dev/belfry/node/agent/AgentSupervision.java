package dev.belfry.node.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Refusal;
import dev.belfry.model.machine.AgentStatus;
import dev.belfry.store.state.Installation;
import dev.belfry.store.state.Simulation;
import dev.belfry.store.state.StateDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.util.FileSystemUtils;

/** Spawns the agent and waits for it, or points the service at one that runs as a sidecar. */
@Configuration(proxyBeanMethods = false)
class AgentSupervision implements AutoCloseable {
    private static final Duration START_MAX = Duration.ofSeconds(60);
    private static final Duration SIDECAR_PING_EVERY = Duration.ofSeconds(3);
    private static final int WRONG_USAGE = 2;

    /** A socket's path must fit sun_path, with room for the agent's own suffixes. */
    private static final int SOCKET_PATH_MAX = 96;

    private final Agent agent;
    private final @Nullable AgentProcess process;
    private @Nullable Path socketDirectory;
    private volatile AgentProcess.@Nullable Ending ending;

    AgentSupervision(
            AgentProperties properties,
            Installation installation,
            Simulation simulation,
            StateDirectory state,
            TaskScheduler scheduler)
            throws IOException {
        if (!properties.socket().isEmpty()) {
            process = null;
            agent = new Agent(Path.of(properties.socket()), properties, null);
            // Nothing tells the service when a process that it did not start ends.
            var unused = scheduler.scheduleWithFixedDelay(agent::ping, SIDECAR_PING_EVERY);
            return;
        }
        Path socket = state.scratch().resolve("agent.sock");
        // The launcher may preload the software NIC from inside the sysfs tree, and a path in LD_PRELOAD cannot contain
        // a separator. Such a tree is moved to a temporary directory.
        boolean unquotable = simulation.enabled() && socket.toString().matches("(?s).*[ :,].*");
        if (unquotable || socket.toString().getBytes(UTF_8).length > SOCKET_PATH_MAX) {
            socketDirectory = Files.createTempDirectory("belfry");
            socket = socketDirectory.resolve("agent.sock");
            Files.createSymbolicLink(Simulation.sysfs(state), Files.createDirectory(socketDirectory.resolve("sysfs")));
        }
        String program = installation.resolve("bin/belfry-agent").toString();
        List<String> serve = List.of(program, "serve", "--socket", socket.toString(), "--exit-with-stdin");
        process = new AgentProcess(
                simulation.forAgent(state).offTheNetwork().wrap(installation, serve), scheduler, this::exited);
        agent = new Agent(socket, properties, process);
    }

    private void exited(AgentProcess.Ending ended) {
        ending = ended;
        agent.lost(ended.cause());
    }

    /** Runs before the scheduler hears of the stop, after which it would refuse a restart with an exception. */
    @EventListener(ContextClosedEvent.class)
    @Order(Ordered.HIGHEST_PRECEDENCE)
    void stopRestarting() {
        if (process != null) {
            process.stopRestarting();
        }
    }

    @Bean
    Agent agent() throws InterruptedException {
        if (process == null) {
            return agent;
        }
        process.start();
        long deadline = System.nanoTime() + START_MAX.toNanos();
        while (!agent.ping().up()) {
            AgentProcess.Ending ended = ending;
            String cause = ended == null ? null : ended.cause();
            if (ended != null && Objects.equals(ended.status(), WRONG_USAGE)) {
                throw Refusal.of(
                        Code.BAD_VALUE,
                        "The agent refused its options: " + cause + ".",
                        "belfry simulate --help lists the software NIC's faults and options.");
            } else if (cause != null || System.nanoTime() - deadline > 0) {
                throw Refusal.of(
                        Code.AGENT_UNAVAILABLE,
                        "The agent did not start: " + requireNonNullElse(cause, "it never answered") + ".",
                        "Correct what it names. belfry-agent info shows whether it runs here at all.");
            }
            Thread.sleep(20);
        }
        return agent;
    }

    @Bean
    HealthIndicator agentHealthIndicator(Agent running) {
        // Anyone may ask for health, with no token. Only one ping runs at a time, so that such callers cannot use up
        // the agent's few connections.
        Semaphore asking = new Semaphore(1);
        return () -> {
            if (asking.tryAcquire()) {
                try {
                    running.ping();
                } finally {
                    asking.release();
                }
            }
            AgentStatus status = running.status();
            Health.Builder health =
                    status.error() == null ? Health.up() : Health.down().withDetail("error", status.error());
            return health.withDetail("restarts", status.restarts()).build();
        };
    }

    @Override
    public void close() throws IOException {
        if (process != null) {
            process.close();
        }
        FileSystemUtils.deleteRecursively(socketDirectory);
    }
}
