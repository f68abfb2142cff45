package dev.belfry.common.text;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Helpers for messages that repeat what a user typed. */
public final class Text {
    private static final int QUOTED_CHARS_MAX = 80;

    private Text() {}

    /** Users' text for a message: in quotes, on one line, and cut short if it is long. */
    public static String quote(String text) {
        boolean tooLong = text.length() > QUOTED_CHARS_MAX;
        return '"' + printable(tooLong ? text.substring(0, QUOTED_CHARS_MAX) + "..." : text) + '"';
    }

    /** Spells out control and invisible characters, so that they reach no log or terminal. */
    public static String printable(String text) {
        StringBuilder out = new StringBuilder();
        text.codePoints().forEach(c -> {
            if (isVisible(c)) {
                out.appendCodePoint(c);
            } else {
                out.append(c == '\n' ? "\\n" : c == '\t' ? "\\t" : "\\u%04x".formatted(c));
            }
        });
        return out.toString();
    }

    private static boolean isVisible(int c) {
        return switch (Character.getType(c)) {
            case Character.CONTROL, Character.FORMAT, Character.SURROGATE -> false;
            case Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR, Character.SPACE_SEPARATOR -> c == ' ';
            default -> true;
        };
    }

    /** The accepted word that is fewest edits away from {@code typed}. */
    public static Optional<String> nearest(String typed, Collection<String> accepted) {
        String from = letters(typed.substring(0, Math.min(typed.length(), QUOTED_CHARS_MAX)));
        return accepted.stream().min(Comparator.comparing(word -> cost(from, letters(word))));
    }

    /**
     * Ranks {@code word} as a suggestion: an exact match is best, then a word that {@code typed} abbreviates, and then
     * the fewest edits.
     */
    private static int cost(String typed, String word) {
        return word.equals(typed)
                ? -1
                : word.startsWith(typed)
                        ? 0
                        : LevenshteinDistance.getDefaultInstance().apply(typed, word);
    }

    /** The fix for a misspelt word: it suggests the nearest accepted word, and then lists them all. */
    public static String suggest(String typed, Collection<String> accepted) {
        return nearest(typed, accepted)
                .map(word -> "Did you mean " + word + "? Accepted: " + String.join(", ", accepted) + ".")
                .orElse("Remove it.");
    }

    /** Why an operation failed, without the exception's class name where it has words of its own. */
    public static String cause(Throwable failure) {
        if (failure instanceof UncheckedIOException unchecked) {
            return cause(requireNonNull(unchecked.getCause()));
        } else if (failure instanceof AccessDeniedException) {
            return failure.getMessage() + ": permission denied";
        } else if (failure instanceof NoSuchFileException) {
            return failure.getMessage() + ": no such file or directory";
        } else if (failure instanceof java.nio.file.FileAlreadyExistsException) {
            return failure.getMessage() + ": a file is in the way";
        }
        return requireNonNullElse(failure.getMessage(), failure.getClass().getSimpleName());
    }

    /** A word without its letter case and separators, which is how it is compared with what was typed. */
    public static String letters(String word) {
        return word.toLowerCase(Locale.ROOT).replaceAll("[-_ ]", "");
    }
}
