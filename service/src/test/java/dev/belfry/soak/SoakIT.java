package dev.belfry.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.belfry.testing.Api;
import dev.belfry.testing.Crowd;
import dev.belfry.testing.PerftestPair;
import dev.belfry.testing.PrivateUcx;
import dev.belfry.testing.ServiceProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/**
 * One node with its canary and drift watcher running, and a seeded mix of all that can happen to it. After every step
 * the published file is one whole acknowledged revision, none of those is lost, and the verdict has not passed if a
 * planted fault is in reach of jobs and can be known. At sampled steps a real job is the judge of the verdict. The seed
 * and the number of steps fix the steps; exactly where a kill lands also depends on the machine.
 */
class SoakIT {
    private static final long SEED = Long.getLong("soak.seed", 9476);
    private static final int STEPS = Integer.getInteger("soak.steps", 60);

    /** There is room for four, and undoing a refused apply may take some of it. */
    private static final int FORCED_ON_A_FULL_DISK = 3;

    private interface Action {
        void run() throws IOException;
    }

    /** A long soak has more of the steps that take milliseconds, and the same of those that take seconds, in each deck. */
    private static final int QUICK = Math.max(1, Math.min(30, STEPS / 300));

    /** @param share how many times it is in each deck, which is shuffled and played to its end */
    private record Step(String name, int share, Action action) {}

    private final List<Step> steps = List.of(
            new Step("apply", 7 * QUICK, () -> expectDone(this.acknowledged.put(otherMode(), "none"))),
            new Step(
                    "plan",
                    4 * QUICK,
                    () -> this.service
                            .admin()
                            .put("config?dryRun=plan", "mmioMode: " + otherMode())
                            .ok()),
            new Step("rollback", 3 * QUICK, () -> expectDone(this.acknowledged.rollBack(otherMode(), "verify=none"))),
            new Step("forced rollback", 6 * QUICK, this::forcedRollback),
            new Step("edit the block", 3 * QUICK, this::editBlock),
            new Step("edit UCX's own file", 2 * QUICK, () -> this.ownFile.edit(this.random)),
            new Step("set the clock", 2 * QUICK, () -> this.clock.set(Duration.ofHours(this.random.nextInt(97) - 48))),
            new Step("free the disk", 2 * QUICK, this::freeDisk),
            new Step("disk error", 2 * QUICK, this::diskError),
            new Step("site edit", 3, this::siteEdit),
            new Step("fill the disk", 2, this::fillDisk),
            new Step("proved apply", 2, this::provedApply),
            new Step("proved dry run", 1, this::dryRun),
            new Step("probe", 1, this::probe),
            new Step("kill the service", 1, this::killService),
            new Step("kill the agent", 1, this::killAgent),
            new Step("delete the database", 1, this::deleteDatabase),
            new Step("hang a card", 1, this::hangCard),
            new Step("hang UCX", 1, this::hangUcx),
            new Step("break a card", 1, this::breakCard),
            new Step("lose a rail", 1, this::loseRail),
            new Step("judge", 3, this::judge),
            new Step("mend", 3, this::mend),
            new Step("tokenless load", 1, this::crowd));

    private final Random random = new Random(SEED);
    private final Map<String, Integer> counts = new TreeMap<>();

    @TempDir
    Path directory;

    private DiskFaults faults;
    private WallClock clock;
    private PrivateUcx ucx;
    private OwnFile ownFile;
    private SeenVerdict verdict;
    private SmallDisk disk;
    private Cards cards;
    private ServiceProcess service;
    private Acknowledged acknowledged;
    private Crowd crowd;
    private int forcedSinceFull;

    @BeforeEach
    void start() throws IOException {
        faults = DiskFaults.in(directory);
        clock = WallClock.in(directory);
        ucx = PrivateUcx.in(Files.createDirectory(directory.resolve("ucx")));
        disk = new SmallDisk(directory.resolve("disk"), 8192 + 16 * STEPS);
        cards = new Cards(directory);
        ownFile = new OwnFile(ucx.conf());
        verdict = new SeenVerdict(disk.stateDir());
        startService();
        acknowledged = new Acknowledged(disk.stateDir(), directory);
        mend();
    }

    @AfterEach
    void stop() throws Exception {
        for (AutoCloseable part : Arrays.asList(crowd, acknowledged, service, cards, disk)) {
            if (part != null) {
                part.close();
            }
        }
    }

