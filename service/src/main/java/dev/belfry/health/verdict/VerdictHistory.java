package dev.belfry.health.verdict;

import static java.util.Objects.requireNonNull;

import dev.belfry.common.text.Json;
import dev.belfry.model.verdict.Verdict;
import dev.belfry.model.verdict.VerdictChange;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The newest {@value #KEPT} changes of the verdict's outcome. While the disk is full, they wait in memory. */
@Component
class VerdictHistory {
    static final int KEPT = 1000;

    private final JdbcClient jdbc;
    private final Deque<VerdictChange> unsaved = new ArrayDeque<>();
    private Optional<VerdictChange> last;

    VerdictHistory(JdbcClient jdbc) {
        this.jdbc = jdbc;
        this.last = before(Long.MAX_VALUE, 1).stream().findFirst();
    }

    synchronized Optional<VerdictChange> last() {
        return last;
    }

    /** Records the verdict if its outcome is new. Throws if something is still to be saved. */
    synchronized void note(Verdict verdict) {
        Verdict.Outcome previous = last.map(VerdictChange::outcome).orElse(Verdict.Outcome.UNKNOWN);
        if (verdict.outcome() != previous) {
            long id = last.map(VerdictChange::id).orElse(0L) + 1;
            unsaved.addFirst(new VerdictChange(
                    id,
                    requireNonNull(verdict.since()),
                    verdict.outcome(),
                    previous,
                    verdict.revision(),
                    verdict.simulated(),
                    verdict.cause()));
            unsaved.removeIf(change -> change.id() <= id - KEPT);
            last = Optional.of(unsaved.getFirst());
        }
        while (!unsaved.isEmpty()) {
            VerdictChange oldest = unsaved.getLast();
            jdbc.sql("INSERT OR REPLACE INTO verdict (id, document) VALUES (?, ?)")
                    .params(oldest.id(), Json.MAPPER.writeValueAsString(oldest))
                    .update();
            unsaved.removeLast();
            jdbc.sql("DELETE FROM verdict WHERE id <= ?")
                    .param(oldest.id() - KEPT)
                    .update();
        }
    }

    /** Newest first. */
    final synchronized List<VerdictChange> before(long id, int limit) {
        List<VerdictChange> saved = jdbc.sql("SELECT document FROM verdict WHERE id < ? ORDER BY id DESC LIMIT ?")
                .params(id, limit)
                .query((row, number) -> Json.MAPPER.readValue(row.getString(1), VerdictChange.class))
                .list();
        return Stream.concat(unsaved.stream().filter(change -> change.id() < id), saved.stream())
                .limit(limit)
                .toList();
    }
}
