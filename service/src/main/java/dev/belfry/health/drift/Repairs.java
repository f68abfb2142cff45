package dev.belfry.health.drift;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.health.verdict.DriftProperties;
import java.time.Duration;
import java.util.Optional;

/** Limits how often drift is repaired, so that Belfry and another writer do not overwrite each other for ever. */
final class Repairs {
    private final DriftProperties properties;
    private int made;
    private long lastNs;

    Repairs(DriftProperties properties) {
        this.properties = properties;
    }

    /** Whether a repair may be made now. If so, it is counted. */
    synchronized boolean take(long nowNs) {
        if (!pending() || (made > 0 && Duration.ofNanos(nowNs - lastNs).compareTo(backoff()) < 0)) {
            return false;
        }
        made++;
        lastNs = nowNs;
        return true;
    }

    /** Whether another repair will be allowed later. */
    synchronized boolean pending() {
        return properties.repair() && made < properties.repairsMax();
    }

    synchronized Optional<Finding> givenUp() {
        return made < properties.repairsMax()
                ? Optional.empty()
                : Optional.of(
                        Finding.warning(
                                Code.DRIFT_REPAIR_STOPPED,
                                "The published file has drifted again after " + made
                                        + " repairs, so Belfry leaves it alone.",
                                "Stop the other writer, which is often configuration management. The next apply starts repairs again."));
    }

    synchronized void reset() {
        made = 0;
    }

    private Duration backoff() {
        return properties.repairBackoff().multipliedBy(1L << (made - 1));
    }
}
