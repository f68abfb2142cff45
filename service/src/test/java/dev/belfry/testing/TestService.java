package dev.belfry.testing;

import static org.awaitility.Awaitility.await;

import dev.belfry.health.verdict.CanaryProperties;
import dev.belfry.serve.BelfryService;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.FileSystemUtils;
import tools.jackson.databind.JsonNode;

/**
 * The real application in this JVM, with its real agent on the software NIC, a free port and a new state directory.
 * Register one in a static field to share it within a class, or {@link #start} one in a try block.
 */
public final class TestService implements BeforeAllCallback, AfterAllCallback, AutoCloseable {
    private final List<String> arguments;
    private ConfigurableApplicationContext context;
    private Path root;

    /**
     * Arguments of {@code belfry serve}. They override the defaults: simulated, with no UCX, no canary, and no look for
     * drift after the first, which would otherwise fall into whichever test runs ten seconds in.
     */
    public TestService(String... arguments) {
        this.arguments = List.of(arguments);
    }

    /** The argument that gives a service Debian's UCX. With none, no trial job runs, and no verdict is {@code passed}. */
    public static String withUcx() {
        return "--belfry.ucx.info=" + Tools.system("ucx_info");
    }

    /** Waits for the trial job, which follows a change in the background, and gives the verdict. */
    public JsonNode awaitVerdict(String outcome) {
        return await().atMost(Duration.ofMinutes(2))
                .until(
                        () -> reader().get("status").ok().get("verdict"),
                        verdict -> verdict.get("outcome").asString().equals(outcome));
    }

    /** Waits until the canary has no round to begin or to finish, so that no probe or trial job of its own is running. */
    public void awaitIdleCanary() {
        await().pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofMinutes(2))
                .until(() -> Files.notExists(stateDir().resolve("verdict.due")));
    }

    public TestService start(String... more) {
        try {
            root = root == null ? Files.createTempDirectory("belfry-test") : root;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        List<String> line = new ArrayList<>(List.of(
                "--simulate",
                "--port=0",
                "--state-dir=" + stateDir(),
                "--belfry.home=" + Tools.STAGE,
                "--belfry.ucx.info=none",
                "--belfry.canary.enabled=false",
                "--belfry.drift.interval=24h",
                "--belfry.agent.completion-wait=2s",
                "--belfry.agent.handshake-timeout=30s"));
        line.addAll(arguments);
        line.addAll(List.of(more));
        context = BelfryService.start(line.toArray(String[]::new));
        // A canary that is off still has a first round, which would otherwise fall into the first test.
        if (!bean(CanaryProperties.class).enabled()) {
            awaitIdleCanary();
        }
        return this;
    }

    /** Keeps the state directory, for another {@link #start}. */
    public void stop() {
        if (context != null) {
            context.close();
            context = null;
        }
    }

    public Path stateDir() {
        return root.resolve("state");
    }

    public Path publishedFile() {
        return stateDir().resolve("ucx/ucx.conf");
    }

    /** Waits until the software NIC has followed a fault's file. {@code state} is ACTIVE, DOWN or gone. */
    public void awaitPort(String device, String state) {
        Path file = stateDir().resolve("scratch/sysfs/class/infiniband/" + device + "/ports/1/state");
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .until(() -> (Files.exists(file) ? Files.readString(file) : "gone").contains(state));
    }

    public Api admin() {
        return Api.admin(stateDir());
    }

    public Api reader() {
        return admin().withToken(Api.read(stateDir().resolve("reader.token")));
    }

    public <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    public <T> List<T> beans(Class<T> type) {
        return context.getBeanProvider(type).stream().toList();
    }

    public <T> T bean(String name, Class<T> type) {
        return context.getBean(name, type);
    }

    @Override
    public void beforeAll(ExtensionContext ignored) {
        start();
    }

    @Override
    public void afterAll(ExtensionContext ignored) throws IOException {
        close();
    }

    @Override
    public void close() throws IOException {
        stop();
        FileSystemUtils.deleteRecursively(root);
    }
}
