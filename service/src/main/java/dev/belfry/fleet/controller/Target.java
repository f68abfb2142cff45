package dev.belfry.fleet.controller;

import static java.util.Objects.requireNonNull;

import dev.belfry.fleet.resources.Deferral;
import dev.belfry.fleet.resources.Features;
import dev.belfry.fleet.resources.NodeAssignment;
import dev.belfry.fleet.resources.NodeTransport;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A node, as a rollout sees it.
 *
 * @param object null until the node is enrolled
 * @param policies all that select it
 * @param deferral null if it can take its policy's settings
 */
record Target(
        ClusterNode host,
        @Nullable NodeTransport object,
        List<String> policies,
        @Nullable Deferral deferral) {
    String name() {
        return host.name();
    }

    boolean conflicted() {
        return policies.size() > 1;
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

    /** Whether it is neither changing nor failed. */
    boolean atRest() {
        return !enrolled().state().failure() && !enrolled().state().underway();
    }

    /** Whether it has done nothing about its assignment. That is known only of a node that must first ask for a witness. */
    boolean knownNotBegun() {
        boolean asksFirst = report().features().contains(Features.WITNESS) || report().capabilities() == null;
        return assignment().witness() && asksFirst && !enrolled().answered();
    }
}
