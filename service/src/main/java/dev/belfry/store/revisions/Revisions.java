package dev.belfry.store.revisions;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Json;
import dev.belfry.model.settings.Settings;
import dev.belfry.store.publish.PublishedFiles;
import dev.belfry.store.state.DatabaseFile;
import dev.belfry.store.state.Schema;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The history in SQLite. A revision is recorded as an intent first, and counts only once it is committed. */
@Component
public final class Revisions {
    /**
     * An apply that has not been committed.
     *
     * @param replaces what was published before it, where that is not the current revision
     */
    public record Intent(long revision, PublishedFiles.@Nullable Contents replaces) {}

    private final JdbcClient jdbc;
    private final Reserve reserve;
    private final Path path;
    private volatile Revision current;
    private volatile Optional<Intent> intent;

    Revisions(JdbcClient jdbc, DatabaseFile file) {
        this.jdbc = jdbc;
        this.reserve = new Reserve(jdbc, file);
        long newest = jdbc.sql("SELECT number FROM revision WHERE committed ORDER BY number DESC LIMIT 1")
                .query(Long.class)
                .optional()
                .orElse(0L);
        this.path = file.path();
        this.current = get(newest);
        this.intent = jdbc.sql("SELECT number, coalesce(replaces, 'null') FROM revision WHERE number > ?")
                .param(newest)
                .query((row, number) -> new Intent(
                        row.getLong(1), Json.MAPPER.readValue(row.getString(2), PublishedFiles.Contents.class)))
                .optional();
    }

    /** The revision in force. It is held in memory, so this never waits for the database. */
    public Revision current() {
        return current;
    }

    public Revision get(long number) {
        if (number == 0) {
            return Revision.INITIAL;
        }
        return jdbc.sql(
                        "SELECT json_set(document, '$.proof', json(proof)) FROM revision WHERE committed AND number = ?")
                .param(number)
                .query((row, at) -> readWhole(row.getString(1), number))
                .optional()
                .orElseThrow(() -> Refusal.Kind.NOT_FOUND.refusal(
                        Code.NOT_FOUND, "There is no revision " + number + ".", "belfry history lists them."));
    }

    /** Newest first, without their proofs. */
    public List<Revision> before(long number, int limit) {
        return jdbc.sql("SELECT document FROM revision WHERE committed AND number < ? ORDER BY number DESC LIMIT ?")
                .params(number, limit)
                .query(Revisions::read)
                .list();
    }

    /** The latest revision that brought in these settings without force. */
    public Optional<Long> lastProposed(Settings settings) {
        return jdbc.sql("""
                        SELECT number FROM revision
                        WHERE committed AND document ->> 'settingsDigest' = ? AND NOT document ->> 'forced'
                        ORDER BY number DESC LIMIT 1""").param(settings.digest()).query(Long.class).optional();
    }

    /** Whether any revision after {@code number} is a forced rollback. */
    public boolean forcedSince(long number) {
        return jdbc.sql(
                        "SELECT EXISTS (SELECT 1 FROM revision WHERE committed AND number > ? AND document ->> 'forced')")
                .param(number)
                .query(Boolean.class)
                .single();
    }

    /** Records that {@code next} is about to be published. A forced revision may use the reserve. */
    public void intend(Revision next, PublishedFiles.@Nullable Contents replaces) {
        ObjectNode document = Json.MAPPER.valueToTree(next);
        JsonNode proof = document.remove("proof");
        Runnable insert = () -> {
            dropIntent();
            jdbc.sql("INSERT INTO revision (number, committed, document, proof, replaces) VALUES (?, FALSE, ?, ?, ?)")
                    .params(next.revision(), document.toString(), String.valueOf(proof))
                    .param(replaces == null ? null : Json.MAPPER.writeValueAsString(replaces))
                    .update();
        };
        try {
            if (next.forced()) {
                reserve.spendOn(insert);
            } else {
                insert.run();
            }
        } catch (DataAccessException e) {
            // The insert can fail at its last sync and still leave the row in the file.
            dropIntent();
            throw e;
        }
        intent = Optional.of(new Intent(next.revision(), replaces));
    }

    public void commit(Revision next) {
        jdbc.sql("UPDATE revision SET committed = TRUE WHERE number = ?")
                .param(next.revision())
                .update();
        current = next;
        intent = Optional.empty();
    }

    /** The apply that is between recording its intent and committing, or that stopped there. Never waits. */
    public Optional<Intent> intent() {
        return intent;
    }

    /**
     * Deletes the intent, even if its row is marked committed. When a commit fails at its last sync, the apply is
     * refused, but the change may have reached the file.
     */
    public void dropIntent() {
        jdbc.sql("DELETE FROM revision WHERE number > ? AND (NOT committed OR number = ?)")
                .params(current.revision(), intent.map(Intent::revision).orElse(0L))
                .update();
        intent = Optional.empty();
    }

    /** Sets room aside for forced revisions. */
    public void reserveRoom() {
        reserve.fill();
    }

    /** False once something has written another database over this one. */
    boolean holdsCurrent() {
        Revision expected = current;
        try {
            return Objects.equals(get(expected.revision()).createdAt(), expected.createdAt());
        } catch (Refusal | DataAccessException gone) {
            return false;
        }
    }

    /** Refuses settings that this release can read only in part, since it would publish the rest under their number. */
    private Revision readWhole(String document, long number) {
        JsonNode stored = Json.MAPPER.readTree(document);
        try {
            Json.MAPPER
                    .readerFor(Settings.class)
                    .with(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                    .readValue(stored.path("settings"));
        } catch (DatabindException unknown) {
            throw Schema.tooNew(path, "revision " + number + " has settings that this release does not know");
        }
        return Json.MAPPER.treeToValue(stored, Revision.class);
    }

    private static Revision read(ResultSet row, int number) throws SQLException {
        return Json.MAPPER.readValue(row.getString(1), Revision.class);
    }
}
