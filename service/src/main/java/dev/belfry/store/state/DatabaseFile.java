package dev.belfry.store.state;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import dev.belfry.common.files.WholeFile;
import dev.belfry.common.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.sqlite.SQLiteConfig;

/** The database's connections, and the file under them, which someone may delete or replace while the service runs. */
public final class DatabaseFile extends DelegatingDataSource implements AutoCloseable {
    private final HikariDataSource pool;
    private final Path path;

    /** The device and inode that are open. No other file can get them while they are. */
    private Object identity;

    private boolean wasDeleted;

    DatabaseFile(HikariDataSource pool, Path path) throws IOException {
        super(pool);
        this.pool = pool;
        this.path = path;
        this.identity = identity();
    }

    @Override
    public Connection getConnection() throws SQLException {
        try {
            writeAgainIfDeleted();
        } catch (IOException reportedByTheWatch) {
            // The open file can still be read, and SQLite refuses to write to it.
        }
        return pool.getConnection();
    }

    public Path path() {
        return path;
    }

    /** Whether the name now belongs to another file than the one that is open. */
    public synchronized boolean isReplaced() throws IOException {
        return !identity.equals(identity());
    }

    /** Whether the file has been deleted since the last call. If it has, it is there again by now. */
    public synchronized boolean hadBeenDeleted() throws IOException {
        writeAgainIfDeleted();
        boolean deleted = wasDeleted;
        wasDeleted = false;
        return deleted;
    }

    /** Writes a deleted database again from the open connection, which can still read all of it. */
    private synchronized void writeAgainIfDeleted() throws IOException {
        if (Files.exists(path)) {
            return;
        }
        try (Connection connection = pool.getConnection()) {
            // SQLite refuses to read while a journal exists with no database beside it. Between commits the journal
            // holds nothing, so it can be deleted.
            Files.deleteIfExists(journal());
            try (WholeFile copy = WholeFile.stage(path, new byte[0], WholeFile.PRIVATE)) {
                copy(connection, copy.staged());
                copy.sync();
                copy.commit();
            }
            identity = identity();
            wasDeleted = true;
            pool.evictConnection(connection);
        } catch (SQLException e) {
            throw new IOException(Text.cause(e), e);
        }
    }

    /** Fills an empty file with the database as it is at one moment, less the reserve and any apply in flight. */
    public void backUp(Path empty) throws IOException {
        try {
            try (Connection connection = getConnection()) {
                copy(connection, empty);
            }
            try (Connection backup = new SQLiteConfig().createConnection("jdbc:sqlite:" + empty.toUri());
                    Statement statement = backup.createStatement()) {
                statement.executeUpdate("DELETE FROM revision WHERE NOT committed; DELETE FROM reserve; VACUUM");
            }
        } catch (SQLException e) {
            throw new IOException(Text.cause(e), e);
        }
    }

    /** How much a commit can put in the rollback journal with no new room. */
    public long journalBytes() {
        return journal().toFile().length();
    }

    @Override
    public void close() {
        pool.close();
    }

    private Path journal() {
        return Path.of(path + "-journal");
    }

    private static void copy(Connection connection, Path empty) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement("VACUUM INTO ?")) {
            statement.setString(1, empty.toString());
            statement.execute();
        }
    }

    private Object identity() throws IOException {
        return requireNonNull(
                Files.readAttributes(path, BasicFileAttributes.class).fileKey());
    }
}
