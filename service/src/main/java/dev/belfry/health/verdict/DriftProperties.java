package dev.belfry.health.verdict;

import dev.belfry.common.input.Requests;
import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * How drift is watched and mended.
 *
 * @param interval between looks at the files, each of which is a few calls of stat
 * @param nodeInterval between looks at the devices, which wake the agent
 * @param repair whether the published files are written again when they drift
 * @param repairBackoff the least time between the first repair and the second; it doubles each time
 * @param repairsMax after this many, Belfry leaves the file alone until the next apply
 */
@ConfigurationProperties("belfry.drift")
public record DriftProperties(
        @DefaultValue("10s") Duration interval,
        @DefaultValue("1h") Duration nodeInterval,
        @DefaultValue("false") boolean repair,
        @DefaultValue("1m") Duration repairBackoff,
        @DefaultValue("5") int repairsMax) {
    public DriftProperties {
        Requests.within("belfry.drift.interval in milliseconds", interval.toMillis(), 50, 86_400_000);
        Requests.within("belfry.drift.node-interval in seconds", nodeInterval.toSeconds(), 1, 31_536_000);
        Requests.within("belfry.drift.repair-backoff in seconds", repairBackoff.toSeconds(), 0, 86_400);
        Requests.within("belfry.drift.repairs-max", repairsMax, 1, 20);
    }
}
