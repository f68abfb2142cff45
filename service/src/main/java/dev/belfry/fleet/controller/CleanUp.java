package dev.belfry.fleet.controller;

import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Json;
import dev.belfry.fleet.client.Cluster;
import dev.belfry.fleet.client.Connection;
import dev.belfry.fleet.client.FailureLog;
import dev.belfry.fleet.client.FleetProperties;
import dev.belfry.fleet.resources.Deferral;
import dev.belfry.fleet.resources.NodeTransport;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.net.HttpURLConnection;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import tools.jackson.databind.node.ObjectNode;

/**
 * {@code belfry controller --clean-up}, which the chart runs when it is uninstalled. It takes away what is true only
 * while Belfry runs: each Node's taint, condition and verdict label, and each NodeTransport's pass.
 */
@EnableConfigurationProperties(FleetProperties.class)
final class CleanUp {
    private static final Logger LOG = LoggerFactory.getLogger(CleanUp.class);
    private static final int TRIES_MAX = 5;
    private static final Deferral UNINSTALLED = new Deferral(Deferral.NO_POD, "Belfry has been uninstalled.");

    private final FleetProperties properties;

    CleanUp(FleetProperties properties) {
        this.properties = properties;
    }

    /** Tells whether every object is clean. A patch can fail if its object has changed meanwhile, so there are several tries. */
    boolean run() {
        try (Connection connection = Cluster.connect(properties)) {
            FailureLog failures = new FailureLog("clean up", connection.client());
            for (int tries = 0; tries < TRIES_MAX; tries++) {
                if (cleanEach(connection.list(ClusterNode.class), node -> clean(connection, node), failures)
                        && cleanEach(transports(connection), node -> expire(connection, node), failures)) {
                    LOG.info("No Node has Belfry's taint, condition or verdict.");
                    return true;
                }
            }
        } catch (Refusal | KubernetesClientException e) {
            LOG.error("Cannot clean up: {}", Cluster.cause(e));
        }
        return false;
    }

    /** There are none if the site has deleted the CRDs first. */
    private static List<NodeTransport> transports(Connection connection) {
        try {
            return connection.list(NodeTransport.class);
        } catch (KubernetesClientException e) {
            if (e.getCode() == HttpURLConnection.HTTP_NOT_FOUND) {
                return List.of();
            }
            throw e;
        }
    }

    private static <T> boolean cleanEach(List<T> objects, Consumer<T> patch, FailureLog failures) {
        boolean clean = true;
        for (T object : objects) {
            try {
                patch.accept(object);
            } catch (KubernetesClientException e) {
                failures.warn(e);
                clean = false;
            }
        }
        return clean;
    }

    static void expire(Connection connection, NodeTransport node) {
        NodeTransport.Report expired = node.report().expired(UNINSTALLED, Instant.now());
        if (!expired.equals(node.report())) {
            // The patch replaces the whole status, so it must fail if a pod that is ending has reported since.
            String version = node.getMetadata().getResourceVersion();
            var patch = List.of(
                    Map.of("op", "replace", "path", "/metadata/resourceVersion", "value", version),
                    Map.of("op", "replace", "path", "/status", "value", expired));
            connection
                    .client()
                    .resource(node)
                    .subresource("status")
                    .patch(PatchContext.of(PatchType.JSON), Json.MAPPER.writeValueAsString(patch));
        }
    }

    private static void clean(Connection connection, ClusterNode node) {
        List<String> labels = Stream.of(false, true)
                .map(simulated -> NodeLabels.key(NodeLabels.VERDICT, simulated))
                .filter(node.labels()::containsKey)
                .toList();
        if (NodeTaints.tainted(node) || !labels.isEmpty()) {
            ObjectNode patch = Json.MAPPER.createObjectNode();
            labels.forEach(label -> patch.withObject("/metadata/labels").putNull(label));
            if (NodeTaints.tainted(node)) {
                // The patch replaces the whole list, so it must fail if someone has added a taint since.
                patch.withObject("/metadata")
                        .put("resourceVersion", node.getMetadata().getResourceVersion());
                patch.withObject("/spec").set("taints", Json.MAPPER.valueToTree(NodeTaints.otherTaints(node)));
            }
            connection.client().resource(node).patch(PatchContext.of(PatchType.JSON_MERGE), patch.toString());
        }
        if (node.condition(NodeTaints.CONDITION).isPresent()) {
            connection
                    .client()
                    .resource(node)
                    .subresource("status")
                    .patch(
                            PatchContext.of(PatchType.STRATEGIC_MERGE),
                            Json.MAPPER.writeValueAsString(
                                    ClusterView.patch(new Write.SetCondition(node, NodeTaints.CONDITION, null))));
        }
    }
}
