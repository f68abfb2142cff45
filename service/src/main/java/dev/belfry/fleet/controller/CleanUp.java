package dev.belfry.fleet.controller;

import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Json;
import dev.belfry.fleet.client.Cluster;
import dev.belfry.fleet.client.Connection;
import dev.belfry.fleet.client.FailureLog;
import dev.belfry.fleet.client.FleetProperties;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import tools.jackson.databind.node.ObjectNode;

/**
 * {@code belfry controller --clean-up}, which the chart runs when it is uninstalled. It takes from each Node what is
 * true only while Belfry runs: the taint, the condition and the verdict's label.
 */
@EnableConfigurationProperties(FleetProperties.class)
final class CleanUp {
    private static final Logger LOG = LoggerFactory.getLogger(CleanUp.class);
    private static final int TRIES_MAX = 5;

    private final FleetProperties properties;

    CleanUp(FleetProperties properties) {
        this.properties = properties;
    }

    /** Tells whether every Node is clean. A pass fails where a Node changes meanwhile, so there are several. */
    boolean run() {
        try (Connection connection = Cluster.connect(properties)) {
            FailureLog failures = new FailureLog("clean up", connection.client());
            for (int tries = 0; tries < TRIES_MAX; tries++) {
                if (pass(connection, failures)) {
                    LOG.info("No Node has Belfry's taint, condition or verdict.");
                    return true;
                }
            }
        } catch (Refusal | KubernetesClientException e) {
            LOG.error("Cannot clean up: {}", Cluster.cause(e));
        }
        return false;
    }

    private static boolean pass(Connection connection, FailureLog failures) {
        boolean clean = true;
        for (ClusterNode node : connection.list(ClusterNode.class)) {
            try {
                clean(connection, node);
            } catch (KubernetesClientException e) {
                failures.warn(e);
                clean = false;
            }
        }
        return clean;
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
