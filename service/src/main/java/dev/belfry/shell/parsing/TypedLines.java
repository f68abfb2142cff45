package dev.belfry.shell.parsing;

import dev.belfry.common.text.Text;
import dev.belfry.shell.exit.Failure;
import java.util.List;
import java.util.Map;
import org.jline.reader.EOFError;
import org.jline.reader.Parser;
import org.jline.reader.impl.DefaultParser;

/** Reads the lines of the interactive shell or of a pipe, which no system shell has split into words. */
public final class TypedLines {
    private static final List<String> LEAVING = List.of("exit", "quit");

    private TypedLines() {}

    /**
     * Splits a line into words, and expands {@code ~/}. An empty line or a comment has no words. A leading
     * {@code belfry} is dropped, so that the manual's examples can be pasted.
     */
    public static List<String> split(String line, Map<String, String> env) {
        String text = line.replace("\uFEFF", "").strip();
        if (text.isEmpty() || text.startsWith("#")) {
            return List.of();
        }
        List<String> words;
        try {
            words = new DefaultParser()
                    .eofOnUnclosedQuote(true)
                    .parse(text, 0, Parser.ParseContext.ACCEPT_LINE)
                    .words();
        } catch (EOFError e) {
            throw Failure.usage("A quote is not closed in " + Text.quote(text) + ".", "Close it, or put \\ before it.");
        }
        String home = env.getOrDefault("HOME", "~");
        return words.stream()
                .skip(words.indexOf("belfry") == 0 ? 1 : 0)
                .map(word -> word.startsWith("~/") ? home + word.substring(1) : word)
                .toList();
    }

    public static boolean leaves(List<String> words) {
        return !words.isEmpty() && LEAVING.contains(words.get(0));
    }
}
