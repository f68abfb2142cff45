package dev.belfry.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.belfry.testing.Api;
import dev.belfry.testing.ServiceProcess;
import dev.belfry.testing.TestService;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code belfry check} says when the service itself is in trouble. */
class WatchedIT {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    @TempDir
    Path directory;

    @Test
    void aPassDoesNotOutliveItsFilesItsServiceOrItsTime() throws IOException {
        DiskFaults faults = DiskFaults.in(directory);
        WallClock clock = WallClock.in(directory);
        try (ServiceProcess service = ServiceProcess.start(
                Tools.DIST,
                directory.resolve("state"),
                clock.environment(faults),
                "--simulate",
                TestService.withUcx(),
                "--belfry.drift.interval=200ms",
                "--belfry.canary.interval=2s")) {
            service.admin().put("config", "mmioMode: db").ok();
            Files.createFile(service.stateDir().resolve("inhibit-canary"));

            clock.set(Duration.ofDays(-2));

            await().atMost(PATIENCE).until(() -> check(service).matches("(?s)passed.*stale.*"));
            await().atMost(PATIENCE)
                    .until(() -> service.admin()
                            .get("status")
                            .ok()
                            .at("/verdict/stale")
                            .asBoolean());

            Path obstacle = Files.createDirectories(service.stateDir().resolve(".verdict.belfry/in the way"));
            service.admin().put("config", "mmioMode: auto").ok();
            assertThat(check(service))
                    .as("with a verdict that cannot be written")
                    .startsWith("unknown");
            Files.delete(obstacle);
            await().atMost(PATIENCE).until(() -> check(service).startsWith("passed: revision 2"));
            assertThat(Instant.parse(service.admin()
                            .get("revisions/2")
                            .ok()
                            .get("createdAt")
                            .asString()))
                    .isBefore(Instant.now().minus(Duration.ofDays(1)));

            // The apply stops at each of its syncs and renames in turn, until jobs can read the new block.
            faults.arm(1, DiskFaults.PAUSE);
            CompletableFuture<Api.Response> apply = CompletableFuture.supplyAsync(
                    () -> service.admin().put("config?verify=none", "mmioMode: bf_post_mt"),
                    task -> new Thread(task).start());
            while (true) {
                await().atMost(PATIENCE).pollInterval(Duration.ofMillis(10)).until(faults::struck);
                if (Files.readString(service.stateDir().resolve("ucx/ucx.conf")).contains("bf_post_mt")) {
                    break;
                }
                faults.arm(1, DiskFaults.PAUSE);
            }
            assertThat(check(service)).startsWith("unknown: a file that jobs read has changed");

            service.process().destroyForcibly().onExit().join();

            assertThatThrownBy(apply::join).hasCauseInstanceOf(UncheckedIOException.class);
            assertThat(check(service)).startsWith("unknown").contains("not running");
        }
    }

    private static String check(ServiceProcess service) {
        return service.belfry("check").run().out();
    }
}
