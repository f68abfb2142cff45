package dev.belfry.node.ucx;

import dev.belfry.common.findings.Refusal;
import dev.belfry.common.input.TypedText;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.ucxconf.ConfFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The ucx.conf files on disk. */
public final class ConfFiles {
    private static final Logger LOG = LoggerFactory.getLogger(ConfFiles.class);

    private ConfFiles() {}

    /**
     * Reads a ucx.conf, and refuses a huge one. Anything but a regular file counts as absent, since reading a pipe or a
     * device could block.
     */
    public static Optional<ConfFile> read(Path file, String name) {
        return Files.isRegularFile(file)
                ? Optional.of(new ConfFile(name, TypedText.readBytes(file)))
                : Optional.empty();
    }

    /** The place of {@code file} among those that {@code ucx} reads by itself, or -1. */
    public static int indexOf(UcxInstallation ucx, Path file) {
        return IntStream.range(0, ucx.files().size())
                .filter(at -> same(Path.of(ucx.files().get(at)), file))
                .findFirst()
                .orElse(-1);
    }

    static boolean same(Path one, Path other) {
        try {
            return Files.isSameFile(one, other);
        } catch (IOException missing) {
            return false;
        }
    }

    /** The files that can be read. The others are left out without a finding, as UCX leaves them out. */
    public static List<ConfFile> readable(List<String> paths) {
        List<ConfFile> files = new ArrayList<>();
        for (String path : paths) {
            try {
                read(Path.of(path), path).ifPresent(files::add);
            } catch (Refusal unreadable) {
                LOG.debug("Passing over {}", path, unreadable);
            }
        }
        return files;
    }
}
