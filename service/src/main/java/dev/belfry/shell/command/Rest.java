package dev.belfry.shell.command;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Describes a parameter that has Spring Shell's {@code Arguments} annotation, which has no place for a description. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.PARAMETER)
public @interface Rest {
    /** Such as {@code FILE...}. With a name such as {@code -- COMMAND...}, the words must come after {@code --}. */
    String name();

    String description();
}
