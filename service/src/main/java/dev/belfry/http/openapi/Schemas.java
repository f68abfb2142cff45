package dev.belfry.http.openapi;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.belfry.common.text.LowerCaseEnum;
import io.swagger.v3.oas.models.media.JsonSchema;
import io.swagger.v3.oas.models.media.Schema;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** JSON schemas for Belfry's records. Swagger's own resolver knows neither JSpecify's nulls nor {@link LowerCaseEnum}s. */
@SuppressWarnings("rawtypes") // Swagger's classes use raw types
final class Schemas {
    private final Map<String, Schema> named = new TreeMap<>();

    Map<String, Schema> named() {
        return named;
    }

    Schema<?> of(ResolvableType type) {
        Class<?> raw = ClassUtils.resolvePrimitiveIfNecessary(type.toClass());
        if (raw.isRecord()) {
            return reference(type);
        } else if (LowerCaseEnum.class.isAssignableFrom(raw) && raw.isEnum()) {
            JsonSchema words = typed("string");
            words.setEnum(new ArrayList<>(LowerCaseEnum.all(raw.asSubclass(LowerCaseEnum.class))));
            return words;
        } else if (Collection.class.isAssignableFrom(raw)) {
            return typed("array").items(of(type.asCollection().getGeneric()));
        } else if (Map.class.isAssignableFrom(raw)) {
            return typed("object").additionalProperties(of(type.asMap().getGeneric(1)));
        } else if (raw == Instant.class) {
            return typed("string").format("date-time");
        } else if (raw == Double.class) {
            return typed("number");
        } else if (Number.class.isAssignableFrom(raw)) {
            return typed("integer").format(raw == Long.class ? "int64" : "int32");
        } else if (raw == Boolean.class) {
            return typed("boolean");
        }
        return raw == String.class || raw == Duration.class ? typed("string") : new JsonSchema();
    }

    static JsonSchema typed(String type) {
        JsonSchema schema = new JsonSchema();
        schema.setTypes(Set.of(type));
        return schema;
    }

    private Schema<?> reference(ResolvableType type) {
        String name = name(type);
        if (!named.containsKey(name)) {
            JsonSchema object = typed("object");
            named.put(name, object);
            describe(type, object);
        }
        return new JsonSchema().$ref(name);
    }

    /** Adds the record's fields to {@code object}. */
    void describe(ResolvableType type, JsonSchema object) {
        boolean omitsFields = type.toClass().isAnnotationPresent(JsonInclude.class);
        List<Method> components = Stream.of(type.toClass().getRecordComponents())
                .map(RecordComponent::getAccessor)
                .toList();
        Stream<Method> computed = Stream.of(type.toClass().getDeclaredMethods())
                .filter(method -> method.isAnnotationPresent(JsonProperty.class) && !components.contains(method))
                .sorted(Comparator.comparing(Method::getName));
        for (Method field : Stream.concat(components.stream(), computed).toList()) {
            if (field.isAnnotationPresent(JsonIgnore.class)) {
                continue;
            }
            JsonProperty renamed = field.getAnnotation(JsonProperty.class);
            String name = renamed == null || renamed.value().isEmpty() ? field.getName() : renamed.value();
            Schema<?> schema = of(ResolvableType.forType(field.getGenericReturnType(), type));
            boolean nullable = isNullable(field.getAnnotatedReturnType());
            object.addProperty(name, nullable ? orNull(schema) : schema);
            if (!nullable && !omitsFields && !field.isAnnotationPresent(JsonInclude.class)) {
                object.addRequiredItem(name);
            }
        }
    }

    /** A schema that allows anything allows null already, and client generators cannot read a choice that includes one. */
    static Schema<?> orNull(Schema<?> schema) {
        boolean anything = schema.getTypes() == null && schema.get$ref() == null;
        return anything ? schema : new JsonSchema().anyOf(List.of(schema, typed("null")));
    }

    private static boolean isNullable(AnnotatedType type) {
        return type.isAnnotationPresent(Nullable.class);
    }

    /** Such as {@code EffectiveSetting} for a nested record, or {@code RunPage} for a generic one. */
    private static String name(ResolvableType type) {
        return Stream.of(type.getGenerics()).map(Schemas::name).collect(Collectors.joining())
                + ClassUtils.getShortName(type.toClass()).replace(".", "");
    }
}
