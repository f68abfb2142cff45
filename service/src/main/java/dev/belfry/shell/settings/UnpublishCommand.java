package dev.belfry.shell.settings;

import dev.belfry.shell.client.Endpoint;
import dev.belfry.shell.client.FileLocks;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Groups;
import dev.belfry.store.publish.Unpublished;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;
import org.springframework.shell.core.command.annotation.Option;

@CommandGroup(name = Groups.SETTINGS)
public final class UnpublishCommand {
    @Command(
            name = "unpublish",
            description = "Take the managed block out of ucx.conf, with the service stopped",
            help = """
                    unpublish
                    unpublish --file /etc/ucx/ucx.conf""")
    void unpublish(
            CommandContext context,
            @Option(description = "one ucx.conf; by default each one that the service has published to") @Nullable
                    Path file) {
        Call call = Call.of(context);
        Unpublished done = Unpublished.from(Endpoint.stateDirectories(call.env()), file, FileLocks::isRunning);
        call.out().json(done);
        for (Unpublished.Cleared place : done.places()) {
            call.out()
                    .line(
                            place.changed() ? "Took Belfry's block out of " : "There is no block of Belfry's in ",
                            place.file(),
                            ".");
            if (place.kept() != null) {
                call.out().line("Left ", place.kept(), ", which is not as Belfry wrote it.");
            }
        }
    }
}
