/** The builds of UCX on this node: what each says of itself and of a staged file, and a trial job with it. */
@NullMarked
package dev.belfry.node.ucx;

import org.jspecify.annotations.NullMarked;
