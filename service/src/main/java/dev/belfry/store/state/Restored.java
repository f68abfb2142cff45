package dev.belfry.store.state;

import dev.belfry.common.files.WholeFile;
import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Text;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributes;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/**
 * A backup that has been put in the place of a stopped service's database.
 *
 * @param revision the newest in the backup
 * @param previous where the database that was there has gone, if there was one
 */
public record Restored(String file, long revision, @Nullable String previous) {
    /** The database and the files that SQLite keeps beside it. A journal left in place would damage the backup. */
    private static final List<String> SUFFIXES = List.of("-journal", "-wal", "-shm", "");

    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss.SSS'Z'").withZone(ZoneOffset.UTC);

    public static Restored from(Path backup, Path stateDir) {
        if (!Files.isRegularFile(backup) || !Files.isReadable(backup)) {
            throw Refusal.of(
                    Code.UNREADABLE, backup + " is not a file that can be read.", "Name one that belfry backup wrote.");
        }
        Path database = stateDir.resolve(StateLocations.DATABASE_FILE).toAbsolutePath();
        try (WholeFile next = WholeFile.stage(database, new byte[0], WholeFile.PRIVATE)) {
            try (OutputStream out =
                    Files.newOutputStream(next.staged(), StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS)) {
                Files.copy(backup, out);
            }
            long revision = newestRevision(next.staged(), backup);
            // Root may be doing this for the service's user.
            if (!Files.getOwner(stateDir).equals(Files.getOwner(next.staged()))) {
                next.keepOwner(Files.readAttributes(stateDir, PosixFileAttributes.class));
            }
            next.sync();
            String previous = moveAside(database);
            next.commit();
            return new Restored(database.toString(), revision, previous);
        } catch (IOException e) {
            throw Refusal.of(
                    Code.STATE_UNUSABLE,
                    "Cannot restore " + database + ": " + Text.cause(e) + ".",
                    "Run this with sudo or as the service's user, with room in " + stateDir + " for the backup.");
        }
    }

    private static @Nullable String moveAside(Path database) throws IOException {
        String aside = database + "." + STAMP.format(Instant.now());
        for (String suffix : SUFFIXES) {
            if (Files.exists(Path.of(database + suffix))) {
                Files.move(Path.of(database + suffix), Path.of(aside + suffix));
            }
        }
        return Files.exists(Path.of(aside)) ? aside : null;
    }

    private static long newestRevision(Path copy, Path backup) throws IOException {
        try (Connection connection =
                        new SQLiteConfig().createConnection("jdbc:sqlite:" + copy.toUri() + "?immutable=1");
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(
                        "SELECT (SELECT * FROM pragma_integrity_check LIMIT 1), max(number) FROM revision WHERE committed")) {
            if (!row.next() || !row.getString(1).equals("ok")) {
                throw notABackup(backup, row.getString(1));
            }
            Schema.refuseIfNewer(connection, backup);
            return row.getLong(2);
        } catch (SQLException e) {
            throw notABackup(backup, Text.cause(e));
        }
    }

    private static Refusal notABackup(Path backup, String detail) {
        return Refusal.of(
                Code.STATE_DAMAGED,
                backup + " is not a whole backup of Belfry's: " + detail + ". Nothing has changed.",
                "Name a file that belfry backup wrote, unpacked if it has since been compressed.");
    }
}
