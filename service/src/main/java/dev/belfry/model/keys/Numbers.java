package dev.belfry.model.keys;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Numbers as UCX reads them, which is with {@code sscanf}: it stops at the first stray byte and drops the rest. */
final class Numbers {
    private static final Pattern DECIMAL = Pattern.compile("\\s*+([+-]?)(\\d++)");
    private static final Pattern HEX = Pattern.compile("\\s*+([+-]?)(?=\\p{XDigit})(?:0[xX])?(\\p{XDigit}*+)");
    private static final Pattern ANY_BASE = Pattern.compile("\\s*+([+-]?)(?:0[xX](\\p{XDigit}*+)|(0[0-7]*+)|(\\d++))");
    private static final Pattern REAL = Pattern.compile("(?i)\\s*+([+-]?)(?:(infinity|inf(?!i))|(nan)"
            + "|0x((?=[.\\p{XDigit}])\\p{XDigit}*+\\.?\\p{XDigit}*+)(?:p([+-]?\\d++)|p[+-]?)?"
            + "|(?!0x)(\\d++\\.?\\d*+|\\.\\d++)(?:(e[+-]?\\d++)|(e[+-]?))?)");

    /** What may follow a whole number without changing what its author meant. */
    private static final Pattern NOTHING_LOST = Pattern.compile("(?:\\.0*+)?\\s*+");

    private static final Pattern SIZE_UNIT = Pattern.compile("(?is)([bkmgt])(?:b(.*))?");
    private static final Pattern TIME_UNIT = Pattern.compile("(?s)[ms]?|([mun]s)(.*)");
    private static final Pattern RATE_UNIT = Pattern.compile("(?s)\\s*+([KMGT]?)([Bb])[p/]?s(\\s.*)?");
    private static final Map<String, Double> PER_SECOND =
            Map.of("", 1.0, "s", 1.0, "m", 1.0 / 60, "ms", 1e3, "us", 1e6, "ns", 1e9);

    private static final String SIZES = "BKMGTPE";
    private static final long INF = -1;
    private static final long AUTO = -2;

    /** More digits than any 64-bit number has, in any base. */
    private static final int DIGITS_MAX = 24;

    /** A whole number at the start of a text, and what follows it. */
    private record Whole(BigInteger value, String rest) {
        /**
         * The value as strtoul returns it: a number that is too large becomes the maximum, and a negative one wraps
         * round.
         */
        long unsigned() {
            return value.abs().bitLength() > Long.SIZE ? INF : value.longValue();
        }

        /** The value as strtol returns it. */
        long signed() {
            return value.bitLength() < Long.SIZE
                    ? value.longValue()
                    : value.signum() < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
        }

        /** Whether the number fits a field of this width. -1 does, since UCX's own defaults use it for "no limit". */
        boolean fits(int bits) {
            return value.signum() < 0 ? value.equals(BigInteger.valueOf(INF)) : value.bitLength() <= bits;
        }

        boolean isAll() {
            return NOTHING_LOST.matcher(rest).matches();
        }
    }

    private record Real(double value, String rest, boolean complete) {}

    private Numbers() {}

    static Reading integer(String text) {
        Matcher number = ANY_BASE.matcher(text);
        if (!number.lookingAt()) {
            return Reading.REJECTED;
        }
        int group = number.group(2) != null ? 2 : number.group(3) != null ? 3 : 4;
        Whole whole = whole(number, group, group == 2 ? 16 : group == 3 ? 8 : 10, text);
        boolean octal = group == 3 && whole.value().abs().compareTo(BigInteger.valueOf(7)) > 0;
        return Reading.of(
                Integer.toString((int) whole.signed()),
                whole.isAll()
                        && whole.value().bitLength() < Integer.SIZE
                        && !octal
                        && !number.group(group).isEmpty());
    }

    static Reading uint(String text, Function<Integer, String> print) {
        Whole whole = decimal(text);
        return whole == null
                ? Reading.REJECTED
                : Reading.of(print.apply((int) whole.unsigned()), whole.isAll() && whole.fits(Integer.SIZE));
    }

    static Reading ulong(String text, Function<Long, String> print) {
        Whole whole = decimal(text);
        return whole == null
                ? Reading.REJECTED
                : Reading.of(print.apply(whole.unsigned()), whole.isAll() && whole.fits(Long.SIZE));
    }

    static String countOrWord(long value) {
        return value == INF ? "inf" : value == AUTO ? "auto" : Long.toUnsignedString(value);
    }

