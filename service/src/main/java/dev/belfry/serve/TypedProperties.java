package dev.belfry.serve;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Text;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.stereotype.Component;

/**
 * Catches values of {@code belfry.*} that Spring would accept and misread. Each is converted to what was meant or,
 * where that is in doubt, stops the start with the property's name.
 */
@Component
class TypedProperties implements ConfigurationPropertiesBindHandlerAdvisor {
    private static final ConfigurationPropertyName BELFRY = ConfigurationPropertyName.of("belfry");
    private static final ConfigurationPropertyName DEVICES = ConfigurationPropertyName.of("belfry.devices");

    /** Lists of names, in which a space can only be meant to separate two. */
    private static final List<ConfigurationPropertyName> NAME_LISTS = List.of(
            DEVICES.append("include"),
            DEVICES.append("exclude"),
            DEVICES.append("expect"),
            ConfigurationPropertyName.of("belfry.ucx.allow-unsafe"));

    private static final Pattern DEVICE_PATTERN = Pattern.compile("[\\w.*-]+");
    private static final Pattern NEEDS_A_SHELL = Pattern.compile("^~|\\$[A-Za-z_]");

    @Override
    public BindHandler apply(BindHandler parent) {
        return new AbstractBindHandler(parent) {
            @Override
            public @Nullable Object onSuccess(
                    ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object result) {
                Object meant = BELFRY.isAncestorOf(name) ? meant(name, context, result) : result;
                return super.onSuccess(name, target, context, meant);
            }
        };
    }

    private static Object meant(ConfigurationPropertyName name, BindContext context, Object value) {
        if (value instanceof Duration time && !time.isZero()) {
            String text = String.valueOf(context.getBinder()
                            .bind(name, Bindable.of(String.class))
                            .orElse(""))
                    .strip();
            if (text.matches("[+-]?\\d+")) {
                throw refusal(name, text, "has no unit", "Write " + text + "s, or use ms, m or h.");
            }
        } else if (value instanceof String text) {
            checkText(name, text);
        } else if (value instanceof List<?> list) {
            List<String> entries = list.stream().map(String::valueOf).toList();
            if (NAME_LISTS.contains(name)) {
                return names(name, entries);
            }
            entries.forEach(entry -> checkEntry(name, entry));
        }
        return value;
    }

    private static void checkText(ConfigurationPropertyName name, String text) {
        if (NEEDS_A_SHELL.matcher(text).find()) {
            throw refusal(
                    name,
                    text,
                    "only a shell would expand",
                    "Write the whole path. A variable of the service's own is written ${NAME}, as in ${HOME}/ucx.");
        } else if (text.chars().anyMatch(Character::isISOControl)) {
            throw refusal(name, text, "has a line end or another control character", "Write it on one line.");
        }
    }

    private static void checkEntry(ConfigurationPropertyName name, String entry) {
        checkText(name, entry);
        if (entry.matches("/.*[ :;]/.*")) {
            throw refusal(name, entry, "looks like several paths", "Put a comma between them, or write a YAML list.");
        }
    }

    private static List<String> names(ConfigurationPropertyName name, List<String> entries) {
        List<String> names = entries.stream()
                .flatMap(entry -> Stream.of(entry.split("[\\s,]+")))
                .filter(word -> !word.isEmpty())
                .toList();
        if (name.equals(DEVICES.append("include")) || name.equals(DEVICES.append("exclude"))) {
            for (String device : names) {
                if (!DEVICE_PATTERN.matcher(device).matches()) {
                    throw refusal(
                            name,
                            device,
                            "can match no device",
                            "List whole devices with no port, as in mlx5_0,mlx5_9. The only wildcard is *.");
                }
            }
        }
        return names;
    }

    private static Refusal refusal(ConfigurationPropertyName name, String typed, String fault, String fix) {
        return Refusal.of(
                Finding.error(Code.BAD_VALUE, name + " has " + Text.quote(typed) + ", which " + fault + ".", fix)
                        .atKey(name.toString()));
    }
}
