package dev.belfry.common.findings;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.text.Text;
import java.util.Collection;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What happened, where, and what to do about it.
 *
 * @param code a {@link Code}, kept as text because a newer agent, node or service may send one that this release lacks
 */
public record Finding(String code, Severity severity, String message, String fix, Where where) {
    public Finding {
        where = requireNonNullElse(where, Where.NODE);
    }

    public Finding(Code code, Severity severity, String message, String fix, Where where) {
        this(code.word(), severity, message, fix, where);
    }

    public static Finding error(Code code, String message, String fix) {
        return new Finding(code, Severity.ERROR, message, fix, Where.NODE);
    }

    public static Finding warning(Code code, String message, String fix) {
        return new Finding(code, Severity.WARNING, message, fix, Where.NODE);
    }

    public static Finding info(Code code, String message, String fix) {
        return new Finding(code, Severity.INFO, message, fix, Where.NODE);
    }

    public static Finding badValue(String name, String typed, Collection<String> accepted) {
        return error(Code.BAD_VALUE, name + " cannot be " + Text.quote(typed) + ".", Text.suggest(typed, accepted))
                .atKey(name);
    }

    public static Finding unknownKey(String typed, Collection<String> accepted) {
        return error(Code.UNKNOWN_KEY, "There is no key " + Text.quote(typed) + " here.", Text.suggest(typed, accepted))
                .atKey(typed);
    }

    public static Finding internalError() {
        return error(Code.INTERNAL_ERROR, "Belfry met a fault of its own.", "Report it, with the service's log.");
    }

    public static boolean anyError(Collection<Finding> findings) {
        return findings.stream().anyMatch(finding -> finding.severity == Severity.ERROR);
    }

    public boolean is(Code... any) {
        return Stream.of(any).anyMatch(each -> each.word().equals(code));
    }

    public Finding withMessage(String other) {
        return new Finding(code, severity, other, fix, where);
    }

    public Finding withFix(String other) {
        return new Finding(code, severity, message, other, where);
    }

    public Finding at(Where place) {
        return new Finding(code, severity, message, fix, place);
    }

    public Finding atKey(@Nullable String key) {
        return at(where.atKey(key));
    }

    public Finding onDevice(String device) {
        return at(where.onDevice(device));
    }

    public Finding inFile(Object file) {
        return at(where.inFile(file.toString()));
    }

    public Finding as(Severity level) {
        return new Finding(code, level, message, fix, where);
    }
}
