/** Reads the statuses that a survey saved, for {@code belfry compare}. */
@NullMarked
package dev.belfry.health.survey;

import org.jspecify.annotations.NullMarked;
