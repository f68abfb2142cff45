package dev.belfry.fleet.controller;

import dev.belfry.fleet.resources.NodeAssignment;
import dev.belfry.fleet.resources.NodeTransport;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Taint;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One change that the controller wants made in the cluster. In a map of changes, an empty value removes the key. */
sealed interface Write {
    /** Gives a node its NodeTransport. */
    record Enrol(ClusterNode host, Map<String, String> annotations) implements Write {}

    record Label(ClusterNode host, Map<String, String> changes) implements Write {}

    record SetTaints(ClusterNode host, List<Taint> taints) implements Write {}

    /** A null {@code condition} removes the one of that type. */
    record SetCondition(ClusterNode host, String type, ClusterNode.@Nullable Condition condition) implements Write {}

    record Annotate(NodeTransport node, Map<String, String> changes) implements Write {}

    /** Replaces a node's spec or status, unless its object has changed since it was read. */
    sealed interface Rewrite extends Write {
        NodeTransport node();
    }

    /** It also clears what earlier exchanges with a witness left in the annotations. */
    record Assign(NodeTransport node, NodeAssignment assignment) implements Rewrite {}

    /** Takes a node from under its policy. Its settings stay. */
    record Release(NodeTransport node) implements Rewrite {}

    /** Speaks for a node that is late. */
    record SetStatus(NodeTransport node, NodeTransport.Report report) implements Rewrite {}

    /** {@code stored} is null if there is none yet. */
    record Publish(@Nullable ConfigMap stored, ConfigMap wanted) implements Write {}

    record Unpublish(ConfigMap stored) implements Write {}
}
