/** Watches each rail's links, and remembers the best that they have been. */
@NullMarked
package dev.belfry.node.links;

import org.jspecify.annotations.NullMarked;
