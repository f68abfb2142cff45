package dev.belfry.store.publish;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belfry.common.findings.Refusal;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.SettingsFormat;
import dev.belfry.model.ucxconf.ManagedBlock;
import dev.belfry.model.ucxconf.PublishedFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The files that jobs read, which hold the same revision in each of the {@link Places}. */
public final class PublishedFiles {
    /**
     * Belfry's part of the files, as it is. It is all that remains of a revision that the history has lost.
     *
     * @param env its bytes, as ISO-8859-1; null if there is no ucx.env
     */
    public record Contents(
            ManagedBlock.Block block, @Nullable String env) {}

    private final Places places;

    PublishedFiles(Places places) {
        this.places = places;
    }

    public Places places() {
        return places;
    }

    /** {@code belfry.publish.file}. */
    public Path conf() {
        return places.all().get(0).conf();
    }

    /** The ucx.env beside {@link #conf}. */
    public Path env() {
        return places.all().get(0).env();
    }

    /** Each place's ucx.conf and ucx.env, which the drift watcher checks for changes. */
    public List<Path> paths() {
        return places.all().stream()
                .flatMap(place -> Stream.of(place.conf(), place.env()))
                .toList();
    }

    /** Each file in use, as it is and as this revision wants it. It only reads, and never throws. */
    public List<PublishedFile> compare(Settings settings, long revision) {
        return places.inUse().stream()
                .flatMap(place -> Stream.of(
                        compare(place, PublishedFile.Kind.CONF, now -> republished(now, settings, revision)),
                        compare(place, PublishedFile.Kind.ENV, now -> env(settings))))
                .toList();
    }

    private static PublishedFile compare(Place place, PublishedFile.Kind kind, UnaryOperator<byte[]> wanted) {
        Path path = kind == PublishedFile.Kind.CONF ? place.conf() : place.env();
        try {
            byte[] now = place.read(path);
            String actual = now.length > 0 || Files.exists(path, LinkOption.NOFOLLOW_LINKS) ? text(now) : null;
            return new PublishedFile(path, kind, actual, text(wanted.apply(now)), null);
        } catch (Refusal unreadable) {
            return new PublishedFile(path, kind, null, text(wanted.apply(new byte[0])), unreadable.getMessage());
        }
    }

    /** The place in use whose block names the latest revision, or failing that any with a block. */
    public Place newest() {
        return places.inUse().stream()
                .max(Comparator.comparingLong(Place::revision).thenComparing(Place::hasBlock))
                .orElseThrow();
    }

    /** The latest revision that a block in use names, or 0. */
    public long revision() {
        return places.inUse().stream().mapToLong(Place::revision).max().orElse(0);
    }

    public boolean hasBlock() {
        return places.inUse().stream().anyMatch(Place::hasBlock);
    }

    public Optional<Contents> contents() {
        Place place = newest();
        return place.block()
                .map(block -> new Contents(block, Files.exists(place.env()) ? text(place.read(place.env())) : null));
    }

    /** Refuses now what an apply's write would certainly refuse later. */
    public void checkWritable() {
        places.all().forEach(Place::checkWritable);
    }

    /** New contents for the files in every place, still under their present revision number. */
    public Draft draft(Settings settings) {
        return draft(places.all(), settings);
    }

    /**
     * As {@link #draft(Settings)}, for a forced rollback. The waiting places are left out, because unproved settings
     * should reach no new place, and an unwritable one must not hold the rollback up.
     */
    public Draft forcedDraft(Settings settings) {
        return draft(places.inUse(), settings);
    }

    private static Draft draft(List<Place> places, Settings settings) {
        return each(places, place -> part(place, place.read(place.conf()), settings, place.revision()));
    }

    /**
     * {@code draft} with its revision number. Where only the block has changed since the draft was made, as in a repair
     * of drift, the present file becomes the original, so that the repair is not taken for someone's edit.
     */
    public Draft numbered(Draft draft, Settings settings, long revision) {
        return new Draft(draft.parts().stream()
                .map(part -> {
                    byte[] now = part.place().read(part.place().conf());
                    boolean sameOutside =
                            Arrays.equals(ManagedBlock.without(now), ManagedBlock.without(part.original()));
                    return part(part.place(), sameOutside ? now : part.original(), settings, revision);
                })
                .toList());
    }

    /** The files in use, for a revision that has been published before. */
    public Draft redraft(Settings settings, long revision) {
        return each(places.inUse(), place -> {
            byte[] original = place.read(place.conf());
            return new Draft.Part(place, original, republished(original, settings, revision), env(settings));
        });
    }

    public Draft redraft(Contents contents) {
        byte[] env = contents.env() == null ? null : contents.env().getBytes(ISO_8859_1);
        return each(places.inUse(), place -> {
            byte[] original = place.read(place.conf());
            return new Draft.Part(place, original, ManagedBlock.with(original, contents.block()), env);
        });
    }

    /** The files of the waiting places, for a revision that the others hold already. */
    public Draft draftWaiting(Settings settings, long revision) {
        return each(places.waiting(), place -> part(place, place.read(place.conf()), settings, revision));
    }

    /** Puts to use the waiting places that have got a block. Call it only while no apply is half done. */
    public void adoptWritten() {
        places.adoptWritten();
    }

    /** Undoes what an apply that was cut off wrote in the waiting places. */
    public void withdrawFromWaiting(long revision) {
        places.waiting().stream().filter(place -> place.revision() == revision).forEach(Place::withdraw);
    }

    /** Takes Belfry's part out of every place in use. Tells whether there was anything to take out. */
    public boolean withdraw() {
        return places.inUse().stream().map(Place::withdraw).toList().contains(true);
    }

    public void recordPlaces() throws IOException {
        places.record();
    }

    /** Sets room aside for {@link Draft#writeUrgently}, beside each block. */
    public void reserveRoom() throws IOException {
        for (Place place : places.inUse()) {
            if (place.hasBlock()) {
                place.reserveRoom();
            }
        }
    }

    private static Draft each(List<Place> places, Function<Place, Draft.Part> part) {
        return new Draft(places.stream().map(part).toList());
    }

    private static Draft.Part part(Place place, byte[] original, Settings settings, long revision) {
        return new Draft.Part(
                place, original, ManagedBlock.with(original, ManagedBlock.Block.of(revision, settings)), env(settings));
    }

    /** A block of release 0.1.0 has no revision number, and stays as it is if that is all that it lacks. */
    private static byte[] republished(byte[] file, Settings settings, long revision) {
        return Arrays.equals(file, ManagedBlock.with(file, settings))
                ? file
                : ManagedBlock.with(file, ManagedBlock.Block.of(revision, settings));
    }

    private static byte[] env(Settings settings) {
        return SettingsFormat.ENV.write(settings).getBytes(UTF_8);
    }

    private static String text(byte[] bytes) {
        return new String(bytes, ISO_8859_1);
    }
}
