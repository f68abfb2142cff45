package dev.belfry.model.links;

import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How a rail's two links have trained, in the kernel's words. Either is null where it is not known. A link is worse
 * than another if its width times its speed is less.
 *
 * @param rate the port's, such as {@code 400 Gb/sec (4X NDR)}
 * @param pcie the card's, such as {@code 32.0 GT/s PCIe x16}
 */
public record Speeds(@Nullable String rate, @Nullable String pcie) {
    private static final Pattern RATE = Pattern.compile("(\\d{1,6}(?:\\.\\d{1,3})?) Gb/sec.*");
    private static final Pattern PCIE = Pattern.compile("(\\d{1,4}(?:\\.\\d{1,3})?) GT/s.* x(\\d{1,3})");

    public static final Speeds UNKNOWN = new Speeds(null, null);

    /** A link whose speed is not a number, such as a virtual function's {@code Unknown x0}, counts as not known. */
    public Speeds {
        rate = gigabits(rate) > 0 ? rate : null;
        pcie = gigatransfers(pcie) > 0 ? pcie : null;
    }

    /** The better of each link. */
    Speeds best(Speeds other) {
        return new Speeds(
                gigabits(other.rate) > gigabits(rate) ? other.rate : rate,
                gigatransfers(other.pcie) > gigatransfers(pcie) ? other.pcie : pcie);
    }

    boolean rateIsBelow(Speeds best) {
        return rate != null && gigabits(rate) < gigabits(best.rate);
    }

    boolean pcieIsBelow(Speeds best) {
        return pcie != null && gigatransfers(pcie) < gigatransfers(best.pcie);
    }

    private static double gigabits(@Nullable String rate) {
        return read(RATE, rate, parts -> Double.parseDouble(parts.group(1)));
    }

    private static double gigatransfers(@Nullable String pcie) {
        return read(PCIE, pcie, parts -> Double.parseDouble(parts.group(1)) * Integer.parseInt(parts.group(2)));
    }

    private static double read(Pattern form, @Nullable String text, ToDoubleFunction<Matcher> value) {
        Matcher parts = form.matcher(text == null ? "" : text);
        return parts.matches() ? value.applyAsDouble(parts) : 0;
    }
}
