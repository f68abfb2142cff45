/** The tables of settings and proofs that several commands show. */
@NullMarked
package dev.belfry.shell.tables;

import org.jspecify.annotations.NullMarked;
