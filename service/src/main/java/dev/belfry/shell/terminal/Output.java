package dev.belfry.shell.terminal;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Where;
import dev.belfry.common.text.Json;
import dev.belfry.common.text.Text;
import dev.belfry.model.settings.Change;
import dev.belfry.shell.terminal.Style.Span;
import java.io.PrintWriter;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.Separators;

/**
 * Prints a command's output. A command supplies both JSON and text, and {@code --json} decides which is printed.
 * Control characters in any text are spelt out.
 */
public final class Output {
    /** One output stream. It is {@code live} if it is a terminal on which lines can be drawn over. */
    public record Sink(PrintWriter writer, boolean live, boolean coloured) {}

    private final Sink sink;
    private final Sink errorSink;
    private final boolean json;
    private boolean afterText;
    private boolean gapDue;
    private boolean redrawing;

    public Output(Sink sink, Sink errorSink, boolean json) {
        this.sink = sink;
        this.errorSink = errorSink;
        this.json = json;
    }

    public boolean isJson() {
        return json;
    }

    /** Whether this output is text on a terminal, so that lines can be drawn over. */
    public boolean isLive() {
        return sink.live() && !json;
    }

    /** Whether writing has failed, as it does once {@code head} has closed the pipe. */
    public boolean isClosed() {
        return sink.writer().checkError();
    }

    /** Returns an output that prints to standard error. */
    public Output errors() {
        return new Output(errorSink, errorSink, json);
    }

    public void json(Object value) {
        if (json) {
            DefaultPrettyPrinter layout = new DefaultPrettyPrinter(Separators.createDefaultInstance()
                            .withObjectNameValueSpacing(Separators.Spacing.AFTER)
                            .withObjectEmptySeparator("")
                            .withArrayEmptySeparator(""))
                    .withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE);
            print(jsonWriter().with(layout).writeValueAsString(value) + "\n");
        }
    }

    /** Prints a JSON value on one line, for a command that prints a series of them. */
    public void jsonLine(Object value) {
        if (json) {
            print(jsonWriter().writeValueAsString(value) + "\n");
        }
    }

    /** Prints the parts on one line, each formatted by {@link Span#of}. */
    public void line(@Nullable Object... parts) {
        text(Stream.of(parts).map(part -> Span.of(part).render(sink.coloured())).collect(Collectors.joining()));
    }

    /** Asks for an empty line, which is printed only if there is text both above and below it. */
    public void gap() {
        gapDue = afterText;
    }

    public void table(Table table) {
        table.render(sink.coloured()).forEach(this::text);
    }

    /** Prints each finding as {@code FILE:LINE: SEVERITY: MESSAGE [CODE]}, with its fix below. */
    public void findings(Collection<Finding> findings) {
        for (Finding finding : new LinkedHashSet<>(findings)) {
            Where where = finding.where();
            boolean placed = where.file() != null
                    && (where.line() != null || !finding.message().contains(where.file()));
            String file = placed ? where.file() + (where.line() == null ? "" : ":" + where.line()) + ": " : "";
            String subject = Stream.of(where.device(), where.transport())
                    .filter(name -> name != null && !finding.message().contains(name))
                    .collect(Collectors.joining(" "));
            line(
                    Style.BOLD.of(file),
                    finding.severity(),
                    subject.isEmpty() ? ": " : ": " + subject + ": ",
                    finding.message(),
                    Style.FAINT.of(" [" + finding.code() + "]"));
            if (!finding.fix().isEmpty()) {
                line("  ", finding.fix());
            }
        }
    }

    public void diff(List<Change> changes) {
        for (Change change : changes) {
            if (change.from() != null) {
                line(Style.BAD.of("- " + change.key() + ": " + change.from()));
            }
            if (change.to() != null) {
                line(Style.GOOD.of("+ " + change.key() + ": " + change.to()));
            }
        }
    }

    /** The mark that ends a line about anything from the software NIC. */
    public static Span simulated(boolean simulated) {
        return simulated ? Style.NOTICE.of(" (simulated)") : Span.of("");
    }

    /** A paragraph's sentences, for printing one a line. */
    public static Stream<String> sentences(String paragraph) {
        return Stream.of(paragraph.split("(?<=\\.) (?=\\p{Lu})"));
    }

    /** On a terminal, replaces the current line with {@code text}. Elsewhere it prints nothing. */
    public void overwrite(String text) {
        if (isLive()) {
            print("\r" + Text.printable(text) + "\u001b[K");
        }
    }

    /**
     * Runs {@code view}. On a terminal, its text is drawn over the previous screen, because clearing the screen first
     * would flicker.
     */
    public void redraw(Runnable view) {
        if (isLive()) {
            print(redrawing ? "\u001b[H" : "\u001b[H\u001b[2J");
            redrawing = true;
            afterText = false;
        }
        gap();
        view.run();
        if (redrawing) {
            print("\u001b[J");
        }
    }

    private void text(String line) {
        if (!json) {
            String end = redrawing ? "\u001b[K\n" : "\n";
            print((gapDue ? end : "") + line + end);
            gapDue = false;
            afterText = !line.isEmpty();
        }
    }

    private void print(String text) {
        sink.writer().print(text);
        sink.writer().flush();
    }

    /** The JSON writer escapes every character outside ASCII, because some of those can control a terminal. */
    private static tools.jackson.databind.ObjectWriter jsonWriter() {
        return Json.MAPPER.writer().with(JsonWriteFeature.ESCAPE_NON_ASCII);
    }
}
