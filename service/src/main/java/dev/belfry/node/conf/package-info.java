/** The ucx.conf files that the jobs of this node read, and what they make of them. */
@NullMarked
package dev.belfry.node.conf;

import org.jspecify.annotations.NullMarked;
