package dev.belfry.fleet.controller;

import dev.belfry.fleet.resources.Deferral;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.NodeAffinity;
import io.fabric8.kubernetes.api.model.NodeSelectorTerm;
import io.fabric8.kubernetes.api.model.PodSpec;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Which nodes should run Belfry, and which of those can take settings.
 *
 * @param selector labels that a node must have, whatever the DaemonSet says
 * @param template the DaemonSet's pod template; null where the controller is told of none, and so knows nothing of pods
 * @param missing whether the controller has never found the DaemonSet, and so cannot tell which nodes are in the fleet
 */
record Workload(Map<String, String> selector, @Nullable PodSpec template, boolean missing) {
    Workload(Map<String, String> selector, @Nullable PodSpec template) {
        this(selector, template, false);
    }

    boolean covers(ClusterNode host) {
        return host.matches(selector, List.of())
                && (template == null
                        || (host.matches(template.getNodeSelector(), List.of()) && hasAffinity(template, host)));
    }

    private static boolean hasAffinity(PodSpec template, ClusterNode host) {
        return Optional.ofNullable(template.getAffinity())
                .map(Affinity::getNodeAffinity)
                .map(NodeAffinity::getRequiredDuringSchedulingIgnoredDuringExecution)
                .map(required -> required.getNodeSelectorTerms().stream().anyMatch(term -> matches(term, host)))
                .orElse(true);
    }

    /** An empty term matches no node, and the one field that a term may name is the node's name. */
    private static boolean matches(NodeSelectorTerm term, ClusterNode host) {
        return !(term.getMatchExpressions().isEmpty() && term.getMatchFields().isEmpty())
                && host.matches(Map.of(), term.getMatchExpressions())
                && term.getMatchFields().stream().allMatch(field -> ClusterNode.satisfies(host.name(), field));
    }

    /** Why the node has no working Belfry pod, or null if it has one. */
    @Nullable
    Deferral absence(ClusterNode host, boolean podReady) {
        if (!host.ready()) {
            return new Deferral(Deferral.NOT_READY, "The node is not ready.");
        } else if (template == null || podReady) {
            return null;
        }
        List<String> offered = host.allocatable().entrySet().stream()
                .filter(resource ->
                        resource.getKey().contains("/") && !resource.getValue().equals("0"))
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
        List<String> lacking = template.getContainers().stream()
                .filter(container -> container.getResources() != null)
                .flatMap(container -> container.getResources().getLimits().keySet().stream())
                .filter(resource -> resource.contains("/") && !offered.contains(resource))
                .toList();
        if (lacking.isEmpty()) {
            return new Deferral(Deferral.NO_POD, "The node has no Belfry pod that is ready.");
        }
        return new Deferral(
                Deferral.NO_RDMA_RESOURCE,
                "Belfry's pod asks for " + String.join(", ", lacking) + ", but the node offers "
                        + (offered.isEmpty()
                                ? "no device. Install an RDMA device plugin, or leave the node out with the chart's nodeSelector."
                                : String.join(", ", offered) + ". Set the chart's agent.rdmaResources."));
    }
}
