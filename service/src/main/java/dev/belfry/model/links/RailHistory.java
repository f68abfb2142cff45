package dev.belfry.model.links;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * What is kept of a rail across reboots.
 *
 * @param drops when its link went down, oldest first: only the last few, and only while they are recent
 */
public record RailHistory(Speeds best, List<Instant> drops) {
    public static final RailHistory NONE = new RailHistory(Speeds.UNKNOWN, List.of());

    /** A switch that is restarted, or a cable that is moved, takes a link down once or twice. */
    static final int DROPS_OF_A_FLAPPING_PORT = 3;

    /**
     * The history after one more look at the rail.
     *
     * @param newDrops how often its link has gone down since the last look
     */
    public RailHistory after(Speeds speeds, long newDrops, Instant now, Duration flapWindow) {
        List<Instant> recent = Stream.concat(
                        // A drop that is dated in the future was recorded before the clock was set back. It is moved to
                        // now, so that it expires.
                        drops.stream().map(drop -> drop.isAfter(now) ? now : drop),
                        Collections.nCopies((int) Math.min(newDrops, DROPS_OF_A_FLAPPING_PORT), now).stream())
                .filter(drop -> drop.plus(flapWindow).isAfter(now))
                .toList();
        return new RailHistory(
                best.best(speeds),
                recent.subList(Math.max(0, recent.size() - DROPS_OF_A_FLAPPING_PORT), recent.size()));
    }
}
