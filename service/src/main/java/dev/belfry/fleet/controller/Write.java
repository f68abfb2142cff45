package dev.belfry.fleet.controller;

import dev.belfry.fleet.resources.NodeAssignment;
import dev.belfry.fleet.resources.NodeTransport;
import dev.belfry.fleet.resources.Setback;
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

    // The next five fail if the object has changed since it was read.

    /** Gives a node an assignment, and clears the annotations that were about the last assignment. */
    record Assign(NodeTransport node, String nodeUid, NodeAssignment assignment) implements Write {}

    /** Takes a node from under its policy. Its settings stay. */
    record Release(NodeTransport node) implements Write {}

    record RecordSetback(NodeTransport node, Setback setback) implements Write {}

    /** Writes the status in place of a node that is late or away. */
    record SetStatus(NodeTransport node, NodeTransport.Report report) implements Write {}

    /** Deletes the object of a Node that is gone. */
    record Remove(NodeTransport node) implements Write {}

    /** Creates or replaces a ConfigMap. {@code stored} is null if there is none yet. */
    record Publish(@Nullable ConfigMap stored, ConfigMap wanted) implements Write {}

    record Unpublish(ConfigMap stored) implements Write {}
}
