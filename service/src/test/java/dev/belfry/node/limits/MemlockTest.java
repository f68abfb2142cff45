package dev.belfry.node.limits;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MemlockTest {
    /** The capabilities are those of a user, of the chart's agent, and of a rootless container's root. */
    @ParameterizedTest
    @CsvSource(textBlock = """
            65536,     0000000000000000, 4026531837, 65536
            unlimited, 0000000000000000, 4026531837,
            65536,     0000000000004000, 4026531837,
            65536,     000001ffffffffff, 4026532201, 65536
            """)
    void aLimitCountsOnlyWhereTheKernelEnforcesIt(
            String limit, String capabilities, String namespace, Long expected, @TempDir Path proc) throws IOException {
        Files.writeString(
                proc.resolve("limits"), "Max locked memory         %s                %1$s    bytes\n".formatted(limit));
        Files.writeString(proc.resolve("status"), "CapPrm:\t000001ffffffffff\nCapEff:\t" + capabilities + "\n");
        Files.createSymbolicLink(
                Files.createDirectory(proc.resolve("ns")).resolve("user"), Path.of("user:[" + namespace + "]"));

        assertThat(Memlock.of(proc).orElse(null)).isEqualTo(expected);
    }

    /** Each row is how the trial job ended under UCX 1.22 on the software NIC. */
    @ParameterizedTest
    @CsvSource({"1, 248, false", "1, 256, true", "2, 384, false", "2, 512, true", "4, 768, false", "4, 1024, true"})
    void aLimitDrawsAWarningIfTheTrialJobFailsUnderIt(int rails, long limitMib, boolean passed) {
        assertThat(Memlock.check("The agent", limitMib << 20, rails).isEmpty()).isEqualTo(passed);
    }
}
