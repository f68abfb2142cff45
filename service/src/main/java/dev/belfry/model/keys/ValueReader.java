package dev.belfry.model.keys;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Reads a value as the parsers of UCX 1.{@code minor} do. */
record ValueReader(int minor) {
    /** UCX drops the items of a list after this many. */
    private static final int ITEMS_MAX = 128;

    private static final Pattern NAME_RANGE = Pattern.compile("([^\\[\\]]*+)\\[(\\d{1,18})-(\\d{1,18})]([^\\[\\]]*+)");
    private static final List<String> SIGNALS = List.of(
            ("SIGNAL0 HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP"
                            + " TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS")
                    .split(" "));

    Reading read(Syntax syntax, String text) {
        return switch (syntax.kind()) {
            case TEXT, DEPRECATED, UNKNOWN -> Reading.of(text);
            case BOOL -> bool(text);
            case TERNARY -> ternary(text);
            case TERNARY_AUTO -> wordOr(text, List.of("auto"), () -> ternary(text));
            case ON_OFF_AUTO -> onOffAuto(text);
            case INT -> Numbers.integer(text);
            case UINT ->
                wordOr(
                        text,
                        List.of("inf"),
                        () -> Numbers.uint(text, n -> n == -1 ? "inf" : Integer.toUnsignedString(n)));
            case ULONG -> Numbers.ulong(text, Long::toUnsignedString);
            case ULONG_AUTO -> wordOr(text, syntax.namedValues(), () -> Numbers.ulong(text, Numbers::countOrWord));
            case HEX -> wordOr(text, syntax.namedValues(), () -> Numbers.hex(text));
            case FLOAT -> Numbers.real(text, false);
            case POSITIVE_AUTO -> wordOr(text, syntax.namedValues(), () -> Numbers.real(text, true));
            case SIZE -> wordOr(text, syntax.namedValues(), () -> Numbers.size(text));
            case TIME -> Numbers.time(text);
            case TIME_AUTO -> syntax.namedValues().contains(text) ? Reading.of(text) : Numbers.time(text);
            case BANDWIDTH -> bandwidth(text);
            case DEVICE_BANDWIDTH -> deviceBandwidth(text.split(":", 2));
            case SIGNAL -> signal(text);
            case RANGE -> range(text.split("-", 2));
            case CHOICE -> choice(text, syntax.words());
            case UINT_CHOICE ->
                wordOr(text, syntax.words(), () -> Numbers.uint(text, n -> uintChoice(n, syntax.words())));
            case FLAGS -> flags(text, syntax.words());
            case MAP -> map(text, syntax);
            case LIST -> list(items(text, ","), requireNonNull(syntax.item()), ",");
            case PATH_LIST -> list(items(text, ":"), requireNonNull(syntax.item()), ":");
            case ALLOW_LIST, RANGE_ALLOW_LIST -> allowList(text, syntax.kind() == Syntax.Kind.RANGE_ALLOW_LIST);
        };
    }

    /** UCX compares words in ASCII, where Java would also take the Kelvin sign for a k. */
    private static Reading wordOr(String text, List<String> words, Supplier<Reading> otherwise) {
        return words.stream()
                .filter(word -> word.equalsIgnoreCase(text) && text.chars().allMatch(c -> c < 0x80))
                .findFirst()
                .map(Reading::of)
                .orElseGet(otherwise);
    }

    private static Reading choice(String text, List<String> words) {
        return wordOr(text, words, () -> Reading.REJECTED);
    }

    /** UCX stores the named choices as the largest unsigned values, so -1 reads as the first of them. */
    private static String uintChoice(int value, List<String> words) {
        return value < 0 && ~value < words.size() ? words.get(~value) : Integer.toUnsignedString(value);
    }

    /** Before 1.15 a boolean has no on or off, and it never has them in capitals. */
    private Reading bool(String text) {
        if (text.matches("(?i)y|yes|1") || (minor >= 15 && text.equals("on"))) {
            return Reading.of("y");
        }
        return text.matches("(?i)n|no|0") || (minor >= 15 && text.equals("off")) ? Reading.of("n") : Reading.REJECTED;
    }

    private Reading ternary(String text) {
        return text.matches("(?i)try|maybe") ? Reading.of("try") : bool(text);
    }

    private static Reading onOffAuto(String text) {
        if (text.matches("(?i)try|maybe|auto")) {
            return Reading.of("auto");
        } else if (text.matches("(?i)on|y|yes|1")) {
            return Reading.of("on");
        }
        return text.matches("(?i)off|n|no|0") ? Reading.of("off") : Reading.REJECTED;
    }

