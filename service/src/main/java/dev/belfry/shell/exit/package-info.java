/** How a command ends: its exit status, and the findings of a failure. */
@NullMarked
package dev.belfry.shell.exit;

import org.jspecify.annotations.NullMarked;
