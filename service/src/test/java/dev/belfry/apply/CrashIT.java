package dev.belfry.apply;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.belfry.testing.Api;
import dev.belfry.testing.Command;
import dev.belfry.testing.ServiceProcess;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/**
 * Kills the service, or fails its disk, in the middle of applies. Afterwards the files, the database and the API must
 * agree on the old revision or the new. All the while a reader stands in for jobs that are starting.
 */
class CrashIT {
    private static final String SITE = "[Site]\nUCX_TLS=rc_x\n";
    private static final List<String> MODES = List.of("db", "bf_post_mt", "auto");

    /** The intent; each file's sync, rename and directory; the commit. */
    private static final int STEPS = 8;

    private static final int KILL = 0;
    private static final int ENOSPC = 28;
    private static final int EROFS = 30;

    @TempDir
    static Path directory;

    private static Path conf;
    private static Path fault;
    private static ServiceProcess service;
    private static Thread job;
    private static final Set<String> seenByJobs = ConcurrentHashMap.newKeySet();

    /** Every revision that the service has acknowledged, or was found to have kept, with its mode. */
    private static final TreeMap<Long, String> history = new TreeMap<>();

    @BeforeAll
    static void startWithThreeRevisions() throws IOException {
        Command.of(
                        Tools.system("gcc"),
                        "-D_GNU_SOURCE",
                        "-shared",
                        "-fPIC",
                        "-o",
                        directory.resolve("faults.so"),
                        Tools.CHECKOUT.resolve("service/src/test/c/disk_faults.c"))
                .run()
                .ok();
        fault = directory.resolve("fault");
        conf = Files.writeString(
                Files.createDirectories(directory.resolve("state/ucx")).resolve("ucx.conf"), SITE);
        start();
        for (String mode : MODES) {
            history.put(
                    service.admin()
                            .put("config", "mmioMode: " + mode)
                            .ok()
                            .get("revision")
                            .asLong(),
                    mode);
        }
        job = new Thread(() -> {
            while (!Thread.currentThread().isInterrupted()) {
                seenByJobs.add(readAsAJob());
                LockSupport.parkNanos(200_000);
            }
        });
        job.start();
    }

    @AfterAll
    static void jobsOnlyEverSawWholeFiles() throws InterruptedException {
        service.close();
        job.interrupt();
        job.join();
        assertThat(seenByJobs)
                .containsExactlyInAnyOrderElementsOf(
                        MODES.stream().map(CrashIT::wholeFile).toList());
    }

    @ParameterizedTest(name = "restore: {0}")
    @ValueSource(booleans = {false, true})
    void aKillAtAnyStepLeavesTheOldRevisionUntilTheCommit(boolean restore) throws IOException {
        for (int step = 1; step <= STEPS; step++) {
            arm(step, KILL);
            assertThatThrownBy(() -> change(restore, "none")).isInstanceOf(UncheckedIOException.class);
            assertThat(fault).doesNotExist();
            assertThat(restartAndCheck()).as("committed at step " + step).isEqualTo(step == STEPS);
        }
    }

    @ParameterizedTest(name = "errno {0}")
    @ValueSource(ints = {ENOSPC, EROFS})
    void aDiskErrorAtAnyStepIsExplainedAndChangesNothing(int errno) throws IOException {
        for (int step = 1; step <= STEPS; step++) {
            arm(step, errno);
            Api.Response response = change(false, "none");
            assertThat(response.codes())
                    .as("step " + step)
                    .singleElement()
                    .isIn("publish_unwritable", "state_unusable");
            assertAgreement();
        }
        change(false, "none").ok();
        assertAgreement();
    }

    @Test
    void killsAtRandomMomentsLoseNoAcknowledgedApply() throws Exception {
        Random random = new Random(9476);
        for (int kill = 0; kill < Integer.getInteger("kills", 3); kill++) {
            // Unverified applies spend their time writing, and verified ones with the agent. Both get their share.
            String verify = random.nextBoolean() ? "none" : "quick";
            change(false, verify).ok();
            CompletableFuture.delayedExecutor(random.nextInt(400_000), TimeUnit.MICROSECONDS)
                    .execute(service.process()::destroyForcibly);
            assertThatThrownBy(() -> {
                        while (true) {
                            change(history.size() % 3 == 0, verify).ok();
                        }
                    })
                    .isInstanceOf(UncheckedIOException.class);
            restartAndCheck();
        }
    }

    private static void start() throws IOException {
        Map<String, String> env =
                Map.of("LD_PRELOAD", directory.resolve("faults.so").toString(), "DISK_FAULT_FILE", fault.toString());
        service = ServiceProcess.start(
                Tools.DIST,
                directory.resolve("state"),
                env,
                "--simulate",
                "--belfry.ucx.info=none",
                "--belfry.canary.enabled=false");
    }

    /** After one whole apply, because SQLite's first write to its log has steps of its own. */
    private static void arm(int step, int errno) throws IOException {
        change(false, "none").ok();
        Files.writeString(fault, step + " " + errno);
    }

    private static String nextMode() {
        return MODES.get(history.size() % MODES.size());
    }

    private static Api.Response change(boolean restore, String verify) {
        String mode = nextMode();
        Api.Response response = restore
                ? service.admin().post("revisions/" + (MODES.indexOf(mode) + 1) + "/restore?verify=" + verify, null)
                : service.admin().put("config?verify=" + verify, "mmioMode: " + mode);
        if (response.status() == 200) {
            history.put(response.json().get("revision").asLong(), mode);
        }
        return response;
    }

    /** Tells whether the apply that was cut short had been committed. */
    private static boolean restartAndCheck() throws IOException {
        service.process().onExit().join();
        await().atMost(Duration.ofMinutes(1))
                .until(() -> ProcessHandle.allProcesses()
                        .noneMatch(process ->
                                process.info().commandLine().orElse("").contains(directory.toString())));
        start();
        boolean committed = service.admin().get("config").ok().get("revision").asLong() == history.lastKey() + 1;
        if (committed) {
            history.put(history.lastKey() + 1, nextMode());
        }
        assertAgreement();
        return committed;
    }

    private static void assertAgreement() {
        JsonNode config = service.admin().get("config").ok();
        String mode = history.lastEntry().getValue();
        assertThat(config.get("revision").asLong()).isEqualTo(history.lastKey());
        assertThat(config.at("/settings/mmioMode").asString()).isEqualTo(mode);
        assertThat(conf).hasContent(wholeFile(mode));
        assertThat(conf.resolveSibling("ucx.env")).hasContent("UCX_IB_MMIO_MODE=" + mode);
        String rows = Command.of(
                        Tools.system("sqlite3"),
                        "-readonly",
                        service.stateDir().resolve("belfry.db"),
                        "SELECT number, committed, document ->> '$.settings.mmioMode' FROM revision")
                .run()
                .ok();
        assertThat(rows.lines())
                .containsExactlyElementsOf(history.entrySet().stream()
                        .map(row -> row.getKey() + "|1|" + row.getValue())
                        .toList());
    }

    private static String wholeFile(String mode) {
        return SITE + "# BEGIN Belfry: edits inside this block are overwritten. Use belfry config set.\n"
                + "[Belfry managed settings]\nUCX_IB_MMIO_MODE=" + mode + "\n# END Belfry\n";
    }

    private static String readAsAJob() {
        try (InputStream in = new java.io.FileInputStream(conf.toFile())) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            return e.toString();
        }
    }
}
