package dev.belfry.store.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belfry.common.files.WholeFile;
import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Text;
import dev.belfry.http.security.Role;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;
import org.springframework.util.FileSystemUtils;

/** The state directory, held under a lock for as long as the service runs. */
@Component
public final class StateDirectory implements AutoCloseable {
    /** The entries whose contents the service trusts, and which others therefore must not be able to write. */
    private static final List<String> TRUSTED_ENTRIES = List.of(
            StateLocations.DATABASE_FILE,
            StateLocations.DATABASE_FILE + "-journal",
            StateLocations.LOCK_FILE,
            StateLocations.PUBLISHED_FILE,
            Role.ADMIN.fileName(),
            Role.READER.fileName(),
            "scratch");

    private final Path path;
    private final FileChannel lock;

    StateDirectory(Installation installation, Simulation simulation) {
        Path chosen = installation.stateDir().isEmpty()
                ? StateLocations.byDefault(System.getenv(), simulation.enabled())
                : Path.of(installation.stateDir());
        path = chosen.toAbsolutePath().normalize();
        try {
            WholeFile.createDirectories(path);
            // Whoever can write the state can choose its tokens, and the files that the service replaces.
            Refusal.onError(writableByOthers());
            lock = acquire(path.resolve(StateLocations.LOCK_FILE));
            // With the lock held, any URL or scratch file here is one that a killed service left behind.
            withdrawUrl();
            emptyScratch();
        } catch (IOException e) {
            throw Refusal.of(
                    Code.STATE_UNUSABLE,
                    "Cannot use the state directory " + path + ": " + Text.cause(e) + ".",
                    "Make it writable, with free space, or choose another with --state-dir.");
        }
    }

    private FileChannel acquire(Path file) throws IOException {
        // The lock file is private, because any user who can open it can lock it.
        FileChannel channel = FileChannel.open(
                file,
                Set.of(StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE),
                PosixFilePermissions.asFileAttribute(WholeFile.PRIVATE));
        if (!tryLock(channel)) {
            channel.close();
            throw Refusal.of(
                    Code.STATE_IN_USE,
                    "Another Belfry service (pid " + Files.readString(file).strip() + ") is using " + path + ".",
                    "Stop it, or choose another directory with --state-dir.");
        }
        byte[] pid = (ProcessHandle.current().pid() + "\n").getBytes(UTF_8);
        channel.write(ByteBuffer.wrap(pid), 0);
        return channel.truncate(pid.length);
    }

    private static boolean tryLock(FileChannel channel) throws IOException {
        try {
            return channel.tryLock() != null;
        } catch (OverlappingFileLockException heldInThisProcess) {
            return false;
        }
    }

    /** Why someone else could change the state, if they could. */
    public List<Finding> writableByOthers() {
        Stream<Optional<Finding>> entries =
                TRUSTED_ENTRIES.stream().map(path::resolve).map(Access::entryWritableByOthers);
        return Stream.concat(Stream.of(Access.writableByOthers(path)), entries)
                .flatMap(Optional::stream)
                .toList();
    }

    public Path path() {
        return path;
    }

    public Path resolve(String name) {
        return path.resolve(name);
    }

    /** A private directory for short-lived files, emptied at each start. */
    public Path scratch() {
        return path.resolve("scratch");
    }

    @Override
    public void close() throws IOException {
        try (lock) {
            withdrawUrl();
        }
    }

    /**
     * Tells commands where the service is. After the first start it needs no new room, because it reuses the old file,
     * so it works on a full disk.
     */
    public void announceUrl(String url) throws IOException {
        Path file = path.resolve(StateLocations.URL_FILE);
        byte[] line = (url + "\n").getBytes(UTF_8);
        try (WholeFile next = Files.isWritable(oldUrl())
                ? WholeFile.stageOver(oldUrl(), file, line, WholeFile.READABLE)
                : WholeFile.stage(file, line, WholeFile.READABLE)) {
            next.commit();
        }
    }

    private void withdrawUrl() throws IOException {
        Path file = path.resolve(StateLocations.URL_FILE);
        if (Files.exists(file)) {
            Files.move(file, oldUrl(), StandardCopyOption.ATOMIC_MOVE);
        }
    }

    private Path oldUrl() {
        return path.resolve(".url.old");
    }

    /** The scratch directory itself stays, because a full disk has no room for another. */
    private void emptyScratch() throws IOException {
        Set<PosixFilePermission> ownerOnly = PosixFilePermissions.fromString("rwx------");
        if (!Files.isDirectory(scratch(), LinkOption.NOFOLLOW_LINKS)) {
            Files.deleteIfExists(scratch());
            Files.createDirectory(scratch(), PosixFilePermissions.asFileAttribute(ownerOnly));
        }
        Files.setPosixFilePermissions(scratch(), ownerOnly);
        try (Stream<Path> left = Files.list(scratch())) {
            for (Path entry : left.toList()) {
                FileSystemUtils.deleteRecursively(entry);
                // deleteRecursively passes over a link whose target has gone.
                Files.deleteIfExists(entry);
            }
        }
    }
}
