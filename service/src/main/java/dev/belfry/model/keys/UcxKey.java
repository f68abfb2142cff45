package dev.belfry.model.keys;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One key of one UCX, as {@code ucx_info -f} lists it.
 *
 * @param inherits the broader names that also set it, strongest first
 * @param byDefault null if it is not known
 * @param aliasOf the key of which this is an older name
 * @param aliasWins whether this older name beats that key where both are set, because UCX reads it later
 * @param help the installed UCX's own text; the shipped table has none
 */
public record UcxKey(
        String name,
        List<String> inherits,
        Syntax syntax,
        @Nullable String byDefault,
        @Nullable String aliasOf,
        boolean aliasWins,
        @Nullable String help) {
    /** Its own name, then those that it inherits. */
    public List<String> names() {
        return Stream.concat(Stream.of(name), inherits.stream()).toList();
    }

    /**
     * Whether ucx_info prints this key's value correctly. It prints a few as a type that is wider than their field, and
     * so includes part of the next field.
     */
    public boolean isPrintedFaithfully() {
        return !name.equals("UCX_TCP_SYN_CNT") && !name.equals("UCX_DYNAMIC_TL_PROGRESS_FACTOR");
    }

    UcxKey withDefault(@Nullable String value) {
        return new UcxKey(name, inherits, syntax, value, aliasOf, aliasWins, help);
    }
}
