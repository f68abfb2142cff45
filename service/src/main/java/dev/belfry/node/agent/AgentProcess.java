package dev.belfry.node.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belfry.common.text.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.TaskScheduler;

/** Keeps one agent process running: relays what it prints, and restarts it with a growing delay. */
final class AgentProcess implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(AgentProcess.class);
    private static final Duration DELAY_MIN = Duration.ofMillis(200);
    private static final Duration DELAY_MAX = Duration.ofSeconds(30);

    /**
     * How an agent ended.
     *
     * @param status its exit status, or null if it could not be started
     * @param cause the last lines that it printed and its exit status, for a message
     */
    record Ending(@Nullable Integer status, String cause) {}

    private final List<String> command;
    private final TaskScheduler scheduler;
    private final Consumer<Ending> onExit;

    /** Reading the agent's output blocks for as long as the agent lives, so it gets a thread outside the scheduler. */
    private final SimpleAsyncTaskExecutor relay = new SimpleAsyncTaskExecutor("agent-");

    private final AtomicInteger starts = new AtomicInteger();
    private volatile Duration delay = DELAY_MIN;
    private @Nullable Process process;
    private @Nullable Future<?> pending;
    private boolean stopping;

    AgentProcess(List<String> command, TaskScheduler scheduler, Consumer<Ending> onExit) {
        this.command = command;
        this.scheduler = scheduler;
        this.onExit = onExit;
        relay.setDaemon(true);
    }

    void start() {
        relay.execute(this::runOnce);
    }

    int restarts() {
        return Math.max(0, starts.get() - 1);
    }

    /** Ends an agent that is alive but does not answer, so that a new one takes its place. */
    synchronized void kill() {
        if (process != null) {
            Stream.concat(process.descendants(), Stream.of(process.toHandle()))
                    .toList()
                    .forEach(ProcessHandle::destroyForcibly);
        }
    }

    private void runOnce() {
        long startNs = System.nanoTime();
        Ending ending = relayUntilExit();
        boolean ranLong = System.nanoTime() - startNs > DELAY_MAX.toNanos();
        delay = ranLong ? DELAY_MIN : Collections.min(List.of(delay.multipliedBy(2), DELAY_MAX));
        onExit.accept(ending);
        // Ctrl-C ends the agent just before the service begins to stop. The pause keeps that out of the log, unless the
        // node is busy. So status 0, with which the agent obeys a signal to stop, is no warning.
        Level level = Objects.equals(ending.status(), 0) ? Level.INFO : Level.WARN;
        after(DELAY_MIN, () -> {
            LOG.atLevel(level).log("The agent ended: {}. Starting another in {} ms.", ending.cause(), delay.toMillis());
            after(delay, this::start);
        });
    }

    private synchronized void after(Duration pause, Runnable step) {
        if (!stopping) {
            pending = scheduler.schedule(step, Instant.now().plus(pause));
        }
    }

    private Ending relayUntilExit() {
        try {
            Process running = spawn();
            Deque<String> lastWords = new ArrayDeque<>();
            try (BufferedReader output = running.inputReader(UTF_8)) {
                for (String line = output.readLine(); line != null; line = output.readLine()) {
                    LOG.info("agent: {}", Text.printable(line));
                    lastWords.add(Text.printable(line));
                    if (lastWords.size() > 3) {
                        lastWords.remove();
                    }
                }
            }
            int status = running.onExit().join().exitValue();
            lastWords.add("(exit status " + status + ")");
            return new Ending(status, String.join(" ", lastWords));
        } catch (IOException e) {
            return new Ending(null, Text.cause(e));
        }
    }

    private synchronized Process spawn() throws IOException {
        if (stopping) {
            throw new IOException("the service is stopping");
        }
        starts.incrementAndGet();
        process = new ProcessBuilder(command).redirectErrorStream(true).start();
        return process;
    }

    /** Starts no further agent. The running one stays, for the requests that the service has yet to finish. */
    synchronized void stopRestarting() {
        stopping = true;
        if (pending != null) {
            pending.cancel(false);
        }
    }

    @Override
    public synchronized void close() {
        stopRestarting();
        try {
            if (process != null) {
                process.toHandle().destroy();
                process.waitFor(5, TimeUnit.SECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            kill();
        }
    }
}
