package dev.belfry.fleet.controller;

import dev.belfry.fleet.resources.Deferral;
import dev.belfry.fleet.resources.NodeTransport;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The planner's timers: for nodes' answers, for recovery from a driver reload, and for expiring verdicts. A new leader
 * starts every timer again, so none ever runs out early.
 */
final class Timers {
    /** How long a node has to pass again once its driver is back. After that, its verdict counts. */
    private static final Duration RECOVERY_MAX = Duration.ofMinutes(5);

    /**
     * The least time between two expiries of one node's verdict. A pod that is alive but not ready writes its verdict
     * again, and it and the controller would otherwise overwrite each other without pause.
     */
    private static final Duration EXPIRE_AGAIN_AFTER = Duration.ofSeconds(30);

    private record Wait(String uid, long generation, long sinceNs) {}

    /** When a verdict was last expired, and the version of the NodeTransport that held it. */
    private record Expiry(String version, long atNs) {}

    private final Map<String, Wait> waits = new HashMap<>();
    private final Map<String, Long> driverBackNs = new HashMap<>();
    private final Map<String, Expiry> expiries = new HashMap<>();

    void update(Member member, long nowNs) {
        String name = member.name();
        NodeTransport object = member.lost() ? null : member.object();
        // The recovery timer is kept until the DriverReloading annotation has gone, because that annotation would
        // otherwise start it again.
        if (member.object() == null || !member.object().deferredAs(Deferral.DRIVER_RELOADING)) {
            driverBackNs.remove(name);
        }
        expiries.computeIfPresent(
                name,
                (key, last) -> object != null && nowNs - last.atNs() < EXPIRE_AGAIN_AFTER.toNanos() ? last : null);
        boolean owesAnswer = object != null
                && (object.state().underway()
                        || (!object.answered() && object.report().state() != object.state()))
                && !member.deferredAs(Deferral.DRIVER_RELOADING);
        Wait wait = waits.get(name);
        if (object == null || !owesAnswer) {
            waits.remove(name);
        } else if (wait == null || !wait.uid().equals(object.uid()) || wait.generation() != object.generation()) {
            waits.put(name, new Wait(object.uid(), object.generation(), nowNs));
        }
    }

    /** Since when the node has owed an answer to its spec. Empty if it owes none. */
    Optional<Long> waitingSinceNs(String node) {
        return Optional.ofNullable(waits.get(node)).map(Wait::sinceNs);
    }

    /** Whether the node's driver is being reloaded, or has just been and the node has yet to pass again. */
    boolean reloading(String name, ClusterState.NodeObjects seen, long nowNs) {
        NodeTransport object = seen.transport();
        if (seen.node() != null && seen.node().driverReloading()) {
            driverBackNs.remove(name);
            return true;
        }
        return object != null
                && object.deferredAs(Deferral.DRIVER_RELOADING)
                && !(seen.podReady() && object.report().verdictPassed())
                && nowNs - driverBackNs.computeIfAbsent(name, key -> nowNs) < RECOVERY_MAX.toNanos();
    }

    /**
     * Whether this object's verdict may be expired now. The first call starts the pause of {@link #EXPIRE_AGAIN_AFTER},
     * during which only this version of the object may be.
     */
    boolean mayExpire(NodeTransport object, long nowNs) {
        String version = object.getMetadata().getResourceVersion();
        return expiries.computeIfAbsent(object.name(), key -> new Expiry(version, nowNs))
                .version()
                .equals(version);
    }

    Set<String> waitedFor() {
        return waits.keySet();
    }

    /** The nodes whose {@link Member} must be made again as time passes. */
    List<String> expiring() {
        return Stream.concat(driverBackNs.keySet().stream(), expiries.keySet().stream())
                .toList();
    }

    boolean running() {
        return !(waits.isEmpty() && driverBackNs.isEmpty() && expiries.isEmpty());
    }
}
