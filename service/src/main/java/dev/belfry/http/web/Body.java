package dev.belfry.http.web;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Tells OpenAPI the type of a route's body. Such routes read the body themselves, to limit its size and to give the
 * line of a mistake, so springdoc cannot see the type.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Body {
    Class<?> value();

    /** Whether YAML is read as well as JSON. */
    boolean yaml() default false;
}
