package dev.belfry.store.publish;

import dev.belfry.common.files.WholeFile;
import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** New contents for the published files, which nothing has written yet. */
public final class Draft {
    /**
     * The new files of one place.
     *
     * @param original the ucx.conf that {@code conf} was made from
     * @param env null to leave ucx.env out
     */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Part(Place place, byte[] original, byte[] conf, byte @Nullable [] env) {}

    private record Staged(Place place, WholeFile file) {}

    private final List<Part> parts;

    Draft(List<Part> parts) {
        this.parts = parts;
    }

    List<Part> parts() {
        return parts;
    }

    /** The new {@code belfry.publish.file}. */
    public byte[] conf() {
        return parts.get(0).conf();
    }

    /** The new ucx.conf of {@code place}, with the site's own lines there; or {@link #conf()}, if it gets none. */
    public byte[] conf(Place place) {
        return parts.stream()
                .filter(part -> part.place().equals(place))
                .findFirst()
                .map(Part::conf)
                .orElseGet(this::conf);
    }

    /** Writes the files, and tells whether any had to change. */
    public boolean write() {
        return write(false);
    }

    /** As {@link #write()}, but in the room that was set aside if the disk has no other. */
    public boolean writeUrgently() {
        return write(true);
    }

    /** Every file is on disk before the first is renamed, so that a full disk changes none. */
    private boolean write(boolean urgent) {
        List<Staged> staged = new ArrayList<>();
        try {
            parts.forEach(part -> runIn(part.place(), () -> stage(part, urgent, staged)));
            parts.forEach(Draft::refuseIfEdited);
            List<Place> losingEnv = parts.stream()
                    .filter(part -> part.env() == null && part.place().envMatchesBlock())
                    .map(Part::place)
                    .toList();
            losingEnv.forEach(place -> runIn(place, () -> Files.delete(place.env())));
            staged.forEach(each -> runIn(each.place(), each.file()::commit));
            return !staged.isEmpty() || !losingEnv.isEmpty();
        } finally {
            staged.forEach(each -> runIn(each.place(), each.file()::close));
        }
    }

    private static void stage(Part part, boolean urgent, List<Staged> staged) throws IOException {
        Place place = part.place();
        if (!Arrays.equals(part.original(), part.conf())) {
            staged.add(new Staged(place, place.stage(place.conf(), part.conf(), urgent)));
        }
        byte[] env = part.env();
        if (env == null || (Files.exists(place.env()) && Arrays.equals(place.read(place.env()), env))) {
            return;
        }
        place.refuseForeignEnv();
        if (Files.exists(place.env()) && !place.envMatchesBlock()) {
            keepCopyOfEnv(place, urgent);
        }
        staged.add(new Staged(place, place.stage(place.env(), env, urgent)));
    }

    /**
     * Keeps a copy of ucx.env, in case someone has added lines to it. Only a forced rollback on a full disk goes on
     * without the copy.
     */
    private static void keepCopyOfEnv(Place place, boolean urgent) throws IOException {
        Path copy = place.env().resolveSibling("ucx.env.replaced");
        try {
            WholeFile.write(copy, place.read(place.env()), Files.getPosixFilePermissions(place.env()));
        } catch (IOException noRoom) {
            if (!urgent) {
                throw noRoom;
            }
        }
    }

    private static void refuseIfEdited(Part part) {
        Path conf = part.place().conf();
        if (!Arrays.equals(part.place().read(conf), part.original())) {
            throw Refusal.of(Finding.error(
                            Code.PUBLISH_CONFLICT,
                            "Something else changed " + conf + " during the apply, and its edit has been kept.",
                            "Apply again once that has finished.")
                    .inFile(conf));
        }
    }

    private interface Step {
        void run() throws IOException;
    }

    /** Runs {@code step}, and names {@code place} if it fails. */
    private static void runIn(Place place, Step step) {
        try {
            step.run();
        } catch (IOException e) {
            throw place.unwritable(Text.cause(e));
        }
    }
}
