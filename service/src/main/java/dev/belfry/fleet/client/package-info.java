/** The connection to the API server: requests, watches and their time limits. */
@NullMarked
package dev.belfry.fleet.client;

import org.jspecify.annotations.NullMarked;
