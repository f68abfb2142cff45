package dev.belfry.shell.node;

import dev.belfry.model.verdict.VerdictChange;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Groups;
import dev.belfry.shell.command.Meanings;
import dev.belfry.shell.command.Programs;
import dev.belfry.shell.terminal.Table;
import jakarta.validation.constraints.Min;
import java.nio.file.Path;
import java.util.List;
import org.hibernate.validator.constraints.Range;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;
import org.springframework.shell.core.command.annotation.Option;

/** The commands that show the current verdict and its history. */
@CommandGroup(name = Groups.NODE)
public final class VerdictCommands {
    @Command(name = "check", description = "Report the last verdict, and fail only on a proven fault", help = """
                    check
                    check --strict --quiet""")
    void check(
            CommandContext context,
            @Option(description = "the verdict file, if belfry.canary.verdict-file names another") @Nullable Path file,
            @Option(description = "fail unless the verdict is passed, and neither stale nor degraded") boolean strict,
            @Option(description = "print nothing unless it fails") boolean quiet,
            @Option(
                            description =
                                    "first wait up to this many seconds for the service to start, and for the canary to finish")
                    @Range(min = 0, max = 9999)
                    @Nullable
                    Long wait) {
        Programs.run(context, "belfry-check");
    }

    @Command(name = "verdicts", description = "List each change of the verdict, with its time and cause", help = """
                    verdicts
                    verdicts --limit 5""")
    void verdicts(
            CommandContext context,
            @Option(description = Meanings.LIMIT) @Range(min = 1, max = 200) @Nullable Long limit,
            @Option(description = Meanings.BEFORE) @Min(1) @Nullable Long before) {
        Call.of(context).listPage("/verdicts", limit, before, VerdictChange.class, VerdictCommands::table);
    }

    private static Table table(List<VerdictChange> changes) {
        Table table = new Table(">ID", "WHEN", "VERDICT", ">REV", "CAUSE");
        for (VerdictChange change : changes) {
            table.row(
                    change.id(),
                    change.at(),
                    change.outcome(),
                    change.revision(),
                    change.cause() + (change.simulated() ? " (simulated)" : ""));
        }
        return table;
    }
}
