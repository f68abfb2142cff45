/** The entry point. Each feature is a package below this one. */
@NullMarked
package dev.belfry;

import org.jspecify.annotations.NullMarked;
