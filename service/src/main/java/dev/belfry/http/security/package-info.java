/** Bearer tokens. Cluster nodes have many users, so a caller on loopback needs a token too. */
@NullMarked
package dev.belfry.http.security;

import org.jspecify.annotations.NullMarked;
