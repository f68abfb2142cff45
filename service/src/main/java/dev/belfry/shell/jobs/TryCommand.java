package dev.belfry.shell.jobs;

import dev.belfry.shell.command.Groups;
import dev.belfry.shell.command.Programs;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;
import org.springframework.shell.core.command.annotation.Option;

@CommandGroup(name = Groups.JOBS)
public final class TryCommand {
    @Command(name = "try", description = "Run a small real UCX job here, and say whether it used the cards", help = """
                    try
                    try --meet /scratch/meeting""")
    void tryJob(
            CommandContext context,
            @Option(description = "a libucp, a prefix or a ucx_info; by default the UCX that programs here load")
                    @Nullable
                    Path ucx,
            @Option(description = "give up after this many seconds") @Min(1) @Nullable Long timeout,
            @Option(description = "1 to use no second thread, where jobs have none") @Min(1) @Max(2) @Nullable
                    Long threads,
            @Option(description = "the ucx.conf whose revision the job should read") @Nullable Path published,
            @Option(description = "a shared directory, in which the ranks of an allocation meet") @Nullable Path meet,
            @Option(description = "this rank; by default the launcher's") @Min(0) @Nullable Long rank,
            @Option(description = "how many there are; by default the launcher's count") @Min(1) @Nullable Long ranks) {
        Programs.run(context, "belfry-try");
    }
}
