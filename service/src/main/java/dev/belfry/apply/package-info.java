/** Apply: validate, probe, read back, then publish and record as one step. */
@NullMarked
package dev.belfry.apply;

import org.jspecify.annotations.NullMarked;
