package dev.belfry.fleet.resources;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.belfry.common.text.LowerCaseEnum;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An enum that is spelt in Kubernetes' manner, such as {@code TimedOut}. */
interface CamelCaseEnum extends LowerCaseEnum {
    @JsonValue
    @Override
    default String word() {
        return Stream.of(name().split("_"))
                .map(part -> part.charAt(0) + part.substring(1).toLowerCase(Locale.ROOT))
                .collect(Collectors.joining());
    }
}
