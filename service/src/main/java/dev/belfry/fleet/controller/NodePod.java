package dev.belfry.fleet.controller;

import dev.belfry.fleet.resources.ClusterResource;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Kind;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The little that the controller reads of a pod of Belfry's DaemonSet. */
@Group("")
@Version("v1")
@Kind("Pod")
final class NodePod extends ClusterResource<NodePod.Spec, NodePod.Status> implements Namespaced {
    static final Map<String, String> LABELS =
            Map.of("app.kubernetes.io/name", "belfry", "app.kubernetes.io/component", "node");

    record Spec(@Nullable String nodeName) {}

    record Status(@Nullable List<Condition> conditions) {}

    record Condition(String type, String status) {}

    @Override
    public void trim() {
        super.trim();
        getMetadata().setAnnotations(Map.of());
        getMetadata().setLabels(Map.of());
        getMetadata().setOwnerReferences(List.of());
    }

    /** Its node, unless it has none yet, is being deleted, or is said by its kubelet not to be ready. */
    Optional<String> readyOn() {
        boolean unready = status != null
                && status.conditions() != null
                && status.conditions().contains(new Condition("Ready", "False"));
        return unready || isMarkedForDeletion() ? Optional.empty() : Optional.ofNullable(spec.nodeName());
    }
}
