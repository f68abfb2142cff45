package dev.belfry.shell.admin;

import dev.belfry.common.findings.Code;
import dev.belfry.shell.client.Endpoint;
import dev.belfry.shell.client.FileLocks;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Download;
import dev.belfry.shell.command.Groups;
import dev.belfry.shell.exit.Failure;
import dev.belfry.store.state.Restored;
import jakarta.validation.constraints.NotNull;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Argument;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;
import org.springframework.shell.core.command.annotation.Option;

@CommandGroup(name = Groups.ADMIN)
public final class BackupCommands {
    @Command(
            name = "backup",
            description = "Save a consistent copy of the history, while the service runs",
            help = "backup /srv/backups/node17.db")
    void backup(CommandContext context, @Argument(index = 0, description = "a new file to write") @NotNull Path file) {
        Download.save(Call.of(context), "POST", "/backup", file);
    }

    @Command(
            name = "restore",
            description = "Put a backup in the place of the history, with the service stopped",
            help = "restore /srv/backups/node17.db")
    void restore(
            CommandContext context,
            @Argument(index = 0, description = "what belfry backup wrote") @NotNull Path file,
            @Option(longName = "state-dir", description = "the service's state directory, if this node has several")
                    @Nullable
                    Path stateDir) {
        Call call = Call.of(context);
        Path state = stateDir != null ? stateDir : onlyStateDirectory(call);
        if (FileLocks.isRunning(state)) {
            throw Failure.of(Code.STATE_IN_USE, "The service in " + state + " is running.", "Stop it first.");
        }
        Restored restored = Restored.from(file, state);
        call.out().json(restored);
        call.out().line("Restored ", restored.file(), ", up to revision ", restored.revision(), ".");
        if (restored.previous() != null) {
            call.out().line("The database that was there is now ", restored.previous(), ".");
        }
        call.out()
                .line(
                        "Start the service. If a newer revision is published, it stays in force, and belfry status says so.");
    }

    private static Path onlyStateDirectory(Call call) {
        List<Path> places = Endpoint.stateDirectories(call.env());
        List<Path> present = places.stream().filter(Files::isDirectory).toList();
        if (present.size() != 1) {
            throw Failure.usage(
                    present.isEmpty()
                            ? "None of " + places + " is a directory."
                            : "There are several state directories: " + present + ".",
                    "Name the service's with --state-dir.");
        }
        return present.get(0);
    }
}
