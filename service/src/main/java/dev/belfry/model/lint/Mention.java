package dev.belfry.model.lint;

import static java.util.Objects.requireNonNull;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Severity;
import dev.belfry.common.text.Text;
import dev.belfry.model.ucxconf.Assignment;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A place where a file gives, or tries to give, a UCX variable a value.
 *
 * @param doubt why a job may not get just that value
 * @param partial whether it covers only part of a script: one command, a subshell, a function or its containers
 * @param owner whose name it is, which decides whether one that UCX lacks is a mistake
 * @param spelt the name as it was typed, where braces make several of it
 */
record Mention(Assignment assignment, @Nullable Doubt doubt, boolean partial, Owner owner, String spelt) {
    static final Comparator<Mention> BY_LINE = Comparator.comparing(Mention::line);

    private static final Pattern WITH_DEFAULT = Pattern.compile("\\$\\{\\w++:?+[-=]([\"']?+)([^$`\"'{}<%]++)\\1}");

    Mention(Assignment assignment, @Nullable Doubt doubt, boolean partial) {
        this(assignment, doubt, partial, Owner.JOB, assignment.name());
    }

    enum Owner {
        /** It is in a job's environment. */
        JOB,
        /** It is a shell variable that is never exported, so the script may name it as it likes. */
        SCRIPT,
        /** Lint cannot tell whether it is a job's variable or the file's own. */
        EITHER
    }

    enum Doubt {
        COMPUTED(
                Code.NOT_EVALUATED,
                "%s is %s, which only the shell or the file's own reader can work out.",
                "belfry explain --pid shows what a running job got."),
        /** Inside an if, a case, a loop or a function, or after {@code &&} or {@code ||}. */
        CONDITIONAL(
                Code.NOT_EVALUATED,
                "%s is set only under a condition.",
                "Check that the condition holds for the jobs that you mean."),
        NESTED(
                Code.NOT_EVALUATED,
                "%s is set inside a longer string or a here-document.",
                "Check that this text ends up in the job's commands."),
        NOT_EXPORTED(Code.NOT_EXPORTED, "%s is never exported, so the job does not see it.", "Put export before it."),
        SPACED(
                Code.MALFORMED_LINE,
                "A shell does not set %s here.",
                "Write NAME=value, with no blank on either side of the equals sign."),
        SPLIT_LIST(
                Code.MALFORMED_LINE,
                "%s has a blank inside its list, so jobs do not get the names after it.",
                "Put a comma alone between names."),
        CSH_EQUALS(
                Code.MALFORMED_LINE,
                "%s is not set here, since setenv takes no equals sign.",
                "Write setenv NAME value."),
        SEEN(
                Code.NOT_EVALUATED,
                "%s stands beside %s in a format that Belfry does not know.",
                "Check that this sets it for the jobs that you mean."),
        MCA_PARAMETER(
                Code.NOT_EXPORTED,
                "Open MPI takes %s for a parameter of its own, so the job does not see it.",
                "Put it in mca_base_env_list, as NAME=value with semicolons between."),
        MCA_REPLACED(
                Code.SHADOWED,
                "A later mca_base_env_list replaces this one, and %s with it.",
                "Join the lists, with semicolons between."),
        UNSET(Code.NOT_EVALUATED, "%s is unset further down.", "Nothing to do, if the job starts in between."),
        FILTERED(
                Code.LEFT_OUT,
                "%s is under a filter that this host is not known to match.",
                "Import the file on a host that matches, or remove the filter.");

        private final Code code;
        private final String message;
        private final String fix;

        Doubt(Code code, String message, String fix) {
            this.code = code;
            this.message = message;
            this.fix = fix;
        }

        private Finding about(Assignment line) {
            String text = message.formatted(Text.printable(line.name()), Text.quote(line.value()));
            Severity severity = code == Code.NOT_EVALUATED ? Severity.INFO : Severity.WARNING;
            return new Finding(code, severity, text, fix, line.where());
        }
    }

    int line() {
        return requireNonNull(assignment.line());
    }

    /** Whether a mistake in the file keeps the value from the job. */
    boolean isLost() {
        return doubt != null && doubt.code != Code.NOT_EVALUATED;
    }

    /** Whether the commands that follow it inherit the value. */
    boolean exports() {
        return !partial && (doubt == null || doubt == Doubt.CONDITIONAL || doubt == Doubt.COMPUTED);
    }

    /** For a value such as <code>${NAME:-text}</code>, the assignment that a job gets while NAME is unset. */
    Optional<Assignment> fallback() {
        Matcher expansion = WITH_DEFAULT.matcher(assignment.value());
        return expansion.matches()
                ? Optional.of(new Assignment(
                        assignment.name(),
                        expansion.group(2),
                        assignment.origin(),
                        assignment.file(),
                        assignment.line()))
                : Optional.empty();
    }

    Optional<Finding> finding() {
        return Optional.ofNullable(doubt).map(why -> why.about(assignment));
    }
}
