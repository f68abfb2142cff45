/** The one owner of what Belfry knows about the node. */
@NullMarked
package dev.belfry.node.snapshot;

import org.jspecify.annotations.NullMarked;
