package dev.belfry.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.belfry.testing.Api;
import dev.belfry.testing.Crowd;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import tools.jackson.databind.JsonNode;

/** The soak's steps in which something happens to the node: an edit, a kill, a full disk, a faulty card or a crowd. */
final class Mishaps implements AutoCloseable {
    private final SoakNode node;
    private final Operator operator;
    private Crowd crowd;

    Mishaps(SoakNode node, Operator operator) {
        this.node = node;
        this.operator = operator;
    }

    void editOwnFile() throws IOException {
        node.ownFile.edit(node.random);
    }

    void setClock() throws IOException {
        node.clock.set(Duration.ofHours(node.random.nextInt(97) - 48));
    }

    void editBlock() throws IOException {
        if (!node.disk.isFull()) {
            node.acknowledged.editBlock(node.otherMode(), node::assertNotPassed);
        }
    }

    /** A line after the block outranks it, until the next apply moves the block past it. */
    void siteEdit() throws IOException {
        String line =
                node.random.nextBoolean() ? "UCX_IB_MMIO_MODE=" + node.otherMode() : "# " + node.random.nextInt(1000);
        if (!node.disk.isFull()) {
            node.acknowledged.appendSiteLine(line);
        }
    }

    /** Unverified applies spend their time writing, and verified ones with the agent. Both get their share. */
    void killService() throws IOException {
        String verify = node.random.nextBoolean() ? "none" : "quick";
        int afterMs = node.random.nextInt(400);
        if (node.random.nextBoolean()) {
            node.faults.arm(1 + afterMs % 16, DiskFaults.KILL);
            afterMs = 3000;
        }
        CompletableFuture.delayedExecutor(afterMs, TimeUnit.MILLISECONDS)
                .execute(node.service().process()::destroyForcibly);
        assertThatThrownBy(() -> {
                    for (int turn = 0; ; turn++) {
                        if (turn % 3 == 2) {
                            node.acknowledged.rollBack(node.acknowledged.otherMode(turn), "verify=" + verify);
                        } else {
                            node.acknowledged.put(node.acknowledged.otherMode(turn), verify);
                        }
                    }
                })
                .isInstanceOf(UncheckedIOException.class);
        node.service().process().onExit().join();
        node.faults.disarm();
        node.startService();
        node.acknowledged.settleInFlight();
        node.count(node.disk.isFull() ? "starts on a full disk" : "starts with room");
    }

    void killAgent() throws IOException {
        String mode = node.otherMode();
        CompletableFuture<Api.Response> apply = CompletableFuture.supplyAsync(
                () -> node.acknowledged.put(mode, node.cards.fault().equals(Cards.DEAF) ? "none" : "quick"),
                task -> new Thread(task).start());
        LockSupport.parkNanos(node.random.nextInt(200_000_000));
        node.cards.restartAgent();
        assertThat(apply.join().status()).as(apply.join().body()).isIn(200, 422, 503);
    }

    void fillDisk() {
        if (!node.disk.isFull()) {
            // An apply makes the reserve whole, which the service would otherwise do at its next look.
            node.acknowledged.put(node.otherMode(), "none").ok();
            node.disk.fill();
            operator.diskHasFilled();
        }
        Api.Response refused = node.acknowledged.put(node.otherMode(), "none");
        node.count(node.expectDone(refused) ? "applies that found room" : "applies refused for room");
    }

    void freeDisk() throws IOException {
        node.disk.free();
        node.acknowledged.put(node.otherMode(), "none").ok();
    }

    void diskError() throws IOException {
        if (node.disk.isFull()) {
            return;
        }
        node.faults.arm(1 + node.random.nextInt(16), node.random.nextBoolean() ? DiskFaults.ENOSPC : DiskFaults.EROFS);
        Api.Response response = node.acknowledged.put(node.otherMode(), "none");
        node.faults.disarm();
        if (response.status() != 200) {
            SoakNode.assertRefusedForTheDisk(response);
        }
    }

    void deleteDatabase() throws IOException {
        node.disk.free();
        Files.delete(node.disk.stateDir().resolve("belfry.db"));
        node.acknowledged.put(node.otherMode(), "none").ok();
    }

    /** Neither an edit nor the emergency exit may wait for a ucx_info that never answers. */
    void hangUcx() throws IOException {
        Path gate = Files.createFile(node.directory.resolve("gate"));
        node.ucx.firstRun("while [ -e '" + gate + "' ]; do sleep 0.05; done");
        editBlock();
        operator.forcedRollback();
        Files.delete(gate);
    }

    /** The emergency exit must open while a probe is stuck on the card. */
    void hangCard() throws IOException {
        node.disk.free();
        node.cards.mend();
        node.cards.plant(Cards.HUNG);
        JsonNode run = node.admin()
                .post("runs", "{\"kind\": \"doorbell\", \"device\": \"" + Cards.FAULTY + "\"}")
                .ok();
        await().atMost(Duration.ofMinutes(1)).until(node.cards::workerIsStopped);
        node.acknowledged.rollBack(node.otherMode(), "force=true").ok();
        node.cards.plant("");
        await().atMost(Duration.ofMinutes(1))
                .until(() -> node.admin().get("runs/" + run.get("id")).ok().hasNonNull("outcome"));
    }

    void breakCard() throws IOException {
        node.cards.plant(Cards.FAULTS.get(node.random.nextInt(Cards.FAULTS.size())));
        operator.probe();
    }

    void loseRail() throws IOException {
        node.cards.lose(Cards.LOSSES.get(node.random.nextInt(Cards.LOSSES.size())));
        operator.probe();
    }

    /** Opens many connections with no token. They stay for the steps that follow, until the service cuts them off. */
    void crowd() throws IOException {
        List<String> texts = List.of(Crowd.NOTHING, Crowd.HALF_A_HEADER, Crowd.HALF_A_BODY, Crowd.SCRAPE);
        if (crowd != null) {
            crowd.close();
        }
        int kind = node.random.nextInt(texts.size());
        crowd = new Crowd(node.admin().url(), kind == 0 ? 1100 : 300, texts.get(kind));
        operator.forcedRollback();
    }

    @Override
    public void close() throws IOException {
        if (crowd != null) {
            crowd.close();
        }
    }
}
