package dev.belfry.shell.terminal;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import java.math.BigInteger;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Numbers and facts as people read them, the same in every locale. */
public final class Units {
    public static final String UNKNOWN = "unknown";

    private Units() {}

    /** Such as {@code 850 ns}, {@code 12.4 us} or {@code 1.20 s}. */
    public static String nanos(double ns) {
        return scaled(ns, " ns", " us", " ms", " s");
    }

    public static String nanos(long ns) {
        return nanos((double) ns);
    }

    /** Such as {@code 1.25M/s}. */
    public static String rate(double perSecond) {
        return scaled(perSecond, "/s", "k/s", "M/s", "G/s");
    }

    public static String count(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }

    /** Such as {@code 1 probe} or {@code 2,048 messages}. */
    public static String count(long count, String noun) {
        return count(count) + " " + noun + (count == 1 ? "" : "s");
    }

    /** Formats a share between 0 and 1 as a percentage. */
    public static String percent(double share) {
        return String.format(Locale.ROOT, "%.1f%%", share * 100);
    }

    /** Formats a size exactly, in the largest unit that divides it, such as {@code 640 KiB}. */
    public static String bytes(BigInteger bytes) {
        List<String> units = List.of("B", "KiB", "MiB", "GiB", "TiB", "PiB");
        int unit = Math.min(Math.max(0, bytes.getLowestSetBit()) / 10, units.size() - 1);
        return bytes.shiftRight(10 * unit) + " " + units.get(unit);
    }

    /** Formats a time in the local time zone. */
    public static String time(Instant time) {
        return DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT)
                .format(time.atZone(ZoneId.systemDefault()));
    }

    /** A bar that is {@code width} long when {@code share} is 1, and never empty unless it is 0. */
    public static String bar(double share, int width) {
        return "#".repeat(share > 0 ? (int) Math.max(1, Math.round(Math.min(share, 1) * width)) : 0);
    }

    private static String scaled(double value, String... units) {
        int unit = 0;
        double left = value;
        while (left >= 999.5 && unit < units.length - 1) {
            left /= 1000;
            unit++;
        }
        String format = unit == 0 || left >= 99.95 ? "%.0f" : left >= 9.995 ? "%.1f" : "%.2f";
        return String.format(Locale.ROOT, format, left) + units[unit];
    }

    /** Such as {@code 1 error and 2 warnings}. */
    public static String tally(List<Finding> findings) {
        Map<Severity, Long> counts =
                findings.stream().collect(Collectors.groupingBy(Finding::severity, Collectors.counting()));
        return count(counts.getOrDefault(Severity.ERROR, 0L), "error") + " and "
                + count(counts.getOrDefault(Severity.WARNING, 0L), "warning");
    }

    /** Shows a fact as yes, no or its value. A fact that could not be read is shown as unknown, and not as no. */
    public static String known(@Nullable Object fact) {
        if (fact instanceof Boolean truth) {
            return truth ? "yes" : "no";
        }
        return fact == null ? UNKNOWN : fact.toString();
    }
}
