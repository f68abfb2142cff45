/** What Belfry saw change on the node, kept in order with the revisions that it made. */
@NullMarked
package dev.belfry.node.history;

import org.jspecify.annotations.NullMarked;
