package dev.belfry.health.drift;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.health.verdict.DriftProperties;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RepairsTest {
    @Test
    void repairsBackOffAndThenStop() {
        Repairs repairs = new Repairs(
                new DriftProperties(Duration.ofSeconds(10), Duration.ofHours(1), true, Duration.ofMinutes(1), 5));

        assertThat(IntStream.range(0, 10_000).filter(minute -> repairs.take(TimeUnit.MINUTES.toNanos(minute))))
                .containsExactly(0, 1, 3, 7, 15);
        assertThat(repairs.givenUp()).isPresent();
    }

    @Test
    void nothingIsRepairedUnlessAsked() {
        Repairs repairs =
                new Repairs(new DriftProperties(Duration.ofSeconds(10), Duration.ofHours(1), false, Duration.ZERO, 5));

        assertThat(repairs.take(0)).isFalse();
        assertThat(repairs.givenUp()).isEmpty();
    }
}
