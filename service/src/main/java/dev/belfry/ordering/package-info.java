/** Plans and checks the fences of a chain of WQEs, and proves the plan by running an all-to-all. */
@NullMarked
package dev.belfry.ordering;

import org.jspecify.annotations.NullMarked;
