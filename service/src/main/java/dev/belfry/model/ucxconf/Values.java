package dev.belfry.model.ucxconf;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.text.LowerCaseEnum;
import dev.belfry.common.text.Text;
import dev.belfry.model.settings.Key;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What is wrong with a value for one of Belfry's keys. Lint, explain, plan and apply all ask here. */
public final class Values {
    private static final Pattern QUOTED = Pattern.compile("(?s)[\"'\u2018\u2019\u201c\u201d].*");

    private Values() {}

    public static Optional<Finding> check(Dialect dialect, Variable variable, Assignment assignment) {
        return judge(dialect, variable, assignment).map(finding -> finding.at(assignment.where()));
    }

    /** The fix for a shell habit that spoils the value of any key, such as quotes or a trailing comment. */
    public static Optional<String> slip(String value) {
        if (QUOTED.matcher(value).matches()) {
            return Optional.of("Remove the quotes, which UCX takes as part of the value.");
        } else if (value.contains("\r")) {
            return Optional.of("Remove the carriage return: save the file with Unix line endings.");
        } else if (value.contains("\ufffd")) {
            return Optional.of("Remove the byte that is not UTF-8, such as a no-break space from Windows-1252.");
        } else if (value.contains(" #") || value.contains("\t#")) {
            return Optional.of("Move the comment to a line of its own: after a value, only \" ;\" starts one.");
        } else if (value.startsWith("$")) {
            return Optional.of("Write the value itself: UCX expands no variables.");
        } else if (value.endsWith("\\")) {
            return Optional.of("Remove the backslash: UCX joins no lines.");
        }
        return Optional.empty();
    }

    private static Optional<Finding> judge(Dialect dialect, Variable variable, Assignment assignment) {
        Key key = variable.key();
        String ucx = "UCX " + dialect.version();
        String label = assignment.label();
        String readers = variable.readers().stream()
                .filter(dialect.version()::has)
                .map(LowerCaseEnum::word)
                .collect(Collectors.joining(", "));
        boolean rejected = dialect.rejects(variable, assignment);
        String mode = assignment.mode(key).map(LowerCaseEnum::word).orElse(null);
        if (mode == null) {
            String effect = rejected ? ": UCX fails to open " + readers : ", though " + ucx + " never reads it";
            String message = label + " cannot be " + Text.quote(assignment.value()) + effect + ".";
            Finding finding = Finding.error(Code.BAD_VALUE, message, fix(key, assignment));
            return Optional.of(rejected ? finding : finding.as(Severity.WARNING));
        } else if (rejected) {
            return Optional.of(Finding.error(
                    Code.UNSUPPORTED_BY_UCX,
                    "%s: %s rejects %s, and would fail to open %s.".formatted(label, ucx, assignment.value(), readers),
                    "Use one of %s, or a newer UCX (%s needs 1.%d)."
                            .formatted(String.join(", ", dialect.accepted(key)), mode, key.since(mode))));
        } else if (!dialect.reads(key) || readers.isEmpty()) {
            if (key == Key.MMIO_MODE && !dialect.reads(key)) {
                return Optional.of(Finding.warning(
                        Code.UNSUPPORTED_BY_UCX,
                        label + ": " + ucx + " has no mlx5 module, so its jobs ignore this and use plain verbs or tcp.",
                        "Install a UCX that was built with mlx5, or its ucx-ib and ucx-ib-mlx5 packages."));
            }
            String missing = dialect.reads(key) ? variable.readers().get(0).word() : key.name();
            return Optional.of(Finding.warning(
                    Code.UNSUPPORTED_BY_UCX,
                    label + ": " + ucx + " has no " + missing + ", so its jobs ignore this.",
                    "It takes effect with a UCX that has " + missing + ". Until then it does no harm."));
        }
        return Optional.empty();
    }

    private static String fix(Key key, Assignment assignment) {
        String value = assignment.value();
        if (value.isBlank()) {
            return "Give it a value, or remove it. Accepted: " + String.join(", ", key.accepted()) + ".";
        }
        return slip(value)
                .orElseGet(() -> key.parse(value.strip()).isPresent()
                        ? "Remove the white space around the value."
                        : Text.suggest(value, key.accepted()));
    }
}
