/** The history of applied settings. */
@NullMarked
package dev.belfry.revisions;

import org.jspecify.annotations.NullMarked;
