package dev.belfry.shell.settings;

import dev.belfry.shell.client.Endpoint;
import dev.belfry.shell.client.FileLocks;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Group;
import dev.belfry.shell.parsing.Param;
import dev.belfry.store.publish.Unpublished;
import java.nio.file.Path;
import org.springframework.shell.core.command.Command;

public final class UnpublishCommand {
    private static final Param<Path> FILE =
            Param.path("--file", "one ucx.conf; by default each one that the service has published to");

    public static final Command UNPUBLISH = Group.SETTINGS
            .command("unpublish", FILE)
            .description("Take the managed block out of ucx.conf, with the service stopped")
            .help(Group.examples("unpublish", "unpublish --file /etc/ucx/ucx.conf"))
            .execute(Call.to(UnpublishCommand::unpublish));

    private static void unpublish(Call call) {
        Unpublished done = Unpublished.from(
                Endpoint.stateDirectories(call.env()), call.get(FILE).orElse(null), FileLocks::isRunning);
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
