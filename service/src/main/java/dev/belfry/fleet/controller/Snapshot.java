package dev.belfry.fleet.controller;

import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.fleet.resources.TransportPolicy;
import io.fabric8.kubernetes.api.model.ConfigMap;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * All that a decision depends on.
 *
 * @param hosts in order of name
 * @param published Belfry's ConfigMaps, in each namespace of {@code publishTo} that can be watched
 * @param waited for each node that has not finished with its spec
 */
record Snapshot(
        ControllerProperties properties,
        Workload workload,
        List<ClusterNode> hosts,
        Map<String, NodeTransport> transports,
        List<TransportPolicy> policies,
        Map<String, List<ConfigMap>> published,
        Map<String, Waited> waited,
        Instant now) {

    /**
     * How long this controller has been waiting for a node.
     *
     * @param fresh the part of that in which it is known that an answer would have arrived
     */
    record Waited(Duration elapsed, Duration fresh) {}

    Waited waitedFor(String node) {
        return waited.getOrDefault(node, new Waited(Duration.ZERO, Duration.ZERO));
    }
}
