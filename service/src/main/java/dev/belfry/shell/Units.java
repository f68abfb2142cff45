package dev.belfry.shell;

import java.math.BigInteger;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;

/** Numbers as people read them, the same in every locale. */
final class Units {
    private Units() {}

    /** Such as {@code 850 ns}, {@code 12.4 us} or {@code 1.20 s}. */
    static String nanos(double ns) {
        return scaled(ns, " ns", " us", " ms", " s");
    }

    static String nanos(long ns) {
        return nanos((double) ns);
    }

    /** Such as {@code 1.25M/s}. */
    static String rate(double perSecond) {
        return scaled(perSecond, "/s", "k/s", "M/s", "G/s");
    }

    static String count(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }

    /** Such as {@code 1 probe} or {@code 2,048 messages}. */
    static String count(long count, String noun) {
        return count(count) + " " + noun + (count == 1 ? "" : "s");
    }

    /** @param share from 0 to 1 */
    static String percent(double share) {
        return String.format(Locale.ROOT, "%.1f%%", share * 100);
    }

    /** Such as {@code 640 KiB} or {@code 16 GiB}: exact, in the largest unit that divides it. */
    static String bytes(BigInteger bytes) {
        List<String> units = List.of("B", "KiB", "MiB", "GiB", "TiB", "PiB");
        int unit = Math.min(Math.max(0, bytes.getLowestSetBit()) / 10, units.size() - 1);
        return bytes.shiftRight(10 * unit) + " " + units.get(unit);
    }

    /** In the local time zone. */
    static String time(Instant time) {
        return DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT)
                .format(time.atZone(ZoneId.systemDefault()));
    }

    /** A bar that is {@code width} long when {@code share} is 1, and never empty unless it is 0. */
    static String bar(double share, int width) {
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
}