    @Test
    void nothingAcknowledgedIsLostAndNoKnownFaultPasses() throws IOException {
        List<Step> deck = new ArrayList<>();
        steps.forEach(step -> deck.addAll(Collections.nCopies(step.share(), step)));
        for (int done = 0; done < STEPS; done++) {
            if (done % deck.size() == 0) {
                Collections.shuffle(deck, random);
            }
            Step step = deck.get(done % deck.size());
            System.out.printf("%s seed %d, step %d: %s%n", Instant.now(), SEED, done + 1, step.name());
            if (disk.isFull()) {
                disk.fill();
            }
            step.action().run();
            count(step.name());
            // The database is checked for every revision so far, so a long soak need not copy it at each step.
            acknowledged.check(done % QUICK == 0 || done == STEPS - 1);
            checkVerdict();
            count(mustNotPass() ? "steps with a known fault in reach" : "steps with none");
        }
        System.out.printf("Seed %d: %d steps, %d revisions. %s%n", SEED, STEPS, acknowledged.revision(), counts);
    }

    private boolean mustNotPass() {
        return cards.forbidPassing(acknowledged.modeOfJobs()) || ownFile.breaksJobs();
    }

    private void checkVerdict() {
        if (mustNotPass()) {
            assertNotPassed();
        }
    }

    private void assertNotPassed() {
        verdict.assertNotPassed("with " + cards.fault() + " " + ownFile.line());
    }

    /** Waits until the service has made up its mind, and runs a real job on the same cards under the same files. */
    private void judge() throws IOException {
        if (!cards.fault().isEmpty() || cards.railLost()) {
            // Nothing tells of a card that has broken in silence until its next probe.
            probe();
        }
        String outcome = verdict.awaitDecided();
        PerftestPair.Result job = new PerftestPair(ucx.perftest(), 2, cards.faults())
                .run(
                        directory.resolve("job"),
                        Map.of(
                                "UCX_CONFIG_DIR",
                                disk.stateDir().resolve("ucx").toString(),
                                "UCX_NET_DEVICES",
                                Cards.FAULTY + ":1"));
        assertThat(job.ran() || !outcome.equals("passed"))
                .as("passed, beside %s", job.log())
                .isTrue();
        count(outcome + " beside a job that " + (job.ran() ? "ran" : "failed"));
    }

    private void editBlock() throws IOException {
        if (!disk.isFull()) {
            acknowledged.editBlock(otherMode(), this::assertNotPassed);
        }
    }

    private void dryRun() {
        assertThat(service.admin()
                        .patch("config?dryRun=probe", "ucx: {RNDV_THRESH: " + (1 + random.nextInt(64)) + "k}")
                        .status())
                .isIn(200, 422);
    }

    /** Neither an edit nor the emergency exit may wait for a ucx_info that never answers. */
    private void hangUcx() throws IOException {
        Path gate = Files.createFile(directory.resolve("gate"));
        ucx.firstRun("while [ -e '" + gate + "' ]; do sleep 0.05; done");
        editBlock();
        forcedRollback();
        Files.delete(gate);
    }

    private void provedApply() {
        String mode = cards.fault().equals(Cards.DEAF) ? "db" : otherMode();
        if (!mode.equals(
                service.admin().get("config").ok().at("/settings/mmioMode").asString())) {
            Api.Response response = acknowledged.put(mode, "quick");
            if (cards.faultReaches(mode)) {
                assertThat(response.status()).as(response.body()).isEqualTo(422);
            } else if (ownFile.breaksJobs()) {
                // A service that started on a full disk has had no room to ask UCX, and then says that no job has run.
                assertThat(response.status() != 200
                                || !response.json().at("/extent/missing").isEmpty())
                        .as(response.body())
                        .isTrue();
            } else {
                expectDone(response);
            }
        }
    }

    private void forcedRollback() {
        Api.Response response = acknowledged.rollBack(otherMode(), "force=true");
        if (!disk.isFull()) {
            response.ok();
        } else if (++forcedSinceFull <= FORCED_ON_A_FULL_DISK) {
            response.ok();
            count("forced rollbacks on a full disk");
        } else {
            expectDone(response);
        }
    }

    private void probe() {
        // One transport is enough to show a fault, and spares the wait for each of the others.
        String only = cards.fault().equals(Cards.DEAF) ? ", \"transport\": \"ud_mlx5\"" : "";
        if (expectDone(service.admin().post("runs?wait=true", "{\"kind\": \"doorbell\"" + only + "}"))) {
            cards.probed(acknowledged.modeOfJobs());
        }
    }

    /** Unverified applies spend their time writing, and verified ones with the agent. Both get their share. */
    private void killService() throws IOException {
        String verify = random.nextBoolean() ? "none" : "quick";
        int afterMs = random.nextInt(400);
        if (random.nextBoolean()) {
            faults.arm(1 + afterMs % 16, DiskFaults.KILL);
            afterMs = 3000;
        }
        CompletableFuture.delayedExecutor(afterMs, TimeUnit.MILLISECONDS).execute(service.process()::destroyForcibly);
        assertThatThrownBy(() -> {
                    for (int turn = 0; ; turn++) {
                        if (turn % 3 == 2) {
                            acknowledged.rollBack(acknowledged.otherMode(turn), "verify=" + verify);
                        } else {
                            acknowledged.put(acknowledged.otherMode(turn), verify);
                        }
                    }
                })
                .isInstanceOf(UncheckedIOException.class);
        service.process().onExit().join();
        faults.disarm();
        startService();
        acknowledged.settleInFlight();
        count(disk.isFull() ? "starts on a full disk" : "starts with room");
    }

