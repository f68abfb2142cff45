/** Tunes Tomcat's connectors, so that they sleep while idle and callers with no token cannot exhaust them. */
@NullMarked
package dev.belfry.http.ports;

import org.jspecify.annotations.NullMarked;
