/** Who else can change what Belfry keeps and publishes. */
@NullMarked
package dev.belfry.store.permissions;

import org.jspecify.annotations.NullMarked;
