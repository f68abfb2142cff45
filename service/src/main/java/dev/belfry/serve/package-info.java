/** The service as a process: its command line, its start, and what it says when it cannot start. */
@NullMarked
package dev.belfry.serve;

import org.jspecify.annotations.NullMarked;
