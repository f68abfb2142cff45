package dev.belfry.model.settings;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.belfry.common.text.Json;
import dev.belfry.common.text.LowerCaseEnum;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The forms in which settings are exported. {@link UcxEntries} keeps quotes and line ends out of every value. */
public enum SettingsFormat implements LowerCaseEnum {
    UCX_CONF,
    ENV,
    YAML,
    JSON;

    /** The block starts a section of its own, so that a filter in the site's section above it cannot switch it off. */
    public static final String SECTION_HEADER = "[Belfry managed settings]";

    /** Text that no shell acts on in an assignment. */
    private static final Pattern PLAIN_IN_SHELL = Pattern.compile("[\\w,.:/^+%@=-]*");

    /** Text that every YAML reader takes for text, and not for a number, a truth value or null. */
    private static final Pattern PLAIN_IN_YAML =
            Pattern.compile("(?i)(?!(?:y|n|yes|no|on|off|true|false|null)$)[a-z^][\\w,.:/^-]*(?<!:)");

    @JsonValue
    @Override
    public String word() {
        return name().toLowerCase(Locale.ROOT).replace('_', '.');
    }

    public String write(Settings settings) {
        return switch (this) {
            case UCX_CONF -> SECTION_HEADER + "\n" + lines(settings.variables(), "%s=%s", value -> value);
            case ENV -> lines(settings.variables(), "%s=%s", value -> quoted(value, PLAIN_IN_SHELL));
            case YAML -> yaml(settings);
            case JSON -> Json.MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(settings) + "\n";
        };
    }

    private static String lines(Map<String, String> entries, String form, UnaryOperator<String> written) {
        return entries.entrySet().stream()
                .map(entry -> form.formatted(entry.getKey(), written.apply(entry.getValue())) + "\n")
                .collect(Collectors.joining());
    }

    private static String quoted(String value, Pattern plain) {
        return plain.matcher(value).matches() ? value : "'" + value + "'";
    }

    private static String yaml(Settings settings) {
        StringBuilder out = new StringBuilder(yamlModes(settings, null, ""));
        if (!settings.transports().isEmpty()) {
            out.append("transports:\n");
        }
        for (Transport transport : settings.transports().keySet()) {
            out.append("  ").append(transport.word()).append(":\n").append(yamlModes(settings, transport, "    "));
        }
        if (!settings.ucx().isEmpty()) {
            out.append("ucx:\n").append(lines(settings.ucx(), "  %s: %s", value -> quoted(value, PLAIN_IN_YAML)));
        }
        return out.isEmpty() ? "{}\n" : out.toString();
    }

    private static String yamlModes(Settings settings, @Nullable Transport transport, String indent) {
        return Stream.of(Key.values())
                .flatMap(key -> settings.get(new Slot(transport, key)).stream()
                        .map(value -> indent + key.field() + ": " + value.word() + "\n"))
                .collect(Collectors.joining());
    }
}
