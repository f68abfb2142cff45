package dev.belfry.model.lint;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Where;
import dev.belfry.model.checks.LockedMemory;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds a limit on locked memory that a file sets too low for UCX. */
final class MemlockLimits {
    /** The soft limit, which is the one that counts and comes first. A number that is part of an expression is not one. */
    private static final String AMOUNT = "[\"']?+(?<number>\\d{1,15}+)(?<unit>[KMGT])?+(?=[\\s\"':;,)}\\]]|\\z)";

    /** {@code pattern} has the groups of {@link #AMOUNT}, and {@code unitBytes} is the unit of a bare number. */
    private record Form(String name, Pattern pattern, long unitBytes, String unlimited) {
        Form(String name, String beforeAmount, long unitBytes, String unlimited) {
            this(name, Pattern.compile(beforeAmount + AMOUNT), unitBytes, unlimited);
        }
    }

    private static final List<Form> FORMS = List.of(
            new Form("LimitMEMLOCK", "\\b(?:Default)?+LimitMEMLOCK\\h*+=\\h*+", 1, "infinity"),
            // A ulimit after || is left out, since it is only what the script falls back to when a higher limit is
            // refused.
            new Form(
                    "ulimit -l",
                    "(?<!\\|\\| ?)\\bulimit\\h++(?:-[SH]\\h++)?+-[SH]{0,2}l[SH]{0,2}+\\h++",
                    1024,
                    "unlimited"),
            new Form("limit memorylocked", "\\blimit\\h++memorylocked\\h++", 1024, "unlimited"),
            new Form("--ulimit memlock", "--(?:default-)?+ulimit[\\s=\"',]{1,40}+memlock=", 1, "-1"),
            new Form(
                    "ulimits' memlock",
                    "\\bmemlock:[\\s{]{1,80}+(?:hard:\\h*+\\S{1,20}+\\s{1,80}+)?+(?:soft:\\h*+)?+",
                    1,
                    "-1"),
            new Form("memlock", "\\h(?:soft|-)\\h++memlock\\h++", 1024, "unlimited"));

    /** A line that only prints advice. */
    private static final Pattern PRINTED = Pattern.compile("(?m)^\\h*+(?:echo|printf)\\h[^>|;&\\n]*+(?:>&2)?+$");

    private MemlockLimits() {}

    /** {@code code} is the file's text without its comments. The capability IPC_LOCK lifts the limit. */
    static Stream<Finding> tooLow(String file, String code) {
        if (code.contains("IPC_LOCK")) {
            return Stream.empty();
        }
        String text = Mentions.without(PRINTED, code);
        Lines lines = new Lines(text);
        List<Finding> findings = new ArrayList<>();
        for (Form form : FORMS) {
            for (Matcher limit = form.pattern().matcher(text); limit.find(); ) {
                String unit = limit.group("unit");
                double bytes = Double.parseDouble(limit.group("number"))
                        * (unit == null ? form.unitBytes() : Math.pow(1024, "KMGT".indexOf(unit) + 1));
                if (bytes < LockedMemory.ENOUGH_BYTES) {
                    findings.add(finding(form, (long) bytes)
                            .at(Where.NODE.inFile(file).atLine(lines.at(limit.start("number")))));
                }
            }
        }
        return findings.stream();
    }

    private static Finding finding(Form form, long bytes) {
        String message =
                "%s lets a process lock %s. A UCX job on RDMA needs about %d MiB, and fails or hangs with less unless it has CAP_IPC_LOCK."
                        .formatted(
                                form.name(),
                                bytes < 1 << 20 ? (bytes >> 10) + " KiB" : (bytes >> 20) + " MiB",
                                LockedMemory.ENOUGH_BYTES >> 20);
        return Finding.warning(Code.MEMLOCK_LIMIT, message, "Write " + form.unlimited() + ".");
    }
}
