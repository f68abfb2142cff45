package dev.belfry.common.input;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.findings.Where;
import dev.belfry.common.text.Json;
import dev.belfry.common.text.LowerCaseEnum;
import dev.belfry.common.text.Text;
import java.time.Duration;
import java.util.Collection;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.exc.InvalidFormatException;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.exc.UnrecognizedPropertyException;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Binds a JSON request to a record, strictly, with errors in the user's terms. */
public final class Requests {
    private static final JsonMapper SHALLOW = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(Documents.DEPTH_MAX)
                            .build())
                    .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .build())
            .build();
    private static final JsonMapper STRICT = Json.MAPPER
            .rebuild()
            .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(EnumFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
            .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
            .build();

    private Requests() {}

    /** The JSON object in {@code body}. No body at all is an empty object. */
    public static ObjectNode object(byte @Nullable [] body) {
        String text = body == null ? "" : TypedText.decode(body);
        try {
            if (SHALLOW.readTree(text.isBlank() ? "{}" : text) instanceof ObjectNode object) {
                return object;
            }
            throw unreadable(1, "it is not an object");
        } catch (StreamConstraintsException e) {
            throw unreadable(0, "it has over " + Documents.DEPTH_MAX + " levels, or a huge name or number");
        } catch (JacksonException e) {
            throw unreadable(e.getLocation() == null ? 1 : e.getLocation().getLineNr(), e.getOriginalMessage());
        }
    }

    public static <T> T bind(byte @Nullable [] body, Class<T> type) {
        return bind(object(body), type);
    }

    public static <T> T bind(JsonNode request, Class<T> type) {
        try {
            return STRICT.treeToValue(request, type);
        } catch (JacksonException e) {
            throw e.getCause() instanceof Refusal refusal ? refusal : Refusal.of(explain(e));
        }
    }

    /** Returns {@code value} if it is in the range, and otherwise throws a refusal that states the range. */
    public static int within(String name, long value, int min, int max) {
        if (value < min || value > max) {
            throw Refusal.of(
                    Finding.error(Code.BAD_VALUE, name + " cannot be " + value + ".", "Use " + min + " to " + max + ".")
                            .atKey(name));
        }
        return (int) value;
    }

    /**
     * Refuses a time that is too short. The usual cause is a number with no unit, which Spring reads as milliseconds.
     */
    public static void atLeast(String name, Duration time, long minMs) {
        if (time.toMillis() < minMs) {
            String message = name + " cannot be " + time.toMillis() + " ms.";
            throw Refusal.of(Code.BAD_VALUE, message, "Give " + minMs + " ms or more, with a unit, as in 15s.");
        }
    }

    private static Finding explain(JacksonException e) {
        String key = e.getPath().stream()
                .map(step -> step.getPropertyName() == null ? "" + step.getIndex() : step.getPropertyName())
                .collect(Collectors.joining("."));
        if (e instanceof UnrecognizedPropertyException unknown) {
            return Finding.unknownKey(
                    unknown.getPropertyName(),
                    unknown.getKnownPropertyIds().stream()
                            .map(String::valueOf)
                            .sorted()
                            .toList());
        }
        if (e instanceof InvalidFormatException bad && LowerCaseEnum.class.isAssignableFrom(bad.getTargetType())) {
            return Finding.badValue(
                    key,
                    String.valueOf(bad.getValue()),
                    LowerCaseEnum.all(bad.getTargetType().asSubclass(LowerCaseEnum.class)));
        }
        Class<?> wanted = e instanceof MismatchedInputException mismatch ? mismatch.getTargetType() : null;
        return Finding.error(
                        Code.BAD_VALUE,
                        Text.quote(key) + " has the wrong kind of value.",
                        "Give " + shape(wanted) + ".")
                .atKey(key);
    }

    private static String shape(@Nullable Class<?> type) {
        if (type == Boolean.class || type == boolean.class) {
            return "true or false";
        } else if (type == null || type.isPrimitive() || Number.class.isAssignableFrom(type)) {
            return "a whole number in range";
        } else if (LowerCaseEnum.class.isAssignableFrom(type)) {
            return "one of " + String.join(", ", LowerCaseEnum.all(type.asSubclass(LowerCaseEnum.class)));
        }
        return type == String.class ? "text" : Collection.class.isAssignableFrom(type) ? "a list" : "an object";
    }

    private static Refusal unreadable(int line, String problem) {
        String message = "Cannot read the request as JSON: " + Text.printable(problem) + ".";
        return new Refusal(
                Refusal.Kind.UNREADABLE,
                Finding.error(Code.MALFORMED_LINE, message, "Send one JSON object.")
                        .at(Where.NODE.atLine(line > 0 ? line : null)));
    }
}