    private void killAgent() throws IOException {
        String mode = otherMode();
        CompletableFuture<Api.Response> apply = CompletableFuture.supplyAsync(
                () -> acknowledged.put(mode, cards.fault().equals(Cards.DEAF) ? "none" : "quick"),
                task -> new Thread(task).start());
        LockSupport.parkNanos(random.nextInt(200_000_000));
        cards.restartAgent();
        assertThat(apply.join().status()).as(apply.join().body()).isIn(200, 422, 503);
    }

    private void fillDisk() {
        if (!disk.isFull()) {
            // An apply makes the reserve whole, which the service would otherwise do at its next look.
            acknowledged.put(otherMode(), "none").ok();
            forcedSinceFull = 0;
            disk.fill();
        }
        Api.Response refused = acknowledged.put(otherMode(), "none");
        count(expectDone(refused) ? "applies that found room" : "applies refused for room");
    }

    private void freeDisk() throws IOException {
        disk.free();
        acknowledged.put(otherMode(), "none").ok();
    }

    private void diskError() throws IOException {
        if (disk.isFull()) {
            return;
        }
        faults.arm(1 + random.nextInt(16), random.nextBoolean() ? DiskFaults.ENOSPC : DiskFaults.EROFS);
        Api.Response response = acknowledged.put(otherMode(), "none");
        faults.disarm();
        if (response.status() != 200) {
            assertRefusedForTheDisk(response);
        }
    }

    private void deleteDatabase() throws IOException {
        disk.free();
        Files.delete(disk.stateDir().resolve("belfry.db"));
        acknowledged.put(otherMode(), "none").ok();
    }

    /** The emergency exit must open while a probe is stuck on the card. */
    private void hangCard() throws IOException {
        disk.free();
        cards.mend();
        cards.plant(Cards.HUNG);
        JsonNode run = service.admin()
                .post("runs", "{\"kind\": \"doorbell\", \"device\": \"" + Cards.FAULTY + "\"}")
                .ok();
        await().atMost(Duration.ofMinutes(1)).until(cards::workerIsStopped);
        acknowledged.rollBack(otherMode(), "force=true").ok();
        cards.plant("");
        await().atMost(Duration.ofMinutes(1))
                .until(() -> service.admin().get("runs/" + run.get("id")).ok().hasNonNull("outcome"));
    }

    private void breakCard() throws IOException {
        cards.plant(Cards.FAULTS.get(random.nextInt(Cards.FAULTS.size())));
        probe();
    }

    private void loseRail() throws IOException {
        cards.lose(Cards.LOSSES.get(random.nextInt(Cards.LOSSES.size())));
        probe();
    }

    /** A verdict that never passed would meet every other check too. Nothing here asks for a probe. */
    private void mend() throws IOException {
        disk.free();
        cards.mend();
        ownFile.write("");
        // This moves the block past any site line that outranks it.
        acknowledged.put(otherMode(), "none").ok();
        verdict.awaitPassed();
        judge();
    }

    /** A line after the block outranks it, until the next apply moves the block past it. */
    private void siteEdit() throws IOException {
        String line = random.nextBoolean() ? "UCX_IB_MMIO_MODE=" + otherMode() : "# " + random.nextInt(1000);
        if (!disk.isFull()) {
            acknowledged.appendSiteLine(line);
        }
    }

    /** It stays for the steps that follow, until the service cuts it off. */
    private void crowd() throws IOException {
        List<String> texts = List.of(Crowd.NOTHING, Crowd.HALF_A_HEADER, Crowd.HALF_A_BODY, Crowd.SCRAPE);
        if (crowd != null) {
            crowd.close();
        }
        int kind = random.nextInt(texts.size());
        crowd = new Crowd(service.admin().url(), kind == 0 ? 1100 : 300, texts.get(kind));
        forcedRollback();
    }

    /** Only a full disk excuses a refusal. Tells whether it was done. */
    private boolean expectDone(Api.Response response) {
        if (response.status() != 200 && disk.isFull()) {
            assertRefusedForTheDisk(response);
            return false;
        }
        response.ok();
        return true;
    }

    private static void assertRefusedForTheDisk(Api.Response response) {
        assertThat(response.codes()).as(response.body()).singleElement().isIn("publish_unwritable", "state_unusable");
    }

    private void startService() throws IOException {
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

    private String otherMode() {
        return acknowledged.otherMode(random.nextInt(2));
    }

    private void count(String what) {
        counts.merge(what, 1, Integer::sum);
    }
}
