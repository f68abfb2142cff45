/** Says what UCX will do for one job, to the file and line, and runs a job under other settings. */
@NullMarked
package dev.belfry.explain;

import org.jspecify.annotations.NullMarked;
