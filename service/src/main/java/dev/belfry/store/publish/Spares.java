package dev.belfry.store.publish;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.springframework.util.FileSystemUtils;

/**
 * Spare files that reserve room for a forced rollback on a full disk. They are beside the published files, because a
 * rename cannot cross a mount. A spare is overwritten in place. Deleting it would not help: whatever filled the disk
 * would take the freed room, or that room would fall within the blocks reserved for root.
 */
record Spares(Path directory) {
    /** How many spares are kept. A forced rollback takes two, for ucx.conf and ucx.env. */
    private static final int COUNT = 8;

    /** How much longer than the present ucx.conf the one that is rolled back to may be. */
    private static final int GROWTH_BYTES = 32 << 10;

    /** Makes those that are missing, or too small for a ucx.conf of {@code confBytes}. */
    void fill(long confBytes) throws IOException {
        if (!Files.isDirectory(directory, LinkOption.NOFOLLOW_LINKS)) {
            Files.createDirectory(
                    directory, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        }
        for (Path spare : all()) {
            long size = Files.exists(spare) ? Files.size(spare) : 0;
            if (size < confBytes + GROWTH_BYTES) {
                // A spare gets twice the margin, so that it need not grow again whenever ucx.conf gains a line.
                Files.write(
                        spare,
                        new byte[(int) (confBytes + 2 * GROWTH_BYTES - size)],
                        StandardOpenOption.CREATE,
                        StandardOpenOption.APPEND,
                        LinkOption.NOFOLLOW_LINKS);
            }
        }
    }

    /** The spare to use next: the largest, since one that was being made when the disk filled is short. */
    Optional<Path> next() {
        return all().stream()
                .filter(spare -> Files.isRegularFile(spare, LinkOption.NOFOLLOW_LINKS))
                .max(Comparator.comparingLong(spare -> spare.toFile().length()));
    }

    boolean exist() {
        return Files.isDirectory(directory, LinkOption.NOFOLLOW_LINKS);
    }

    void remove() throws IOException {
        FileSystemUtils.deleteRecursively(directory);
    }

    private List<Path> all() {
        return IntStream.range(0, COUNT)
                .mapToObj(number -> directory.resolve(Integer.toString(number)))
                .toList();
    }
}
