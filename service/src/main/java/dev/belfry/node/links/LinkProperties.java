package dev.belfry.node.links;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Refusal;
import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code belfry.links} properties.
 *
 * @param interval how often each rail's links are looked at
 * @param initGrace how long a cabled port may wait for a subnet manager
 * @param flapWindow how long it counts against a port that its link went down
 */
@ConfigurationProperties("belfry.links")
record LinkProperties(
        @DefaultValue("30s") Duration interval,
        @DefaultValue("5m") Duration initGrace,
        @DefaultValue("24h") Duration flapWindow) {
    LinkProperties {
        if (interval.toMillis() < 100 || initGrace.isNegative() || flapWindow.isNegative()) {
            throw Refusal.of(
                    Code.BAD_VALUE,
                    "belfry.links.interval cannot be under 100 ms, nor init-grace or flap-window under 0.",
                    "Give each a length of time, as in 30s.");
        }
    }
}
