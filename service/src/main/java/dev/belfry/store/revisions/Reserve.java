package dev.belfry.store.revisions;

import dev.belfry.store.state.DatabaseFile;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Room for forced rollbacks inside the database and its journal. Pages that are freed there stay the database's, so
 * whatever filled the disk cannot take them.
 */
final class Reserve {
    private static final int PIECES = 16;
    private static final int PIECE_BYTES = 64 << 10;

    private final JdbcClient jdbc;
    private final DatabaseFile file;

    Reserve(JdbcClient jdbc, DatabaseFile file) {
        this.jdbc = jdbc;
        this.file = file;
    }

    /** Refills the reserve. It writes nothing if the reserve is already full. */
    void fill() {
        jdbc.sql("""
                        INSERT INTO reserve
                        WITH RECURSIVE piece (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM piece WHERE id < ?)
                        SELECT id, zeroblob(?) FROM piece WHERE id NOT IN (SELECT id FROM reserve)""").params(PIECES, PIECE_BYTES).update();
        if (file.journalBytes() < 2 * PIECE_BYTES) {
            // The journal gets a copy of each page that changes, and keeps the size that it reaches.
            jdbc.sql("UPDATE reserve SET room = randomblob(?) WHERE id <= 2")
                    .param(PIECE_BYTES)
                    .update();
        }
    }

    /** Frees a piece at a time until {@code write} succeeds, so that the rest is there for the next emergency. */
    void spendOn(Runnable write) {
        while (true) {
            try {
                write.run();
                return;
            } catch (DataAccessException noRoom) {
                if (jdbc.sql("DELETE FROM reserve WHERE id = (SELECT max(id) FROM reserve)")
                                .update()
                        == 0) {
                    throw noRoom;
                }
            }
        }
    }
}
