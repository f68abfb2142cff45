/** Proving modes with the agent's own traffic. */
@NullMarked
package dev.belfry.probe;

import org.jspecify.annotations.NullMarked;
