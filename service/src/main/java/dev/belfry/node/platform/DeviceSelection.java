package dev.belfry.node.platform;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Text;
import dev.belfry.model.machine.Rail;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.PatternMatchUtils;

/**
 * Which mlx5 devices Belfry uses, by name, with {@code *} as a wildcard. With no includes, all of them.
 *
 * @param expect the rails that must be there, or how many, or {@code none}; when empty, each on which a probe has passed
 */
@ConfigurationProperties("belfry.devices")
public record DeviceSelection(
        @DefaultValue List<String> include,
        @DefaultValue List<String> exclude,
        @DefaultValue List<String> expect) {
    private static final Pattern RAIL = Pattern.compile("([\\w.-]{1,63})(?::([1-9]\\d{0,2}))?");

    public DeviceSelection {
        rails(expect);
    }

    /** The rails that {@code expect} names. A device alone means its first port. */
    public List<Rail> namedRails() {
        return rails(expect);
    }

    /** The number that {@code expect} is, or 0 if it is anything else. */
    public int expectedCount() {
        return isCount(expect) ? Integer.parseInt(expect.get(0)) : 0;
    }

    private static boolean isCount(List<String> names) {
        return names.size() == 1 && names.get(0).matches("[1-9]\\d{0,2}");
    }

    private static List<Rail> rails(List<String> names) {
        return names.equals(List.of("none")) || isCount(names)
                ? List.of()
                : names.stream().map(DeviceSelection::rail).toList();
    }

    private static Rail rail(String name) {
        Matcher parts = RAIL.matcher(name);
        if (name.matches("none|\\d+") || !parts.matches()) {
            throw Refusal.of(Finding.error(
                    Code.BAD_VALUE,
                    "belfry.devices.expect cannot hold " + Text.quote(name) + ".",
                    "List devices or ports with no wildcard, as in mlx5_0,mlx5_1:1, or give a count, or none, alone."));
        }
        return new Rail(parts.group(1), parts.group(2) == null ? 1 : Integer.parseInt(parts.group(2)));
    }

    public boolean selects(String device) {
        return (include.isEmpty() || matches(include, device)) && !matches(exclude, device);
    }

    private static boolean matches(List<String> patterns, String device) {
        return patterns.stream().anyMatch(pattern -> PatternMatchUtils.simpleMatch(pattern, device));
    }
}
