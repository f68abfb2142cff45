/** Prints text and JSON, with colours, columns and units. */
@NullMarked
package dev.belfry.shell.terminal;

import org.jspecify.annotations.NullMarked;
