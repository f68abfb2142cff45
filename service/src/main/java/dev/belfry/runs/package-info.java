/** Runs: work for the agent that a caller starts, follows and can cancel. */
@NullMarked
package dev.belfry.runs;

import org.jspecify.annotations.NullMarked;