    private static Reading bandwidth(String text) {
        return wordOr(text, List.of("auto"), () -> Numbers.bandwidth(text));
    }

    private static Reading deviceBandwidth(String[] parts) {
        return parts.length == 2 ? bandwidth(parts[1]).labelled(parts[0]) : Reading.REJECTED;
    }

    private static Reading signal(String text) {
        if (!text.matches("(?:\\s*+[+-]?\\d++)?")) {
            return choice(text.replaceFirst("^SIG", ""), SIGNALS);
        }
        return Numbers.uint(
                text.isEmpty() ? "0" : text, n -> n >= 0 && n < SIGNALS.size() ? SIGNALS.get(n) : n.toString());
    }

    private static Reading range(String[] ends) {
        List<Reading> read =
                Stream.of(ends).map(end -> Numbers.uint(end, String::valueOf)).toList();
        Reading range = Reading.join(read, "-");
        return range.rejected()
                        || !read.get(0)
                                .readAs()
                                .equals(read.get(ends.length - 1).readAs())
                ? range
                : new Reading(range.outcome(), read.get(0).readAs());
    }

    private static Reading flags(String text, List<String> words) {
        List<Reading> named =
                nonEmpty(text, ",").stream().map(flag -> choice(flag, words)).toList();
        return named.contains(Reading.REJECTED)
                ? Reading.REJECTED
                : Reading.join(
                        words.stream().map(Reading::of).filter(named::contains).toList(), ",");
    }

    /** Each label needs a value of its own or the unlabelled one. UCX drops whatever follows a second colon. */
    private Reading map(String text, Syntax syntax) {
        Map<String, String> values = new HashMap<>();
        boolean dropped = false;
        for (String pair : text.split(",", -1)) {
            String[] parts = pair.split(":", 3);
            if (parts.length > 1 && !syntax.words().contains(parts[0])) {
                return Reading.REJECTED;
            }
            dropped |= values.put(parts.length > 1 ? parts[0] : "", parts[parts.length > 1 ? 1 : 0]) != null;
            dropped |= parts.length > 2;
        }
        List<Reading> pairs = new ArrayList<>();
        for (String label : syntax.words()) {
            String value = values.getOrDefault(label, values.get(""));
            pairs.add(
                    value == null
                            ? Reading.REJECTED
                            : read(requireNonNull(syntax.item()), value).labelled(label));
        }
        Reading map = Reading.join(pairs, ",");
        return dropped && !map.rejected() ? Reading.of(map.readAs(), false) : map;
    }

    private Reading list(List<String> items, Syntax item, String separator) {
        Reading list = Reading.join(
                items.stream().limit(ITEMS_MAX).map(each -> read(item, each)).toList(), separator);
        return items.size() > ITEMS_MAX && !list.rejected() ? Reading.of(list.readAs(), false) : list;
    }

    /** A leading "all" must stand alone, and wins over a ^ before it. */
    private Reading allowList(String text, boolean ranges) {
        String negation = text.startsWith("^") ? "^" : "";
        String rest = text.substring(negation.length());
        List<String> names = ranges ? expandRanges(rest) : items(rest, ",");
        if (!names.isEmpty() && names.get(0).equals("all")) {
            return names.size() == 1 ? Reading.of("all", negation.isEmpty()) : Reading.REJECTED;
        }
        String kept = String.join(",", names.subList(0, Math.min(names.size(), ITEMS_MAX)));
        return Reading.of(negation + kept, names.size() <= ITEMS_MAX);
    }

    /** Since 1.22, an empty item counts unless it is the last. */
    List<String> items(String text, String separator) {
        List<String> items = List.of(text.split(separator, -1));
        if (minor < 22) {
            return nonEmpty(text, separator);
        }
        return items.get(items.size() - 1).isEmpty() ? items.subList(0, items.size() - 1) : items;
    }

    static List<String> expandRanges(String text) {
        List<String> names = new ArrayList<>();
        for (String item : nonEmpty(text, ",")) {
            Matcher range = NAME_RANGE.matcher(item);
            if (range.matches() && Long.parseLong(range.group(2)) <= Long.parseLong(range.group(3))) {
                LongStream.rangeClosed(Long.parseLong(range.group(2)), Long.parseLong(range.group(3)))
                        .limit(Math.max(0, ITEMS_MAX + 1 - names.size()))
                        .forEach(number -> names.add(range.group(1) + number + range.group(4)));
            } else {
                names.add(item);
            }
        }
        return names;
    }

    static List<String> nonEmpty(String text, String separator) {
        return Stream.of(text.split(separator)).filter(item -> !item.isEmpty()).toList();
    }
}
