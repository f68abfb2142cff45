/** The two Kubernetes resources, TransportPolicy and NodeTransport, and their parts. */
@NullMarked
package dev.belfry.fleet.resources;

import org.jspecify.annotations.NullMarked;
