/** The rule of the verdict: pure functions of a snapshot of the node. Start at {@link Assessment}. */
@NullMarked
package dev.belfry.model.verdict;

import org.jspecify.annotations.NullMarked;
