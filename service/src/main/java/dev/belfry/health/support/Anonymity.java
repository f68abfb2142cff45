package dev.belfry.health.support;

import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Takes a node's name, and everything that looks like a network address, out of text. */
final class Anonymity {
    /** IPv4; then IPv6 addresses, GIDs, GUIDs and MACs, which have :: or four groups; then names made from a MAC. */
    private static final Pattern ADDRESS =
            Pattern.compile("(?<![\\w.])(?:::ffff:)?\\d{1,3}(?:\\.\\d{1,3}){3}(?!\\w|\\.\\d)"
                    + "|(?<![\\w:])(?=[\\p{XDigit}:]*::|(?:\\p{XDigit}{1,4}:){3})[\\p{XDigit}:]{3,}+(?![\\w])"
                    + "|\\b(?:enx|ibx)\\p{XDigit}{12,}");

    /** A line of JSON whose value can look like IPv4, as libmlx5's 1.24.44.0 does. */
    private static final Pattern VERSION = Pattern.compile("\\s*\"(?:version|kernel|firmware)\" ?:.*");

    private final Pattern name;

    /** Matches the host name by its first label, with whatever domain follows it. */
    Anonymity(String hostname) {
        String label = Pattern.quote(hostname.split("\\.", -1)[0]);
        name = Pattern.compile("(?i)(?<![a-z0-9])" + label + "(?:\\.[a-z][a-z0-9-]*)*(?![a-z0-9])");
    }

    String apply(String text) {
        return name.matcher(text)
                .replaceAll("[host]")
                .lines()
                .map(line -> VERSION.matcher(line).matches()
                        ? line
                        : ADDRESS.matcher(line).replaceAll("[address]"))
                .collect(Collectors.joining("\n", "", "\n"));
    }
}
