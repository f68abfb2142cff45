/** What Belfry adds to Spring Shell's parsing and completion. Each class says why Spring Shell cannot do its part. */
@NullMarked
package dev.belfry.shell.parsing;

import org.jspecify.annotations.NullMarked;
