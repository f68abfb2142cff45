package dev.belfry.shell.terminal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.model.machine.Latency;
import dev.belfry.model.machine.Outcome;
import dev.belfry.shell.tables.ProbeTables;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RenderingTest {
    @Test
    void columnsAlignWhateverTheColour() {
        Table table = new Table("NAME", ">COUNT", "OUTCOME")
                .row("rc_mlx5", 7, Outcome.PASSED)
                .row("a", "a long last cell runs on")
                .row(null, 1234567, Outcome.FAILED);
        assertThat(table.render(false))
                .containsExactly(
                        "NAME       COUNT  OUTCOME",
                        "rc_mlx5        7  passed",
                        "a        a long last cell runs on",
                        "-        1234567  failed");
        assertThat(table.render(true))
                .anyMatch(line -> line.contains("\u001b[31mfailed"))
                .map(line -> line.replaceAll("\u001b\\[\\d+m", ""))
                .isEqualTo(table.render(false));
    }

    @Test
    void aHistogramPoolsItsProbesAndShowsTheGaps() {
        Latency quick = latency(new Latency.Bucket(1024, 60), new Latency.Bucket(8192, 1));
        Latency slow = latency(new Latency.Bucket(1024, 20), new Latency.Bucket(2048, 19));
        assertThat(ProbeTables.histogram(List.of(quick, slow)).render(false))
                .containsExactly(
                        "  UP TO  SAMPLES  SHARE",
                        "1.02 us       80  80.0%  " + "#".repeat(40),
                        "2.05 us       19  19.0%  " + "#".repeat(10),
                        "4.10 us        0   0.0%",
                        "8.19 us        1   1.0%  #");
    }

    @ParameterizedTest
    @CsvSource({
        "0, 0 ns",
        "999, 999 ns",
        "999.6, 1.00 us",
        "9996, 10.0 us",
        "123456, 123 us",
        "1.5e9, 1.50 s",
        "4e12, 4000 s"
    })
    void aTimeHasThreeDigits(double ns, String shown) {
        assertThat(Units.nanos(ns)).isEqualTo(shown);
    }

    private static Latency latency(Latency.Bucket... buckets) {
        return new Latency(0, 0, 0, 0, 0, 0, 0, List.of(buckets));
    }
}
