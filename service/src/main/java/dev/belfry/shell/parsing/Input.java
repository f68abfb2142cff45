package dev.belfry.shell.parsing;

import dev.belfry.common.text.LowerCaseEnum;
import dev.belfry.shell.command.Choices;
import dev.belfry.shell.command.Rest;
import jakarta.validation.constraints.NotEmpty;
import jakarta.validation.constraints.NotNull;
import java.lang.reflect.Parameter;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.springframework.shell.core.command.annotation.Argument;
import org.springframework.shell.core.command.annotation.Option;
import org.springframework.util.ClassUtils;

/**
 * One option or argument of a command's method.
 *
 * @param name the name that messages use, such as {@code --limit}, or {@code FILE}
 * @param type the type of one value
 * @param repeatable whether the method takes an array of values
 * @param choices the words that it accepts, or none if it takes any
 */
public record Input(
        String name, String meaning, Class<?> type, boolean required, boolean repeatable, List<String> choices) {
    static final Input JSON = new Input("--json", "print only JSON", boolean.class, false, false, List.of());

    /** Describes a method's parameter. The result is empty for the command's context, which users do not type. */
    static Optional<Input> of(Parameter parameter) {
        Option option = parameter.getAnnotation(Option.class);
        Argument argument = parameter.getAnnotation(Argument.class);
        Rest rest = parameter.getAnnotation(Rest.class);
        if (option != null) {
            String name = option.longName().isEmpty() ? parameter.getName() : option.longName();
            String fallback = option.defaultValue().isEmpty() ? "" : "; " + option.defaultValue() + " by default";
            return Optional.of(of(parameter, "--" + name, option.description() + fallback));
        } else if (argument != null) {
            return Optional.of(of(parameter, parameter.getName().toUpperCase(Locale.ROOT), argument.description()));
        }
        return rest == null ? Optional.empty() : Optional.of(of(parameter, rest.name(), rest.description()));
    }

    private static Input of(Parameter parameter, String name, String meaning) {
        boolean array = parameter.getType().isArray();
        Class<?> type = array ? parameter.getType().getComponentType() : parameter.getType();
        Choices some = parameter.getAnnotation(Choices.class);
        List<String> choices = some != null
                ? List.of(some.value())
                : type.isEnum() ? LowerCaseEnum.all(type.asSubclass(LowerCaseEnum.class)) : List.of();
        boolean required =
                parameter.isAnnotationPresent(NotNull.class) || parameter.isAnnotationPresent(NotEmpty.class);
        return new Input(name, meaning, type, required, array, choices);
    }

    boolean isOption() {
        return name.startsWith("--") && !followsDashes();
    }

    /** Whether it is a {@link Rest} that takes only the words after {@code --}. */
    boolean followsDashes() {
        return name.startsWith("-- ");
    }

    /** The name as help shows it, with a label for an option's value: {@code --limit NUMBER}. */
    public String spelling() {
        if (!isOption() || type == boolean.class) {
            return name;
        }
        boolean number = Number.class.isAssignableFrom(ClassUtils.resolvePrimitiveIfNecessary(type));
        return name + (number ? " NUMBER" : type == Path.class ? " PATH" : " VALUE");
    }

    /** The meaning, followed by the choices if there are any. */
    public String description() {
        return meaning + (choices.isEmpty() ? "" : " (" + String.join(", ", choices) + ")");
    }
}
