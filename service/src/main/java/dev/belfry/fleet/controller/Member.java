package dev.belfry.fleet.controller;

import static java.util.Objects.requireNonNull;

import dev.belfry.fleet.resources.Deferral;
import dev.belfry.fleet.resources.NodeAssignment;
import dev.belfry.fleet.resources.NodeTransport;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that the planner knows of one node. It is replaced whenever any of that changes.
 *
 * @param node null if the Node has been deleted, and only its NodeTransport is left
 * @param object null until the node is enrolled
 * @param inScope whether it should run Belfry
 * @param policies all that select it
 * @param absence why it has no working Belfry pod, or null if it has one
 * @param deferral null if it can take its policy's settings
 */
record Member(
        String name,
        @Nullable ClusterNode node,
        @Nullable NodeTransport object,
        boolean inScope,
        List<String> policies,
        @Nullable Deferral absence,
        @Nullable Deferral deferral) {

    boolean conflicted() {
        return policies.size() > 1;
    }

    /** Whether its NodeTransport was made for a Node that is gone, though another may have taken the name. */
    boolean lost() {
        return object != null && (node == null || !object.belongsTo(node.uid()));
    }

    boolean deferredAs(String reason) {
        return deferral != null && deferral.reason().equals(reason);
    }

    Map<String, String> labels() {
        return node == null ? Map.of() : node.labels();
    }

    NodeTransport enrolled() {
        return requireNonNull(object);
    }

    NodeTransport.Report report() {
        return object == null ? NodeTransport.Report.NONE : object.report();
    }

    NodeAssignment assignment() {
        return requireNonNull(enrolled().spec());
    }

    /**
     * Whether the node has certainly not published its assignment. Only a node that needs a witness has to report
     * before it publishes, so only its silence proves that.
     */
    boolean knownNotBegun() {
        return assignment().witness() && !enrolled().answered();
    }
}
