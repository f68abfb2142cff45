package dev.belfry.model.settings;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Where;
import dev.belfry.common.text.Text;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the {@code ucx} map can hold, whatever the UCX: names and values that stay one line in every export. */
public final class UcxEntries {
    public static final int COUNT_MAX = 200;

    /** UCX cuts a line of ucx.conf after 199 bytes, the newline among them. */
    public static final int LINE_CHARS_MAX = 198;

    private static final Pattern NAME = Pattern.compile("UCX_[A-Z0-9_]{1,76}");

    /**
     * Characters that no UCX value needs. They are shell syntax, which UCX does not interpret, or they start a comment
     * in ucx.conf.
     */
    private static final Pattern NOT_IN_A_VALUE = Pattern.compile("[^ -~]|[\"'`$\\\\]| [;#]|^ | $");

    /**
     * The keys that make a job load code, run a command or write to a path. The endings cover those of newer releases.
     * A TRIGGER names no path or command, but sets one off: STATS_TRIGGER writes to STATS_DEST on a timer or takes over
     * a signal, and LOG_LEVEL_TRIGGER runs the error handling at a mere log line. LOG_FILE_ROTATE deletes and renames files.
     */
    private static final Pattern UNSAFE = Pattern.compile(
            "UCX_(?:HANDLE_ERRORS|ERROR_MAIL_\\w+|PROFILE_MODE|LOG_FILE_ROTATE|(?:\\w+_)?(?:DIR|PATH|FILE|DEST|COMMAND|CMD|LIB|PLUGINS?|TRIGGER))");

    private UcxEntries() {}

    /** A name as it was typed, in capitals and with UCX_ before it. */
    public static String name(String typed) {
        String upper = typed.strip().toUpperCase(Locale.ROOT);
        return upper.startsWith("UCX_") ? upper : "UCX_" + upper;
    }

    public static boolean isUnsafe(String name) {
        return UNSAFE.matcher(name).matches();
    }

    /** Why the map cannot hold a name. */
    public static Optional<Finding> check(String name) {
        if (!NAME.matcher(name).matches()) {
            return error(
                    Code.UNKNOWN_KEY,
                    name,
                    Text.quote(name) + " is not the name of a UCX key.",
                    "A name has up to 80 letters, digits and underscores, as UCX_TLS does.");
        }
        return Stream.of(Key.values())
                .filter(key -> name.endsWith("_" + key.name()))
                .findFirst()
                .flatMap(key -> {
                    String field = Slot.ALL.stream()
                            .filter(slot -> slot.variable().equals(name))
                            .map(Slot::path)
                            .findFirst()
                            .orElse(key.field() + ", node-wide or under transports");
                    return error(
                            Code.UNKNOWN_KEY,
                            name,
                            name + " has a field of its own, so it does not go under ucx.",
                            "Set " + field + ".");
                });
    }

    /** Why the map cannot hold a name with this value. */
    public static Optional<Finding> check(String name, String value) {
        return check(name).or(() -> {
            if (name.length() + 1 + value.length() > LINE_CHARS_MAX) {
                String message = "%s=... is %d characters long, and UCX cuts a line of ucx.conf after %d."
                        .formatted(name, name.length() + 1 + value.length(), LINE_CHARS_MAX);
                return error(
                        Code.TOO_LARGE, name, message, "Shorten it. A longer value fits only in a job's environment.");
            }
            return NOT_IN_A_VALUE.matcher(value).find()
                    ? error(
                            Code.BAD_VALUE,
                            name,
                            name + " cannot be " + Text.quote(value) + ".",
                            "Write the value itself, as one line of ASCII with no quotes, $, backslash or comment.")
                    : Optional.empty();
        });
    }

    static Finding tooMany() {
        return Finding.error(
                        Code.TOO_LARGE,
                        "ucx holds more than " + COUNT_MAX + " keys.",
                        "Keep only those that differ from UCX's defaults.")
                .at(Where.NODE.atKey("ucx"));
    }

    private static Optional<Finding> error(Code code, String name, String message, String fix) {
        String key = NAME.matcher(name).matches() ? name : "ucx";
        return Optional.of(Finding.error(code, message, fix).at(Where.NODE.atKey(key)));
    }
}
