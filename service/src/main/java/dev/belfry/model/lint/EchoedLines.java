package dev.belfry.model.lint;

import java.util.regex.Pattern;

/** Tells the settings that echo or printf writes to a file, such as .bashrc or a ucx.conf, from a message. */
final class EchoedLines {
    /** The program, its options and a format that only prints its arguments. */
    private static final String START =
            "\\h*+(?:echo|printf)\\h++(?:-\\w++\\h++)*+(?:[\"']?+%s\\\\n[\"']?+\\h++)?+[\"']?+";

    private static final String TARGET = "(?:>>?+|\\|\\h*+(?:sudo\\h++)?+tee\\h++(?:-[-\\w]++\\h++)*+)\\h*+";

    /** The text starts as a setting does, and goes to a file that is neither a device nor a job's output. */
    private static final Pattern WRITES_SETTINGS = Pattern.compile(START
            + "(?:export\\h|setenv\\h|[A-Z][A-Z0-9_]*+=)[^>|;&]*+" + TARGET
            + "(?!&|/dev/|\\S{0,200}?(?:(?i:log\\b|logfile|result|summary|output)|\\.(?:out|err|txt)\\b))\\S");

    private static final Pattern AROUND_THE_TEXT = Pattern.compile("^" + START + "|>.*+");

    private EchoedLines() {}

    /** For the command that starts at {@code offset} in a line. */
    static boolean areSettings(String line, int offset) {
        return WRITES_SETTINGS.matcher(line).region(offset, line.length()).lookingAt();
    }

    /** What such a command writes, in lines. */
    static String text(String command) {
        return AROUND_THE_TEXT
                .matcher(command)
                .replaceAll("")
                .replace("\\n", "\n")
                .stripTrailing()
                .replaceFirst("(?<![\"'])[\"']$", "");
    }
}
