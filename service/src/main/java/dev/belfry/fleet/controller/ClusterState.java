package dev.belfry.fleet.controller;

import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.fleet.resources.TransportPolicy;
import io.fabric8.kubernetes.api.model.ConfigMap;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The cluster as the controller sees it at one moment. Of the nodes it holds only those that have changed.
 *
 * @param changed by name, each node whose Node, NodeTransport or pod has changed since the last observation
 * @param published Belfry's ConfigMaps, in each namespace of {@code publishTo} that can be watched
 * @param nowNs by this process's own clock, so that neither skew nor a change of leader times a node out early
 * @param heardSince for how long after a time on that clock every report is known to have reached the controller
 */
record ClusterState(
        Workload workload,
        List<TransportPolicy> policies,
        Map<String, NodeObjects> changed,
        Map<String, List<ConfigMap>> published,
        Instant now,
        long nowNs,
        LongFunction<Duration> heardSince) {

    /** What the cluster holds about one node. An object that does not exist is null. */
    record NodeObjects(@Nullable ClusterNode node, @Nullable NodeTransport transport, boolean podReady) {}
}
