package dev.belfry.fleet.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** A watch of 30 s is overdue after 35 s, and nodes are given 40 s to recover from a break. */
class FreshnessTest {
    private long seconds;
    private final Freshness watch = new Freshness(Duration.ofSeconds(30), () -> TimeUnit.SECONDS.toNanos(seconds));

    private void renewAt(long... times) {
        for (long time : times) {
            seconds = time;
            watch.watchRequested();
            watch.watchOpened();
        }
    }

    private long knownSince(long time) {
        return watch.knownSince(TimeUnit.SECONDS.toNanos(time)).toSeconds();
    }

    @Test
    void timeCountsOnlyUpToTheLastRenewal() {
        renewAt(0, 30, 60, 90);
        seconds = 125;
        assertThat(knownSince(50)).isEqualTo(40);
        assertThat(watch.silent()).isFalse();
        seconds = 126;
        assertThat(watch.silent()).isTrue();
    }

    @Test
    void aLateRenewalForgetsTheTimeBeforeItAndGivesTheNodesTimeToRecover() {
        renewAt(0, 30, 60, 200, 230);
        assertThat(knownSince(50)).isZero();
        renewAt(260);
        assertThat(knownSince(50)).isEqualTo(20);
    }

    @Test
    void watchesThatEndAtOnceShowNothing() {
        renewAt(0, 30, 60);
        renewAt(LongStream.rangeClosed(61, 200).toArray());
        assertThat(knownSince(50)).isZero();
    }

    @Test
    void aRenewalThatNeededASecondTryIsABreak() {
        renewAt(0, 30, 60);
        watch.watchRequested();
        renewAt(90);
        assertThat(knownSince(50)).isZero();
    }
}
