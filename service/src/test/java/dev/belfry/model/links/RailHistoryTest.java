package dev.belfry.model.links;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.model.machine.Rail;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RailHistoryTest {
    private static final Duration DAY = Duration.ofDays(1);
    private static final Instant NOON = Instant.parse("2026-06-01T12:00:00Z");

    /** The texts are the kernel's, of old releases and new. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            400 Gb/sec (4X NDR) | 32.0 GT/s PCIe x16 | 200 Gb/sec (4X HDR) | 16.0 GT/s PCIe x16 | 2
            2.5 Gb/sec (1X SDR) | 2.5 GT/s x1        | 2.5 Gb/sec (1X SDR) | 2.5 GT/s PCIe x1   | 0
            200 Gb/sec (4X HDR) | 16.0 GT/s PCIe x16 | 200 Gb/sec (2X NDR) | 32.0 GT/s PCIe x8  | 0
            100 Gb/sec (4X EDR) | 8 GT/s x16         | 200 Gb/sec (4X HDR) | 8 GT/s x8          | 1
            100 Gb/sec (4X EDR) | 8 GT/s x16         |                     | Unknown x0         | 0
            """)
    void aLinkIsComparedOnlyWithItsOwnPast(String rate, String pcie, String rateNow, String pcieNow, int findings) {
        Speeds now = new Speeds(rateNow, pcieNow);
        RailHistory history =
                RailHistory.NONE.after(new Speeds(rate, pcie), 0, NOON, DAY).after(now, 0, NOON, DAY);

        assertThat(links(now, history).degradation()).hasSize(findings);
    }

    @Test
    void dropsExpireOneByOneEvenIfTheClockIsSetBack() {
        RailHistory flapping = after(after(RailHistory.NONE, 1, NOON), 1_000_000, NOON.plusSeconds(60));
        RailHistory setBack = after(flapping, 0, Instant.EPOCH);

        assertThat(links(Speeds.UNKNOWN, after(flapping, 0, NOON.plus(DAY))).degradation())
                .hasSize(1);
        assertThat(after(flapping, 0, NOON.plus(DAY).plusSeconds(60)).drops()).isEmpty();
        assertThat(after(setBack, 0, Instant.EPOCH.plus(DAY)).drops()).isEmpty();
    }

    private static RailHistory after(RailHistory history, long drops, Instant now) {
        return history.after(Speeds.UNKNOWN, drops, now, DAY);
    }

    private static RailLinks links(Speeds now, RailHistory history) {
        return new RailLinks(new Rail("mlx5_0", 1), now, history, false);
    }
}
