package dev.belfry.shell.command;

import dev.belfry.common.files.WholeFile;
import dev.belfry.common.findings.Code;
import dev.belfry.common.text.Text;
import dev.belfry.shell.client.Client;
import dev.belfry.shell.exit.Failure;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Set;

/**
 * Saves an answer of the service as a file. Only its owner can read the file, because the answer needed a token. An
 * existing file is never overwritten.
 */
public final class Download {
    private Download() {}

    /** Writes the file and syncs it to disk. If that fails part way, the file is deleted. */
    public static void save(Call call, String method, String route, Path file) {
        Client client = call.client();
        try (FileChannel out = FileChannel.open(
                file,
                Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
                PosixFilePermissions.asFileAttribute(WholeFile.PRIVATE))) {
            try {
                client.download(method, route, piece -> write(out, piece));
                out.force(true);
            } catch (IOException | RuntimeException e) {
                Files.delete(file);
                throw e;
            }
            call.out().json(Map.of("file", file.toAbsolutePath().toString(), "bytes", out.size()));
            call.out().line("Wrote ", file, ".");
        } catch (IOException | UncheckedIOException e) {
            throw Failure.of(
                    Code.UNWRITABLE,
                    "Cannot write " + file + ": " + Text.cause(e) + ".",
                    "Name a new file in a directory with free space.");
        }
    }

    private static void write(FileChannel out, ByteBuffer piece) {
        try {
            while (piece.hasRemaining()) {
                out.write(piece);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
