/** What a command is declared with, and what it needs to run. */
@NullMarked
package dev.belfry.shell.command;

import org.jspecify.annotations.NullMarked;
