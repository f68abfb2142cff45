package dev.belfry.common.files;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/**
 * New contents for a file, written beside it and renamed into place, so that no reader sees half of them. A write is
 * completed even if its thread is interrupted, as at a stop or a cancel. That rules out FileChannel, which an interrupt
 * closes.
 */
public final class WholeFile implements AutoCloseable {
    public static final Set<PosixFilePermission> PRIVATE = Set.copyOf(PosixFilePermissions.fromString("rw-------"));
    public static final Set<PosixFilePermission> READABLE = Set.copyOf(PosixFilePermissions.fromString("rw-r--r--"));

    private final Path target;
    private final Path staged;

    private WholeFile(Path target) {
        this.target = target;
        // The staged file always has the same name, so that repeated crashes leave at most one behind.
        this.staged = target.resolveSibling("." + target.getFileName() + ".belfry");
    }

    public static void write(Path target, byte[] bytes, Set<PosixFilePermission> mode) throws IOException {
        try (WholeFile file = stage(target, bytes, mode)) {
            file.commit();
        }
    }

    public static WholeFile stage(Path target, byte[] bytes, Set<PosixFilePermission> mode) throws IOException {
        WholeFile file = new WholeFile(target.toAbsolutePath());
        Files.deleteIfExists(file.staged);
        Files.createFile(file.staged, PosixFilePermissions.asFileAttribute(PRIVATE));
        return file.fill(bytes, mode);
    }

    /**
     * Stages the contents in {@code spare}, an existing file on the same mount. Reusing its blocks works on a full
     * disk.
     */
    public static WholeFile stageOver(Path spare, Path target, byte[] bytes, Set<PosixFilePermission> mode)
            throws IOException {
        WholeFile file = new WholeFile(target.toAbsolutePath());
        Files.move(spare, file.staged, StandardCopyOption.ATOMIC_MOVE);
        return file.fill(bytes, mode);
    }

    private WholeFile fill(byte[] bytes, Set<PosixFilePermission> mode) throws IOException {
        try (OutputStream out = Files.newOutputStream(staged, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
                var channel =
                        AsynchronousFileChannel.open(staged, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS)) {
            out.write(bytes);
            channel.truncate(bytes.length);
            Files.setPosixFilePermissions(staged, mode);
            channel.force(true);
        } catch (IOException e) {
            close();
            throw e;
        }
        return this;
    }

    /** Where the new contents are, for a caller that writes them itself. It then calls {@link #sync}. */
    public Path staged() {
        return staged;
    }

    public void sync() throws IOException {
        force(staged);
    }

    /** Gives the new contents the owner and group of the old. */
    public void keepOwner(PosixFileAttributes old) throws IOException {
        PosixFileAttributeView view =
                Files.getFileAttributeView(staged, PosixFileAttributeView.class, LinkOption.NOFOLLOW_LINKS);
        view.setGroup(old.group());
        view.setOwner(old.owner());
    }

    public void commit() throws IOException {
        Files.move(staged, target, StandardCopyOption.ATOMIC_MOVE);
        force(requireNonNull(target.getParent()));
    }

    private static void force(Path path) throws IOException {
        try (var channel = AsynchronousFileChannel.open(path)) {
            channel.force(true);
        }
    }

    /** Creates the missing directories so that jobs can pass through them, whatever the umask. */
    public static void createDirectories(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            createDirectories(requireNonNull(directory.toAbsolutePath().getParent()));
            Files.createDirectories(directory);
            Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxr-xr-x"));
        }
    }

    @Override
    public void close() throws IOException {
        Files.deleteIfExists(staged);
    }
}