    static Reading hex(String text) {
        Matcher number = HEX.matcher(text.regionMatches(true, 0, "0x", 0, 2) ? text.substring(2) : "");
        if (!number.lookingAt()) {
            return Reading.REJECTED;
        }
        Whole whole = whole(number, 2, 16, text.substring(2));
        int value = (int) whole.unsigned();
        return (short) value == AUTO
                ? Reading.of("auto", false)
                : Reading.of(
                        "0x" + Integer.toHexString(value),
                        whole.rest().isBlank() && whole.value().signum() >= 0 && whole.fits(Integer.SIZE));
    }

    static Reading real(String text, boolean positive) {
        Real real = real(text);
        return real == null || (positive && !(real.value() > 0))
                ? Reading.REJECTED
                : Reading.of(
                        fixed(real.value(), 3), real.complete() && real.rest().isBlank());
    }

    static Reading size(String text) {
        Whole whole = decimal(text);
        Matcher unit = SIZE_UNIT.matcher(whole == null ? "" : whole.rest().isEmpty() ? "b" : whole.rest());
        if (whole == null || !unit.matches()) {
            return Reading.REJECTED;
        }
        int shift = 10 * SIZES.indexOf(unit.group(1).toUpperCase(Locale.ROOT));
        long bytes = whole.signed() << shift;
        int power = bytes == 0 ? 0 : Long.numberOfTrailingZeros(bytes) / 10;
        String printed =
                power == 0 ? countOrWord(bytes) : Long.toUnsignedString(bytes >>> (10 * power)) + SIZES.charAt(power);
        boolean fits = new Whole(whole.value().shiftLeft(shift), "").fits(Long.SIZE - 1);
        return Reading.of(
                printed, fits && (unit.group(2) == null || unit.group(2).matches("(?i)(?:ytes?)?\\s*")));
    }

    static Reading time(String text) {
        Real real = real(text);
        Matcher unit = TIME_UNIT.matcher(real == null ? "" : real.rest());
        if (real == null || !unit.matches()) {
            return Reading.REJECTED;
        }
        double seconds =
                real.value() / PER_SECOND.getOrDefault(unit.group(1) == null ? unit.group() : unit.group(1), 1.0);
        return Reading.of(
                fixed(seconds * 1e6, 2) + "us",
                real.complete()
                        && seconds >= 0
                        && (unit.group(2) == null || unit.group(2).matches("(?:ec|ecs|econds?)?\\s*")));
    }

    static Reading bandwidth(String text) {
        Real real = real(text);
        Matcher unit = RATE_UNIT.matcher(real == null ? "" : real.rest());
        if (real == null || !unit.matches()) {
            return Reading.REJECTED;
        }
        double bytes = Math.scalb(real.value(), 10 * SIZES.indexOf(unit.group(1)))
                / (unit.group(2).equals("b") ? 8 : 1);
        int power = 0;
        for (; bytes > 50_000 && power + 1 < SIZES.length(); power++) {
            bytes /= 1024;
        }
        return Reading.of(
                fixed(bytes, 2) + (power == 0 ? "" : SIZES.charAt(power)) + "Bps",
                real.complete() && (unit.group(3) == null || unit.group(3).isBlank()));
    }

    private static @Nullable Whole decimal(String text) {
        Matcher number = DECIMAL.matcher(text);
        return number.lookingAt() ? whole(number, 2, 10, text) : null;
    }

    private static Whole whole(Matcher number, int group, int radix, String text) {
        String digits = number.group(group).replaceFirst("^0++", "");
        String kept = digits.substring(0, Math.min(digits.length(), DIGITS_MAX));
        return new Whole(new BigInteger(number.group(1) + "0" + kept, radix), text.substring(number.end()));
    }

    private static @Nullable Real real(String text) {
        Matcher number = REAL.matcher(text);
        if (!number.lookingAt()) {
            return null;
        }
        String java;
        if (number.group(2) != null || number.group(3) != null) {
            java = number.group(2) != null ? "Infinity" : "NaN";
        } else if (number.group(4) != null) {
            java = "0x0" + number.group(4) + "p" + (number.group(5) == null ? "0" : number.group(5));
        } else {
            java = number.group(6) + (number.group(7) == null ? "" : number.group(7));
        }
        return new Real(
                Double.parseDouble(number.group(1) + java), text.substring(number.end()), number.group(8) == null);
    }

    /** Formats a number as printf does, which rounds the exact binary value. */
    private static String fixed(double value, int decimals) {
        String sign = Math.copySign(1, value) < 0 ? "-" : "";
        if (!Double.isFinite(value)) {
            return Double.isNaN(value) ? "nan" : sign + "inf";
        }
        return sign
                + new BigDecimal(Math.abs(value))
                        .setScale(decimals, RoundingMode.HALF_EVEN)
                        .toPlainString();
    }
}
