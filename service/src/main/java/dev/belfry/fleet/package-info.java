/** The two Kubernetes resources, and a node's side of a rollout. Idle unless belfry.fleet.node-name is set. */
@NullMarked
package dev.belfry.fleet;

import org.jspecify.annotations.NullMarked;
