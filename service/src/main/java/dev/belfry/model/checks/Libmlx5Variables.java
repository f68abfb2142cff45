package dev.belfry.model.checks;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.text.Text;
import dev.belfry.model.checks.Conflicts.Conflict;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.UcxConfig;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The variables that libmlx5 reads from a job's environment whatever UCX says, and that can cost the job its cards. */
public final class Libmlx5Variables {
    private static final String TOTAL = "MLX5_TOTAL_UUARS";
    private static final String LOW_LATENCY = "MLX5_NUM_LOW_LAT_UUARS";
    private static final String QP_SIGNATURE = "MLX5_QP_SIGNATURE";
    private static final String CQE_SIZE = "MLX5_CQE_SIZE";
    private static final String SHUT_UP_BF = "MLX5_SHUT_UP_BF";

    public static final List<String> NAMES = List.of(TOTAL, LOW_LATENCY, QP_SIGNATURE, CQE_SIZE, SHUT_UP_BF);

    private static final int TOTAL_DEFAULT = 16;
    private static final int TOTAL_MAX = 512;
    private static final int LOW_LATENCY_DEFAULT = 4;

    /** libmlx5 takes at least a page of registers, and a page of 64 KiB holds this many. */
    private static final int IN_A_LARGE_PAGE = 32;

    private static final String NO_CARD = "libmlx5 opens no card, and jobs run on tcp or not at all";
    private static final Pattern ATOI = Pattern.compile("\\s*+([+-]?\\d{1,18})");

    private Libmlx5Variables() {}

    /** Empty for any other name. */
    public static Optional<Finding> check(Assignment line) {
        long number = atoi(line.value());
        Finding finding = switch (line.name()) {
            case TOTAL ->
                number < 1 || number > TOTAL_MAX
                        ? refused(line, NO_CARD, "Write 6 to " + TOTAL_MAX + ", or remove it.")
                        : null;
            case LOW_LATENCY -> number < 0 ? refused(line, NO_CARD, "Remove it.") : null;
            case CQE_SIZE ->
                number != 64 && number != 128
                        ? refused(line, "libmlx5 makes no completion queue", "Write 64 or 128, or remove it.")
                        : null;
            case QP_SIGNATURE ->
                refused(
                        line,
                        "any value, 0 too, has libmlx5 lay receive queues out in a way that UCX refuses",
                        "Remove it.");
            case SHUT_UP_BF ->
                line.value().equals("0")
                        ? null
                        : Finding.info(
                                Code.SHUT_UP_BF,
                                "MLX5_SHUT_UP_BF takes BlueFlame from verbs queues that have no thread domain, as "
                                        + "UCX 1.13 makes them. On DEVX, or in a thread domain, UCX still uses BlueFlame.",
                                "To keep every UCX to doorbells, set its MMIO mode to db.");
            default -> null;
        };
        return Optional.ofNullable(finding).map(each -> each.at(line.where()));
    }

    /** libmlx5 needs one register more than it sets aside for low latency. */
    static Optional<Conflict> conflict(UcxConfig config) {
        Optional<Assignment> total = config.get(TOTAL);
        Optional<Assignment> low = config.get(LOW_LATENCY);
        List<Assignment> lines = Stream.concat(total.stream(), low.stream()).toList();
        if (lines.stream()
                .anyMatch(line ->
                        check(line).isPresent() || !ATOI.matcher(line.value()).lookingAt())) {
            return Optional.empty();
        }
        // Registers come in pairs.
        long registers = (total.map(line -> atoi(line.value())).orElse((long) TOTAL_DEFAULT) + 1) / 2 * 2;
        long setAside = low.map(line -> atoi(line.value())).orElse((long) LOW_LATENCY_DEFAULT);
        if (setAside < registers) {
            return Optional.empty();
        }
        boolean sure = setAside >= IN_A_LARGE_PAGE && lines.size() == 2;
        String message = "%s (%d) must be above %s (%d), or %s.%s%s"
                .formatted(
                        TOTAL,
                        registers,
                        LOW_LATENCY,
                        setAside,
                        NO_CARD,
                        lines.size() == 2 ? "" : " One of the two is the default, unless something else sets it.",
                        setAside < IN_A_LARGE_PAGE ? " A node with 64 KiB pages has 32 anyway." : "");
        Finding finding = Finding.warning(Code.CONFLICTING_KEYS, message, "Raise " + TOTAL + ", or remove both.");
        return Optional.of(Conflicts.place(sure ? finding.as(Severity.ERROR) : finding, lines.stream()));
    }

    private static Finding refused(Assignment line, String why, String fix) {
        return Finding.error(
                Code.BAD_VALUE, line.label() + " cannot be " + Text.quote(line.value()) + ": " + why + ".", fix);
    }

    private static long atoi(String text) {
        Matcher number = ATOI.matcher(text);
        return number.lookingAt() ? Long.parseLong(number.group(1)) : 0;
    }
}
