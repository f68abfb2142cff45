/** Reads every policy and node once, for {@code belfry fleet status}. */
@NullMarked
package dev.belfry.fleet.overview;

import org.jspecify.annotations.NullMarked;
