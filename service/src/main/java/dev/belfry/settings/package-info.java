/** What an operator asks for, and its names in YAML, JSON and UCX. */
@NullMarked
package dev.belfry.settings;

import org.jspecify.annotations.NullMarked;
