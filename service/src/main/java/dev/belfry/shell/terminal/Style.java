package dev.belfry.shell.terminal;

import dev.belfry.common.text.LowerCaseEnum;
import dev.belfry.common.text.Text;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The colours and weights of output. With colour off, each prints plain text. */
public enum Style {
    PLAIN("0"),
    BOLD("1"),
    FAINT("2"),
    BAD("31"),
    GOOD("32"),
    NOTICE("33");

    /** Text in one style. Control characters in it are spelt out, so that no text can drive the terminal. */
    public record Span(String text, Style style) {
        public Span {
            text = Text.printable(text);
        }

        /** Any value as output shows it: null is a dash, and an outcome or a severity has its own colour. */
        public static Span of(@Nullable Object value) {
            if (value instanceof Span span) {
                return span;
            } else if (value instanceof LowerCaseEnum word) {
                return new Span(word.word(), Style.suiting(word));
            } else if (value instanceof Instant time) {
                return new Span(Units.time(time), PLAIN);
            }
            return new Span(value == null ? "-" : value.toString(), PLAIN);
        }

        int width() {
            return text.codePointCount(0, text.length());
        }

        String render(boolean coloured) {
            return coloured && style != PLAIN ? "\u001b[" + style.code + "m" + text + "\u001b[0m" : text;
        }
    }

    private final String code;

    Style(String code) {
        this.code = code;
    }

    public Span of(@Nullable Object value) {
        return new Span(Span.of(value).text(), this);
    }

    private static Style suiting(LowerCaseEnum word) {
        return switch (word.word()) {
            case "passed", "confirmed", "up" -> GOOD;
            case "failed", "error", "differs", "down" -> BAD;
            case "inconclusive", "warning", "cancelled" -> NOTICE;
            default -> PLAIN;
        };
    }
}
