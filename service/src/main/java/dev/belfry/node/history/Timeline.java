package dev.belfry.node.history;

import dev.belfry.common.text.Json;
import dev.belfry.common.text.Text;
import dev.belfry.store.revisions.Revision;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Stores the newest {@value #KEPT} observations in order with the revisions, and how everything was last seen. While
 * the disk is full, observations wait in memory.
 */
@Component
class Timeline {
    static final int KEPT = 1000;

    private static final Logger LOG = LoggerFactory.getLogger(Timeline.class);

    private record Key(String kind, String subject) {
        Key(Seen seen) {
            this(seen.kind().word(), seen.subject());
        }
    }

    private record Unsaved(long revision, Observation observation) {}

    private final JdbcClient jdbc;
    private final Map<Key, String> lastSeen = new HashMap<>();
    private final Map<Key, String> unsavedValues = new HashMap<>();
    private final Deque<Unsaved> unsaved = new ArrayDeque<>();

    Timeline(JdbcClient jdbc) {
        this.jdbc = jdbc;
        jdbc.sql("SELECT kind, subject, value FROM last_seen").query(row -> {
            lastSeen.put(new Key(row.getString(1), row.getString(2)), row.getString(3));
        });
    }

    /** Remembers what was seen, and gives the value that it had before, or null if it is new. */
    synchronized @Nullable String replace(Seen seen) {
        String before = lastSeen.put(new Key(seen), seen.value());
        if (!seen.value().equals(before)) {
            unsavedValues.put(new Key(seen), seen.value());
        }
        return before;
    }

    /** @param revision the one in force, after which the observation is listed */
    synchronized void add(Observation observation, long revision) {
        unsaved.addLast(new Unsaved(revision, observation));
        if (unsaved.size() > KEPT) {
            unsaved.removeFirst();
        }
    }

    /** Observations are written before the values that they tell of, so a kill can repeat one but not lose it. */
    synchronized void save() {
        try {
            while (!unsaved.isEmpty()) {
                listRevisionsUpTo(unsaved.getFirst().revision());
                jdbc.sql("INSERT INTO timeline (observation) VALUES (?)")
                        .param(Json.MAPPER.writeValueAsString(unsaved.getFirst().observation()))
                        .update();
                unsaved.removeFirst();
                jdbc.sql("""
                        DELETE FROM timeline WHERE id IN
                            (SELECT id FROM timeline WHERE revision IS NULL ORDER BY id DESC LIMIT -1 OFFSET ?)
                        """).param(KEPT).update();
            }
            if (!unsavedValues.isEmpty()) {
                saveValues();
            }
        } catch (DataAccessException e) {
            LOG.debug("What Belfry saw cannot be recorded yet: {}", Text.cause(e));
        }
    }

    /** Newest first. */
    synchronized List<HistoryEntry> before(long id, int limit) {
        save();
        try {
            if (unsaved.isEmpty()) {
                listRevisionsUpTo(Long.MAX_VALUE);
            }
        } catch (DataAccessException e) {
            LOG.debug("The newest revisions cannot be listed yet: {}", Text.cause(e));
        }
        return jdbc.sql("""
                        SELECT id, coalesce(document, 'null'), coalesce(observation, 'null')
                        FROM timeline LEFT JOIN revision ON number = timeline.revision
                        WHERE id < ? ORDER BY id DESC LIMIT ?
                        """)
                .params(id, limit)
                .query((row, number) -> new HistoryEntry(
                        row.getLong(1),
                        Json.MAPPER.readValue(row.getString(2), Revision.class),
                        Json.MAPPER.readValue(row.getString(3), Observation.class)))
                .list();
    }

    /**
     * Saves all the values in one statement. Each statement waits for the disk, and a first start has values for every
     * card.
     */
    private void saveValues() {
        List<List<String>> rows = unsavedValues.entrySet().stream()
                .map(each -> List.of(each.getKey().kind(), each.getKey().subject(), each.getValue()))
                .toList();
        jdbc.sql("INSERT OR REPLACE INTO last_seen SELECT value ->> 0, value ->> 1, value ->> 2 FROM json_each(?)")
                .param(Json.MAPPER.writeValueAsString(rows))
                .update();
        unsavedValues.clear();
    }

    /**
     * Adds the revisions that the timeline lacks. That is put off until an observation follows them or the history is
     * read, so that an apply need not write to this table.
     */
    private void listRevisionsUpTo(long revision) {
        jdbc.sql("""
                INSERT INTO timeline (revision) SELECT number FROM revision
                WHERE committed AND number <= ? AND number > (SELECT coalesce(max(revision), 0) FROM timeline)
                ORDER BY number
                """).param(revision).update();
    }
}
