package dev.belfry.store.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belfry.common.files.WholeFile;
import dev.belfry.store.state.StateLocations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Where a service publishes. {@code belfry.publish.file} is always in use. A place in {@code belfry.publish.also} waits
 * for the next apply, so that an upgrade alone changes nothing for jobs. A place that is no longer configured stays in
 * use for as long as it has Belfry's block, so that no job reads an old revision there.
 */
public final class Places {
    /** The prefix that marks a waiting place in {@link StateLocations#PUBLISHED_FILE}. */
    private static final String WAITING = "waiting ";

    private final Path state;
    private final List<Place> all;
    private volatile List<Place> inUse;

    /** @param configured {@code belfry.publish.file}, then {@code belfry.publish.also} */
    Places(Path state, List<Place> configured, boolean keepFormer) {
        this.state = state;
        List<Place> used = usedBy(state).stream()
                .filter(place -> keepFormer || configured.contains(place))
                .toList();
        this.all =
                onePerDirectory(Stream.concat(configured.stream(), used.stream().filter(Place::hasBlock)));
        this.inUse = all.stream()
                .filter(place -> place.equals(all.get(0)) || used.contains(place))
                .toList();
    }

    /** The places in which the service with this state directory has published, {@code belfry.publish.file} first. */
    private static List<Place> usedBy(Path state) {
        List<Place> recorded = recorded(state)
                .lines()
                .filter(line -> !line.startsWith(WAITING))
                .map(Path::of)
                .map(Place::new)
                .toList();
        // Release 0.2.0 recorded only its latest place, and left its block behind in the package's directory.
        Place packaged = new Place(Path.of(state + "-ucx", "ucx.conf"));
        return Stream.concat(recorded.stream(), Stream.of(packaged).filter(Place::hasBlock))
                .filter(place -> !belongsToAnother(place, state))
                .distinct()
                .toList();
    }

    /** The places of {@link #usedBy}, and any waiting place in which an interrupted apply has left a block. */
    static List<Place> writtenBy(Path state) {
        Stream<Place> waiting = recorded(state)
                .lines()
                .filter(line -> line.startsWith(WAITING))
                .map(line -> new Place(Path.of(line.substring(WAITING.length()))));
        return Stream.concat(usedBy(state).stream(), waiting.filter(Place::hasBlock))
                .distinct()
                .toList();
    }

    /**
     * Whether the place is inside another service's state directory. A copied state directory still records the
     * original's default file, which the copy must leave alone.
     */
    private static boolean belongsToAnother(Place place, Path state) {
        Path owner = place.directory().resolve("..").normalize();
        return place.conf().equals(StateLocations.defaultPublishFile(owner))
                && !real(owner).equals(real(state))
                && Files.exists(owner.resolve(StateLocations.DATABASE_FILE));
    }

    /** Keeps the first place of each directory, because two there would share a ucx.env. */
    private static List<Place> onePerDirectory(Stream<Place> places) {
        List<Place> kept = new ArrayList<>();
        places.forEach(place -> {
            if (kept.stream().noneMatch(other -> real(other.directory()).equals(real(place.directory())))) {
                kept.add(place);
            }
        });
        return List.copyOf(kept);
    }

    private static Path real(Path path) {
        try {
            return path.toRealPath();
        } catch (IOException notThereYet) {
            return path;
        }
    }

    /** Every place, in use or waiting, with {@code belfry.publish.file} first. */
    public List<Place> all() {
        return all;
    }

    /** Those that should hold the current revision. */
    public List<Place> inUse() {
        return inUse;
    }

    /** Those that get the settings with the next apply. */
    public List<Place> waiting() {
        return all.stream().filter(Predicate.not(inUse::contains)).toList();
    }

    /** Marks as in use each waiting place that now has a block. */
    synchronized void adoptWritten() {
        inUse = all.stream()
                .filter(place -> inUse.contains(place) || place.hasBlock())
                .toList();
    }

    /** Saves the places, for the next start and for {@code belfry unpublish}. Writes only if they have changed. */
    void record() throws IOException {
        String lines = all.stream()
                .map(place -> (inUse.contains(place) ? "" : WAITING) + place.conf() + "\n")
                .collect(Collectors.joining());
        if (!lines.equals(recorded(state))) {
            WholeFile.write(state.resolve(StateLocations.PUBLISHED_FILE), lines.getBytes(UTF_8), WholeFile.READABLE);
        }
    }

    private static String recorded(Path state) {
        try {
            return Files.readString(state.resolve(StateLocations.PUBLISHED_FILE));
        } catch (IOException neverStarted) {
            return "";
        }
    }
}
