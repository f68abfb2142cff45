/** What settings really do on a node: pure functions over records. */
@NullMarked
package dev.belfry.effective;

import org.jspecify.annotations.NullMarked;
