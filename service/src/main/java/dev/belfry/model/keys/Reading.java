package dev.belfry.model.keys;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What UCX makes of a value.
 *
 * @param readAs the value that it uses, as {@code ucx_info -c} prints it; empty if it is rejected
 */
public record Reading(Outcome outcome, String readAs) {
    static final Reading REJECTED = new Reading(Outcome.REJECTED, "");

    /** The longest clock tick to allow for. Arm's counters run as slowly as 10 MHz. */
    private static final double TICK_US_MAX = 0.11;

    private static final Pattern MICROSECONDS = Pattern.compile("((?:\\w+:)?)(\\d+\\.\\d\\d)us");

    /** From best to worst. */
    public enum Outcome {
        AS_MEANT,
        MISREAD,
        REJECTED
    }

    static Reading of(String readAs) {
        return of(readAs, true);
    }

    static Reading of(String readAs, boolean asMeant) {
        return new Reading(asMeant ? Outcome.AS_MEANT : Outcome.MISREAD, readAs);
    }

    /** The reading of a list, whose outcome is that of its worst item. */
    static Reading join(List<Reading> items, String separator) {
        if (items.stream().anyMatch(Reading::rejected)) {
            return REJECTED;
        }
        String joined = items.stream().map(Reading::readAs).collect(Collectors.joining(separator));
        return of(joined, items.stream().allMatch(item -> item.outcome == Outcome.AS_MEANT));
    }

    public boolean rejected() {
        return outcome == Outcome.REJECTED;
    }

    /** Whether {@code ucx_info -c} printed this. It keeps some times as clock ticks, which can move their last digits. */
    public boolean isPrintedAs(String printed) {
        String[] ours = readAs.split(",", -1);
        String[] theirs = printed.split(",", -1);
        return !rejected()
                && ours.length == theirs.length
                && IntStream.range(0, ours.length).allMatch(at -> same(ours[at], theirs[at]));
    }

    private static boolean same(String ours, String theirs) {
        Matcher one = MICROSECONDS.matcher(ours);
        Matcher other = MICROSECONDS.matcher(theirs);
        if (!one.matches() || !other.matches()) {
            return ours.equals(theirs);
        }
        double wanted = Double.parseDouble(one.group(2));
        return one.group(1).equals(other.group(1))
                && Math.abs(wanted - Double.parseDouble(other.group(2))) <= TICK_US_MAX + wanted * 1e-9;
    }

    Reading labelled(String label) {
        return rejected() ? this : new Reading(outcome, label + ":" + readAs);
    }
}
