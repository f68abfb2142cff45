/** The trial job, and the search for the line that makes it fail. */
@NullMarked
package dev.belfry.runs.job;

import org.jspecify.annotations.NullMarked;
