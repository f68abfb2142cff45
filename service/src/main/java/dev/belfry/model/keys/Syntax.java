package dev.belfry.model.keys;

import static java.util.Objects.requireNonNull;

import dev.belfry.common.text.LowerCaseEnum;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The values that a key takes.
 *
 * @param words the choices of a {@code CHOICE} or {@code FLAGS}, or the labels of a {@code MAP}
 * @param item the syntax of each item of a list or a map
 */
public record Syntax(
        Kind kind, List<String> words, @Nullable Syntax item) {
    private static final Pattern BRACKETED = Pattern.compile("\\[([^\\]]*)]");
    private static final String MAP_VALUE = " and value is: ";

    /** One for each of UCX's parsers. */
    public enum Kind implements LowerCaseEnum {
        TEXT("string", "any text"),
        BOOL("<y\\|n>", "y or n"),
        TERNARY("<yes\\|no\\|try>", "yes, no or try"),
        TERNARY_AUTO("<yes\\|no\\|try\\|auto>", "yes, no, try or auto"),
        ON_OFF_AUTO("<on\\|off\\|auto>", "on, off or auto"),
        INT("integer", "a whole number"),
        UINT("unsigned integer", "a decimal count or inf"),
        ULONG("unsigned long", "a decimal count"),
        ULONG_AUTO("unsigned long: .*", "a decimal count, inf or auto"),
        HEX("hex representation.*", "a hex number such as 0x1f, or auto"),
        FLOAT("floating point number", "a number such as 0.5"),
        POSITIVE_AUTO("positive floating point.*", "a number above 0, or auto"),
        SIZE("memory units.*", "a whole size such as 512, 16k, 4m or 1g, inf or auto"),
        TIME_AUTO("time value.*auto\"", "a time such as 2m, 5s, 10ms, 20us or 50ns, inf or auto"),
        TIME("time value.*", "a time such as 2m, 5s, 10ms, 20us or 50ns"),
        BANDWIDTH("bandwidth value.*", "a rate such as 12GBps or 100Gbps, or auto"),
        DEVICE_BANDWIDTH("device_name:.*", "a device and its rate, such as mlx5_0:12GBps"),
        SIGNAL("system signal.*", "a signal such as SIGHUP, or its number"),
        RANGE("numbers range.*", "a number, or a range such as 2-5"),
        CHOICE("\\[.*]", "one of %s"),
        UINT_CHOICE("a numerical value, or:.*", "a decimal count, or one of %s"),
        MAP(
                "comma-separated list of value or key:value.*",
                "a value, label:value pairs for %s, or both, with commas between; each"),
        /** UCX describes flags and its one list of choices, the allocation methods, in the same words. */
        FLAGS("comma-separated list of: \\[(?!thp).*", "any of %s, with commas between"),
        LIST("comma-separated list of: .*", "items with commas between, each"),
        PATH_LIST("colon-separated list of: .*", "items with colons between, each"),
        RANGE_ALLOW_LIST(
                "comma-separated list \\(.*ranges.*",
                "all, or names with commas between; name[0-3] is four, and a leading ^ excludes"),
        ALLOW_LIST("comma-separated list \\(.*", "all, or names with commas between; a leading ^ excludes"),
        /** UCX warns of the name, and ignores the value. */
        DEPRECATED("N/A", "nothing, since it is deprecated"),
        /** The parser of a UCX that is newer than Belfry. Its values are left for that UCX to judge. */
        UNKNOWN(".*", "what the installed UCX's help says");

        private final String inListing;
        private final String description;

        Kind(String inListing, String description) {
            this.inListing = inListing;
            this.description = description;
        }
    }

    /** Parses the syntax line of {@code ucx_info -f}. */
    static Syntax listed(String text) {
        Kind kind = Stream.of(Kind.values())
                .filter(each -> text.matches(each.inListing))
                .findFirst()
                .orElse(Kind.UNKNOWN);
        Matcher bracketed = BRACKETED.matcher(text);
        List<String> words = kind.description.contains("%s") && bracketed.find()
                ? List.of(bracketed.group(1).split("[|,]"))
                : List.of();
        Syntax item = switch (kind) {
            case LIST, PATH_LIST -> listed(text.substring(text.indexOf(": ") + 2));
            case MAP -> listed(text.replaceFirst(".*" + MAP_VALUE, "").replaceFirst("^comma.*|\\. A value.*", ""));
            default -> null;
        };
        return new Syntax(kind, words, item);
    }

    /** Parses what {@link #notation} writes. */
    static Syntax noted(String notation) {
        String[] outerAndItem = notation.split(" ", 2);
        String[] kindAndWords = outerAndItem[0].split(":", 2);
        return new Syntax(
                LowerCaseEnum.find(Kind.class, kindAndWords[0]).orElseThrow(),
                kindAndWords.length == 1 ? List.of() : List.of(kindAndWords[1].split(",")),
                outerAndItem.length == 1 ? null : noted(outerAndItem[1]));
    }

    /** As the shipped table has it, such as {@code list size} or {@code choice:v1,v2}. */
    String notation() {
        return kind.word()
                + (words.isEmpty() ? "" : ":" + String.join(",", words))
                + (item == null ? "" : " " + item.notation());
    }

    /** The syntax in words, to complete a sentence such as "It takes ...". */
    public String describe() {
        return kind.description.replace("%s", String.join(", ", words)) + (item == null ? "" : " " + item.describe());
    }

    /** Whether Belfry can read its values. */
    public boolean isKnown() {
        return kind != Kind.UNKNOWN && (item == null || item.isKnown());
    }

    /** Whether it takes several values, with commas between. */
    public boolean isList() {
        return List.of(Kind.FLAGS, Kind.LIST, Kind.ALLOW_LIST, Kind.RANGE_ALLOW_LIST)
                .contains(kind);
    }

    /** The values that can be offered by name. */
    public List<String> namedValues() {
        return switch (kind) {
            case BOOL -> List.of("y", "n");
            case TERNARY -> List.of("yes", "no", "try");
            case TERNARY_AUTO -> List.of("yes", "no", "try", "auto");
            case ON_OFF_AUTO -> List.of("on", "off", "auto");
            case UINT -> List.of("inf");
            case ULONG_AUTO, SIZE, TIME_AUTO -> List.of("auto", "inf");
            case HEX, POSITIVE_AUTO, BANDWIDTH -> List.of("auto");
            case ALLOW_LIST, RANGE_ALLOW_LIST -> List.of("all");
            case LIST, PATH_LIST, MAP -> requireNonNull(item).namedValues();
            default -> words;
        };
    }
}
