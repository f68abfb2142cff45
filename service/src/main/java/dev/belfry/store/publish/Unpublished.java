package dev.belfry.store.publish;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What {@code belfry unpublish} has done.
 *
 * @param file the first of the places
 * @param changed whether any of them had a block
 */
public record Unpublished(String file, boolean changed, List<Cleared> places) {
    /**
     * One place.
     *
     * @param kept its ucx.env, if that has been left because it is not as Belfry wrote it
     */
    public record Cleared(
            String file, boolean changed, @Nullable String kept) {}

    /**
     * Takes the settings out of {@code file}, or out of every place in which a stopped service has published.
     *
     * @param states the state directories that the caller may mean
     */
    public static Unpublished from(List<Path> states, @Nullable Path file, Predicate<Path> isRunning) {
        List<Place> places = file == null
                ? ofTheOnlyService(states)
                : List.of(new Place(file.toAbsolutePath().normalize()));
        for (Path state : states) {
            for (Place place : places) {
                if (isRunning.test(state) && Places.writtenBy(state).stream().anyMatch(used -> same(used, place))) {
                    throw Refusal.of(
                            Code.STATE_IN_USE,
                            "The service in " + state + " is running, and publishes to " + place.conf() + ".",
                            "Stop it first. To keep it running with no settings, apply {}.");
                }
            }
        }
        // No place changes unless all can, so that they never hold different settings.
        places.forEach(Place::checkWithdrawable);
        List<Cleared> cleared = places.stream().map(Unpublished::clear).toList();
        return new Unpublished(cleared.get(0).file(), cleared.stream().anyMatch(Cleared::changed), cleared);
    }

    private static Cleared clear(Place place) {
        boolean changed = place.withdraw();
        boolean envStays = Files.exists(place.env(), LinkOption.NOFOLLOW_LINKS);
        return new Cleared(
                place.conf().toString(), changed, envStays ? place.env().toString() : null);
    }

    private static List<Place> ofTheOnlyService(List<Path> states) {
        List<List<Place>> services = states.stream()
                .map(Places::writtenBy)
                .filter(places -> !places.isEmpty())
                .distinct()
                .toList();
        if (services.isEmpty()) {
            throw Refusal.of(
                    Code.NOT_FOUND,
                    "Found no record of a published file in "
                            + states.stream().map(Path::toString).collect(Collectors.joining(", ")) + ".",
                    "Name it with --file, set BELFRY_STATE_DIR, or run this as the service's user.");
        } else if (services.size() > 1) {
            String files = services.stream()
                    .flatMap(List::stream)
                    .map(place -> place.conf().toString())
                    .collect(Collectors.joining(", "));
            throw Refusal.of(
                    Code.USAGE,
                    "Services here have published to " + files + ".",
                    "Choose one with --file, or a service with BELFRY_STATE_DIR.");
        }
        return services.get(0);
    }

    private static boolean same(Place one, Place other) {
        try {
            return Files.isSameFile(one.conf(), other.conf());
        } catch (IOException absent) {
            return false;
        }
    }
}
