package dev.belfry.model.checks;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.text.Text;
import dev.belfry.model.keys.UcxKey;
import dev.belfry.model.ucxconf.Assignment;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The numbers that UCX parses, and then refuses, clamps or cuts to one byte when it starts. */
final class NumberLimits {
    /** The keys that cannot be 0, with the first release that checks. */
    private static final Map<String, Integer> ABOVE_ZERO = Map.of(
            "UCX_KEEPALIVE_NUM_EPS", 12,
            "UCX_KEEPALIVE_INTERVAL", 14,
            "UCX_MIN_RNDV_CHUNK_SIZE", 14,
            "UCX_MIN_RMA_CHUNK_SIZE", 20,
            "UCX_DYNAMIC_TL_SWITCH_INTERVAL", 22,
            "UCX_DYNAMIC_TL_PROGRESS_FACTOR", 22,
            "UCX_RECOVERY_RETRIES", 22);

    /** UCX uses {@code max}, as it is typed, for anything above it. */
    private record Clamp(String keyEnding, String max, double amount) {}

    private static final List<Clamp> CLAMPS = List.of(
            new Clamp("_RETRY_COUNT", "7", 7),
            new Clamp("_LOG_ACK_REQ_FREQ", "8", 8),
            new Clamp("_RNR_TIMEOUT", "655.36ms", 655_360));

    /** The keys that UCX stores in one byte, with no check. */
    private static final Pattern ONE_BYTE = Pattern.compile("\\w+_(?:TRAFFIC_CLASS|HOP_LIMIT|NUM_DCI)");

    private static final Pattern AMOUNT = Pattern.compile("(\\d{1,20}(?:\\.\\d{1,9})?)(?:([KMGT])|us)?");

    private static final int PKEY_MAX = 0x7fff;
    private static final int SERVICE_LEVEL_MAX = 15;
    private static final int BYTE_MAX = 255;

    private NumberLimits() {}

    static Optional<Finding> check(UcxKey key, String readAs, Assignment line, int minor) {
        String name = key.name();
        if (minor >= ABOVE_ZERO.getOrDefault(name, Integer.MAX_VALUE)
                && line.value().matches("\\s*[0.]+[a-zA-Z]*")) {
            return refused(
                    line,
                    "UCX does not start unless it is above 0",
                    "Give it a larger value. Where it is a time, inf turns the feature off.");
        } else if (name.matches("UCX_(?:TLS|NET_DEVICES)") && readAs.matches("\\^?")) {
            return name.equals("UCX_TLS")
                    ? refused(line, "UCX does not start with an empty list", "Name what jobs may use, or remove it.")
                    : Optional.of(Finding.warning(
                                    Code.BAD_VALUE,
                                    line.label() + " is empty, so jobs have no network device.",
                                    "Name the devices, or remove it.")
                            .as(KeyCheck.strictness(line)));
        } else if (name.endsWith("_SUBNET_PREFIX") && !readAs.matches("|(?:\\s*\\p{XDigit}+:){3}\\s*\\p{XDigit}.*")) {
            return refused(
                    line,
                    "UCX drops the cards, so jobs run on tcp or not at all",
                    "Write four groups of hex digits, such as fe80:0:0:0.");
        } else if (name.endsWith("_PKEY") && above(readAs, PKEY_MAX)) {
            String fix = "Leave out the membership bit: write 0x%x."
                    .formatted(number(readAs).intValue() & PKEY_MAX);
            return refused(line, "UCX fails to open a transport whose partition key is above 0x7fff", fix);
        } else if (name.endsWith("_SL") && above(readAs, SERVICE_LEVEL_MAX)) {
            return refused(line, "there is no service level above 15", "Write 0 to 15, or auto.");
        } else if (name.endsWith("_GID_INDEX") && above(readAs, BYTE_MAX)) {
            return refused(line, "there is no GID index above 255", "Write 0 to 255, or auto.");
        } else if (ONE_BYTE.matcher(name).matches() && above(readAs, BYTE_MAX)) {
            String message = "UCX keeps one byte of %s=%s, which is %d."
                    .formatted(
                            line.name(),
                            Text.quote(line.value()),
                            number(readAs).intValue() & BYTE_MAX);
            return Optional.of(Finding.warning(Code.MISREAD_VALUE, message, "Remove it, or write a smaller number.")
                    .as(KeyCheck.strictness(line)));
        }
        return CLAMPS.stream()
                .filter(clamp ->
                        name.endsWith(clamp.keyEnding()) && amount(readAs).orElse(0.0) > clamp.amount())
                .findFirst()
                .map(clamp -> Finding.warning(
                        Code.MISREAD_VALUE,
                        "UCX uses %s for %s=%s, since a card takes no more."
                                .formatted(clamp.max(), line.name(), Text.quote(line.value())),
                        "Write " + clamp.max() + " or less."));
    }

    /** A count, a size in bytes or a time in microseconds, as UCX prints it. Empty for a word such as auto. */
    static Optional<Double> amount(String readAs) {
        Matcher amount = AMOUNT.matcher(readAs);
        if (!amount.matches()) {
            return Optional.empty();
        }
        int power = amount.group(2) == null ? 0 : "KMGT".indexOf(amount.group(2)) + 1;
        return Optional.of(Double.parseDouble(amount.group(1)) * Math.pow(1024, power));
    }

    private static boolean above(String readAs, int max) {
        return readAs.matches("inf|\\d+|0x\\p{XDigit}+") && number(readAs).compareTo(BigInteger.valueOf(max)) > 0;
    }

    private static BigInteger number(String readAs) {
        if (readAs.equals("inf")) {
            return BigInteger.valueOf(Long.MAX_VALUE);
        }
        return readAs.startsWith("0x") ? new BigInteger(readAs.substring(2), 16) : new BigInteger(readAs);
    }

    private static Optional<Finding> refused(Assignment line, String why, String fix) {
        return Optional.of(Finding.error(
                Code.BAD_VALUE, line.label() + " cannot be " + Text.quote(line.value()) + ": " + why + ".", fix));
    }
}
