package dev.belfry.node.cxl;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/** Any bytes as a function's configuration space: the walk ends, in a bounded number of reads, with a sane answer. */
public final class ConfigSpaceFuzzer {
    private static final int READS_MAX = 16_384;

    private ConfigSpaceFuzzer() {}

    public static void fuzzerTestOneInput(byte[] config) {
        AtomicInteger reads = new AtomicInteger();
        PcieCapabilities found = PcieCapabilities.read((offset, length) -> {
            assertThat(reads.incrementAndGet()).isLessThan(READS_MAX);
            return Arrays.copyOfRange(
                    config, Math.min(offset, config.length), Math.min(offset + length, config.length));
        });
        found.device().ifPresent(device -> {
            assertThat(device.ranges())
                    .hasSizeLessThanOrEqualTo(device.capable().mem() ? 2 : 0);
            assertThat(device.ranges()).allMatch(range -> range.sizeBytes().signum() >= 0);
        });
        assertThat(found.link().flitBytes()).isIn(null, 68, 256);
        assertThat(String.join("; ", found.faults())).as("a finding's message").hasSizeLessThan(500);
    }
}
