package dev.belfry.store.state;

import com.zaxxer.hikari.HikariDataSource;
import dev.belfry.common.files.WholeFile;
import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteOpenMode;

/** Opens {@code STATE/belfry.db}, and refuses one that is damaged, or from a later release, before anything can write to it. */
@Configuration(proxyBeanMethods = false)
class Database {
    @Bean
    DatabaseFile dataSource(StateDirectory state) throws IOException {
        Path file = state.resolve(StateLocations.DATABASE_FILE);
        SQLiteConfig config = new SQLiteConfig();
        // Unlike with a write-ahead log, the file alone holds each commit, and SQLite refuses to write to one that has
        // been deleted. The journal is kept between commits, so that it needs no new room on a full disk.
        config.setJournalMode(SQLiteConfig.JournalMode.PERSIST);
        config.resetOpenMode(SQLiteOpenMode.CREATE);
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        SQLiteDataSource sqlite = new SQLiteDataSource(config);
        sqlite.setUrl("jdbc:sqlite:" + file.toUri());
        check(sqlite, file);

        HikariDataSource pool = new HikariDataSource();
        pool.setDataSource(sqlite);
        pool.setMaximumPoolSize(1);
        pool.setMaxLifetime(0);
        pool.setKeepaliveTime(0);
        return new DatabaseFile(pool, file);
    }

    private static void check(SQLiteDataSource sqlite, Path file) {
        try {
            if (!Files.exists(file)) {
                Files.createFile(file, PosixFilePermissions.asFileAttribute(WholeFile.PRIVATE));
            }
            try (Connection connection = sqlite.getConnection();
                    Statement statement = connection.createStatement();
                    ResultSet verdict = statement.executeQuery("PRAGMA quick_check(1)")) {
                if (verdict.next() && !verdict.getString(1).equals("ok")) {
                    throw damaged(file, verdict.getString(1));
                }
                Schema.refuseIfNewer(connection, file);
            }
        } catch (SQLException e) {
            boolean damaged = e.getErrorCode() == SQLiteErrorCode.SQLITE_CORRUPT.code
                    || e.getErrorCode() == SQLiteErrorCode.SQLITE_NOTADB.code;
            throw damaged ? damaged(file, Text.cause(e)) : unusable(file, e);
        } catch (IOException e) {
            throw unusable(file, e);
        }
    }

    private static Refusal damaged(Path file, String detail) {
        return Refusal.of(
                Code.STATE_DAMAGED,
                "The history in " + file + " is damaged: " + Text.printable(detail)
                        + ". The published file is untouched.",
                "Put a backup in its place with belfry restore. Or move it aside and start again: the published"
                        + " settings stay in force, and belfry status says how to adopt them.");
    }

    private static Refusal unusable(Path file, Exception cause) {
        return Refusal.of(
                Code.STATE_UNUSABLE,
                "Cannot open " + file + ": " + Text.cause(cause) + ".",
                "Make the state directory writable, with free space.");
    }
}
