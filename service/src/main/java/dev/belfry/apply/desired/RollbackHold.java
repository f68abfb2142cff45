package dev.belfry.apply.desired;

import dev.belfry.common.text.Digest;
import dev.belfry.model.settings.Settings;
import dev.belfry.store.revisions.Revisions;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Keeps the desired file from undoing a forced rollback, across restarts, until the file's contents change. */
@Component
class RollbackHold {
    /** The desired file's contents, and the revision that was current when they were first seen. */
    private record Seen(String contents, long revision) {}

    private final JdbcClient jdbc;
    private final Revisions revisions;

    RollbackHold(JdbcClient jdbc, Revisions revisions) {
        this.jdbc = jdbc;
        this.revisions = revisions;
    }

    /** Whether a rollback has been forced since the file first had these contents. New contents are recorded. */
    boolean holds(byte[] contents, Settings settings) {
        String digest = Digest.of(contents);
        Seen seen = jdbc.sql("SELECT contents, revision FROM desired_file")
                .query((row, number) -> new Seen(row.getString(1), row.getLong(2)))
                .optional()
                .orElse(null);
        if (seen == null || !seen.contents().equals(digest)) {
            long current = revisions.current().revision();
            // A history from before release 0.3.0 has no record of the file, but shows when it was last applied.
            seen = new Seen(
                    digest, seen == null ? revisions.lastProposed(settings).orElse(current) : current);
            jdbc.sql("INSERT OR REPLACE INTO desired_file VALUES (1, ?, ?)")
                    .params(seen.contents(), seen.revision())
                    .update();
        }
        return revisions.forcedSince(seen.revision());
    }
}
