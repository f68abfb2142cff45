package dev.belfry.shell.admin;

import dev.belfry.common.findings.Code;
import dev.belfry.shell.client.Endpoint;
import dev.belfry.shell.client.FileLocks;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Download;
import dev.belfry.shell.command.Group;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.parsing.Param;
import dev.belfry.store.state.Restored;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.springframework.shell.core.command.Command;

public final class BackupCommands {
    private static final Param<Path> NEW_FILE =
            Param.path("FILE", "a new file to write").required();

    public static final Command BACKUP = Group.ADMIN
            .command("backup", NEW_FILE)
            .description("Save a consistent copy of the history, while the service runs")
            .help("backup /srv/backups/node17.db")
            .execute(Call.to(call -> Download.save(call, "POST", "/backup", call.require(NEW_FILE))));

    private static final Param<Path> BACKUP_FILE =
            Param.path("FILE", "what belfry backup wrote").required();
    private static final Param<Path> STATE_DIR =
            Param.path("--state-dir", "the service's state directory, if this node has several");

    public static final Command RESTORE = Group.ADMIN
            .command("restore", BACKUP_FILE, STATE_DIR)
            .description("Put a backup in the place of the history, with the service stopped")
            .help("restore /srv/backups/node17.db")
            .execute(Call.to(BackupCommands::restore));

    private static void restore(Call call) {
        Path state = call.get(STATE_DIR).orElseGet(() -> onlyStateDirectory(call));
        if (FileLocks.isRunning(state)) {
            throw Failure.of(Code.STATE_IN_USE, "The service in " + state + " is running.", "Stop it first.");
        }
        Restored restored = Restored.from(call.require(BACKUP_FILE), state);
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
