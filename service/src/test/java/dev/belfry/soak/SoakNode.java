package dev.belfry.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.testing.Api;
import dev.belfry.testing.PrivateUcx;
import dev.belfry.testing.ServiceProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** The node that the soak plays on: a service, its cards, disk, clock and UCX, and the record of what has been done to it. */
final class SoakNode implements AutoCloseable {
    final Path directory;
    final Random random;
    final DiskFaults faults;
    final WallClock clock;
    final PrivateUcx ucx;
    final SmallDisk disk;
    final Cards cards;
    final OwnFile ownFile;
    final SeenVerdict verdict;
    final Acknowledged acknowledged;

    private final Map<String, Integer> counts = new TreeMap<>();
    private ServiceProcess service;

    SoakNode(Path directory, Random random, int steps) throws Exception {
        this.directory = directory;
        this.random = random;
        try {
            faults = DiskFaults.in(directory);
            clock = WallClock.in(directory);
            ucx = PrivateUcx.in(Files.createDirectory(directory.resolve("ucx")));
            disk = new SmallDisk(directory.resolve("disk"), 8192 + 16 * steps);
            cards = new Cards(directory);
            ownFile = new OwnFile(ucx.conf());
            verdict = new SeenVerdict(disk.stateDir());
            startService();
            acknowledged = new Acknowledged(disk.stateDir(), directory);
        } catch (Exception | AssertionError failure) {
            close();
            throw failure;
        }
    }

    ServiceProcess service() {
        return service;
    }

    Api admin() {
        return service.admin();
    }

    boolean mustNotPass() {
        return cards.forbidPassing(acknowledged.modeOfJobs()) || ownFile.breaksJobs();
    }

    void assertNotPassed() {
        verdict.assertNotPassed("with " + cards.fault() + " " + ownFile.line());
    }

    /** Only a full disk excuses a refusal. Tells whether it was done. */
    boolean expectDone(Api.Response response) {
        if (response.status() != 200 && disk.isFull()) {
            assertRefusedForTheDisk(response);
            return false;
        }
        response.ok();
        return true;
    }

    static void assertRefusedForTheDisk(Api.Response response) {
        assertThat(response.codes()).as(response.body()).singleElement().isIn("publish_unwritable", "state_unusable");
    }

    void startService() throws IOException {
        service = ServiceProcess.start(
                disk.home(),
                disk.stateDir(),
                clock.environment(faults),
                "--simulate",
                "--belfry.agent.socket=" + cards.socket(),
                "--belfry.agent.handshake-timeout=30s",
                "--belfry.agent.completion-wait=2s",
                "--belfry.sysfs-root=" + cards.sysfs(),
                "--belfry.ucx.info=" + ucx.info(),
                "--belfry.drift.interval=500ms");
    }

    String otherMode() {
        return acknowledged.otherMode(random.nextInt(2));
    }

    void count(String what) {
        counts.merge(what, 1, Integer::sum);
    }

    Map<String, Integer> counts() {
        return counts;
    }

    @Override
    public void close() throws Exception {
        for (AutoCloseable part : Arrays.asList(acknowledged, service, cards, disk)) {
            if (part != null) {
                part.close();
            }
        }
    }
}
