/** How a rail's links compare with their own past. */
@NullMarked
package dev.belfry.model.links;

import org.jspecify.annotations.NullMarked;
