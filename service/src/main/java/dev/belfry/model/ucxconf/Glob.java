package dev.belfry.model.ucxconf;

import static java.util.Objects.requireNonNull;

import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code fnmatch} with {@code FNM_CASEFOLD}, in time proportional to the pattern's length times the text's. */
public final class Glob {
    private static final Map<String, Pattern> CLASSES = Stream.of(
                    "Alnum", "Alpha", "Blank", "Cntrl", "Digit", "Graph", "Lower", "Print", "Punct", "Space", "Upper",
                    "XDigit")
            .collect(Collectors.toUnmodifiableMap(
                    name -> "[:" + name.toLowerCase(Locale.ROOT) + ":]", name -> Pattern.compile("\\p{" + name + "}")));

    private static final int NO_MATCH = -1;

    private Glob() {}

    public static boolean matches(String pattern, String text) {
        int at = 0;
        int next = 0;
        int afterStar = NO_MATCH;
        int starTook = 0;
        while (true) {
            if (pattern.startsWith("*", at)) {
                afterStar = ++at;
                starTook = next;
                continue;
            } else if (next == text.length()) {
                return at == pattern.length();
            }
            at = at < pattern.length() ? step(pattern, at, text.charAt(next++)) : NO_MATCH;
            if (at == NO_MATCH) {
                if (afterStar == NO_MATCH) {
                    return false;
                }
                at = afterStar;
                next = ++starTook;
            }
        }
    }

    /** Where the pattern goes on, if its element at {@code at} matches {@code c}. */
    private static int step(String pattern, int at, char c) {
        return switch (pattern.charAt(at)) {
            case '?' -> at + 1;
            case '[' -> bracket(pattern, at, c);
            case '\\' -> at + 1 < pattern.length() && fold(pattern.charAt(at + 1)) == fold(c) ? at + 2 : NO_MATCH;
            default -> fold(pattern.charAt(at)) == fold(c) ? at + 1 : NO_MATCH;
        };
    }

    private static int bracket(String pattern, int open, char c) {
        boolean negated = pattern.startsWith("!", open + 1) || pattern.startsWith("^", open + 1);
        int first = open + (negated ? 2 : 1);
        boolean found = false;
        int at = first;
        while (at < pattern.length() && (at == first || pattern.charAt(at) != ']')) {
            String named = pattern.startsWith("[:", at) ? classAt(pattern, at) : null;
            if (named != null) {
                found |= requireNonNull(CLASSES.get(named)).matcher("" + c).matches();
                at += named.length();
                continue;
            }
            int low = unescaped(pattern, at);
            boolean range =
                    pattern.startsWith("-", low + 1) && low + 2 < pattern.length() && pattern.charAt(low + 2) != ']';
            int high = range ? unescaped(pattern, low + 2) : low;
            found |= fold(pattern.charAt(low)) <= fold(c) && fold(c) <= fold(pattern.charAt(high));
            at = high + 1;
        }
        if (at == pattern.length()) {
            return c == '[' ? open + 1 : NO_MATCH; // a bracket that never closes stands for itself
        }
        return found != negated ? at + 1 : NO_MATCH;
    }

    private static @Nullable String classAt(String pattern, int at) {
        return CLASSES.keySet().stream()
                .filter(name -> pattern.startsWith(name, at))
                .findFirst()
                .orElse(null);
    }

    private static int unescaped(String pattern, int at) {
        return pattern.charAt(at) == '\\' && at + 1 < pattern.length() ? at + 1 : at;
    }

    private static int fold(char c) {
        return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c;
    }
}
