package dev.belfry.findings;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.text.Text;
import java.util.Collection;

/**
 * What happened, where, and what to do about it.
 *
 * @param code a stable name; docs/findings.md lists them all
 */
public record Finding(String code, Severity severity, String message, String fix, Where where) {
    public Finding {
        where = requireNonNullElse(where, Where.NODE);
    }

    public static Finding error(String code, String message, String fix) {
        return new Finding(code, Severity.ERROR, message, fix, Where.NODE);
    }

    public static Finding warning(String code, String message, String fix) {
        return new Finding(code, Severity.WARNING, message, fix, Where.NODE);
    }

    public static Finding info(String code, String message, String fix) {
        return new Finding(code, Severity.INFO, message, fix, Where.NODE);
    }

    public static Finding badValue(String name, String typed, Collection<String> accepted) {
        return error("bad_value", name + " cannot be " + Text.quote(typed) + ".", Text.suggest(typed, accepted))
                .at(Where.NODE.atKey(name));
    }

    public static Finding unknownKey(String typed, Collection<String> accepted) {
        return error("unknown_key", "There is no key " + Text.quote(typed) + " here.", Text.suggest(typed, accepted))
                .at(Where.NODE.atKey(typed));
    }

    public static Finding internalError() {
        return error("internal_error", "Belfry met a fault of its own.", "Report it, with the service's log.");
    }

    public static boolean anyError(Collection<Finding> findings) {
        return findings.stream().anyMatch(finding -> finding.severity == Severity.ERROR);
    }

    public Finding at(Where place) {
        return new Finding(code, severity, message, fix, place);
    }

    public Finding as(Severity level) {
        return new Finding(code, level, message, fix, where);
    }
}
