package dev.belfry.store.state;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Refusal;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Stream;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

/** Keeps this release away from a database that a later one wrote, which Flyway would open without a word. */
public final class Schema {
    private Schema() {}

    /** Refuses a database that has had a migration which this release lacks. {@code file} names it in the refusal. */
    static void refuseIfNewer(Connection database, Path file) throws SQLException, IOException {
        try (ResultSet tables = database.getMetaData().getTables(null, null, "flyway_schema_history", null)) {
            if (!tables.next()) {
                return;
            }
        }
        try (Statement statement = database.createStatement();
                ResultSet newest =
                        statement.executeQuery("SELECT max(CAST(version AS REAL)) FROM flyway_schema_history")) {
            int known = newestKnown();
            if (newest.next() && newest.getDouble(1) > known) {
                throw tooNew(file, "its schema is newer than this release's, which is " + known);
            }
        }
    }

    public static Refusal tooNew(Path file, String evidence) {
        return Refusal.of(
                Code.STATE_TOO_NEW,
                "A later release of Belfry wrote " + file + ": " + evidence + ". Nothing has been changed.",
                "Install that release again. Or use belfry restore on a backup from before the upgrade.");
    }

    private static int newestKnown() throws IOException {
        return Stream.of(new PathMatchingResourcePatternResolver().getResources("classpath:db/migration/V*__*.sql"))
                .map(script -> String.valueOf(script.getFilename()))
                .mapToInt(name -> Integer.parseInt(name.substring(1, name.indexOf('_'))))
                .max()
                .orElseThrow();
    }
}
