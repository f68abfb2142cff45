package dev.belfry.store.publish;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.belfry.common.files.WholeFile;
import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.input.TypedText;
import dev.belfry.common.text.Text;
import dev.belfry.model.ucxconf.ManagedBlock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A ucx.conf that gets Belfry's block, and the ucx.env beside it. Both are only ever replaced by rename. */
public record Place(Path conf) {
    public Path env() {
        return conf.resolveSibling("ucx.env");
    }

    public Path directory() {
        return requireNonNull(conf.toAbsolutePath().getParent());
    }

    /** Whether ucx.conf has Belfry's block. False if the file cannot be read. */
    public boolean hasBlock() {
        try {
            byte[] bytes = read(conf);
            return !Arrays.equals(bytes, ManagedBlock.without(bytes));
        } catch (Refusal unreadable) {
            return false;
        }
    }

    /** The revision that ucx.conf says it holds, or 0 if it names none or cannot be read. */
    long revision() {
        try {
            return block().map(ManagedBlock.Block::revision).orElse(0L);
        } catch (Refusal unreadable) {
            return 0;
        }
    }

    Optional<ManagedBlock.Block> block() {
        return ManagedBlock.find(read(conf));
    }

    /**
     * Whether there is a ucx.env that is the site's own. ucx.env has no room for a marker, since sites pass its lines
     * to env, so it counts as Belfry's only beside Belfry's block or Belfry's reserve.
     */
    boolean hasForeignEnv() {
        return Files.exists(env(), LinkOption.NOFOLLOW_LINKS) && !spares().exist() && !hasBlock();
    }

    /** Whether ucx.env sets just what the block beside it does, as it did when Belfry wrote the two. */
    boolean envMatchesBlock() {
        if (!Files.isRegularFile(env(), LinkOption.NOFOLLOW_LINKS)) {
            return false;
        }
        List<String> inEnv = new String(read(env()), ISO_8859_1)
                .lines()
                .map(line -> line.replace("'", ""))
                .toList();
        return block().filter(block -> inEnv.equals(block.assignments())).isPresent();
    }

    /** Refuses now what a write would certainly refuse later. */
    void checkWritable() {
        Path directory = directory();
        while (!Files.exists(directory)) {
            directory = requireNonNull(directory.getParent());
        }
        if (!Files.isDirectory(directory) || !Files.isWritable(directory)) {
            throw unwritable(directory + " is not a writable directory");
        }
        refuseForeignEnv();
    }

    /** Refuses now what {@link #withdraw} would certainly refuse later, which includes a file that it cannot read. */
    void checkWithdrawable() {
        read(conf);
        envMatchesBlock();
        if (hasBlock()) {
            checkWritable();
        }
    }

    void refuseForeignEnv() {
        if (hasForeignEnv()) {
            throw Refusal.of(Finding.error(
                            Code.FOREIGN_FILE,
                            "Belfry keeps a ucx.env beside " + conf + ", and did not write the one that is there.",
                            "Move it away. belfry config import makes settings of its lines.")
                    .inFile(env()));
        }
    }

    /**
     * Takes the block out, and removes the reserve and ucx.env. A ucx.env that is not as Belfry wrote it stays. Tells
     * whether there was anything to take out.
     */
    public boolean withdraw() {
        byte[] original = read(conf);
        byte[] without = ManagedBlock.without(original);
        boolean changed = !Arrays.equals(original, without);
        try {
            try (WholeFile next = changed ? stage(conf, without, true) : null) {
                // ucx.env goes first, because only the block shows that it is Belfry's.
                if (envMatchesBlock()) {
                    Files.delete(env());
                }
                if (next != null) {
                    next.commit();
                }
            }
            spares().remove();
        } catch (IOException e) {
            throw unwritable(Text.cause(e));
        }
        return changed;
    }

    void reserveRoom() throws IOException {
        spares().fill(Math.min(Files.size(conf), TypedText.BYTES_MAX));
    }

    /**
     * Writes the successor of {@code file} beside it, with its mode and owner.
     *
     * @param urgent whether the reserve may be used if the disk has no other room
     */
    WholeFile stage(Path file, byte[] bytes, boolean urgent) throws IOException {
        WholeFile.createDirectories(directory());
        if (!Files.exists(file)) {
            return stage(file, bytes, WholeFile.READABLE, urgent);
        }
        PosixFileAttributes old = Files.readAttributes(file, PosixFileAttributes.class);
        WholeFile next = stage(file, bytes, old.permissions(), urgent);
        try {
            next.keepOwner(old);
        } catch (IOException notPermitted) {
            // Only root can give a file away. That matters only where the owner or group decides who may read.
            if (!old.permissions().contains(PosixFilePermission.OTHERS_READ)) {
                next.close();
                throw new IOException(
                        "its owner and group cannot be kept, and they decide who may read it", notPermitted);
            }
        }
        return next;
    }

    private WholeFile stage(Path file, byte[] bytes, Set<PosixFilePermission> mode, boolean urgent) throws IOException {
        try {
            return WholeFile.stage(file, bytes, mode);
        } catch (IOException noRoom) {
            Path spare = spares().next().filter(any -> urgent).orElseThrow(() -> noRoom);
            return WholeFile.stageOver(spare, file, bytes, mode);
        }
    }

    private Spares spares() {
        return new Spares(conf.resolveSibling(".belfry-reserve"));
    }

    /** The file's bytes, or none if it is missing. Refuses a file that a rename could not replace. */
    byte[] read(Path file) {
        try {
            if (Files.isSymbolicLink(file)) {
                throw unwritable(file + " is a symbolic link to " + Files.readSymbolicLink(file)
                        + ", and a rename would cut it");
            } else if (!Files.exists(file)) {
                return new byte[0];
            } else if (!Files.isRegularFile(file) || Files.size(file) > TypedText.BYTES_MAX) {
                throw unwritable(file + " is not a regular file of at most 1 MiB");
            }
            return Files.readAllBytes(file);
        } catch (IOException e) {
            throw unwritable(Text.cause(e));
        }
    }

    Refusal unwritable(String cause) {
        return Refusal.of(Finding.error(
                        Code.PUBLISH_UNWRITABLE,
                        "Cannot publish to " + conf + ": " + cause + ".",
                        "belfry.publish.file and belfry.publish.also must name plain files, in directories that the"
                                + " service can write, with free space. belfry unpublish --file gives a place up.")
                .inFile(conf));
    }
}
