package dev.belfry.shell.settings;

import dev.belfry.common.findings.Code;
import dev.belfry.shell.client.Endpoint;
import dev.belfry.shell.client.FileLocks;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Group;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.parsing.Param;
import dev.belfry.store.publish.PublishedFiles;
import dev.belfry.store.state.StateLocations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.springframework.shell.core.command.Command;

public final class UnpublishCommand {
    private static final Param<Path> FILE =
            Param.path("--file", "the ucx.conf; by default the one that the service last published to");

    public static final Command UNPUBLISH = Group.SETTINGS
            .command("unpublish", FILE)
            .description("Take the managed block out of ucx.conf, with the service stopped")
            .help(Group.examples("unpublish", "unpublish --file /etc/ucx/ucx.conf"))
            .execute(Call.to(UnpublishCommand::unpublish));

    private static void unpublish(Call call) {
        List<Path> states = Endpoint.stateDirectories(call.env());
        Path file =
                call.get(FILE).map(named -> named.toAbsolutePath().normalize()).orElseGet(() -> onlyPublished(states));
        for (Path state : states) {
            if (FileLocks.isRunning(state) && publishesTo(state, file)) {
                throw Failure.of(
                        Code.STATE_IN_USE,
                        "The service in " + state + " is running, and publishes to " + file + ".",
                        "Stop it first. To keep it running with no settings, apply {}.");
            }
        }
        // A ucx.env is Belfry's only where Belfry has published.
        boolean known = states.stream().anyMatch(state -> publishesTo(state, file));
        PublishedFiles files = new PublishedFiles(file);
        boolean changed = (known || files.hasBlock()) && files.withdraw();
        call.out().json(Map.of("file", file.toString(), "changed", changed));
        call.out().line(changed ? "Took Belfry's block out of " : "There is no block of Belfry's in ", file, ".");
    }

    private static Path onlyPublished(List<Path> states) {
        List<Path> files = states.stream()
                .flatMap(state -> publishedBy(state).stream())
                .distinct()
                .toList();
        if (files.size() == 1) {
            return files.get(0);
        } else if (files.isEmpty()) {
            throw Failure.of(
                    Code.NOT_FOUND,
                    "Found no record of a published file in " + join(states) + ".",
                    "Name it with --file, set BELFRY_STATE_DIR, or run this as the service's user.");
        }
        throw Failure.usage("Services here have published to " + join(files) + ".", "Choose one with --file.");
    }

    private static boolean publishesTo(Path state, Path file) {
        Path published = publishedBy(state).orElse(null);
        try {
            return published != null && Files.isSameFile(published, file);
        } catch (IOException absent) {
            return false;
        }
    }

    private static Optional<Path> publishedBy(Path state) {
        try {
            return Optional.of(Path.of(Files.readString(state.resolve(StateLocations.PUBLISHED_FILE))
                    .replaceFirst("\n$", "")));
        } catch (IOException neverStarted) {
            return Optional.empty();
        }
    }

    private static String join(List<Path> paths) {
        return paths.stream().map(Path::toString).collect(Collectors.joining(", "));
    }
}
