/** The interactive shell and the one-shot commands. Most are clients of the REST API. */
@NullMarked
package dev.belfry.shell;

import org.jspecify.annotations.NullMarked;
