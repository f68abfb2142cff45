package dev.belfry.store.revisions;

import dev.belfry.common.files.FileStamp;
import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Text;
import dev.belfry.store.standing.StandingFindings;
import dev.belfry.store.state.DatabaseFile;
import java.io.IOException;
import java.util.List;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** Notices a database that is deleted or replaced under the running service, before a revision can vanish with it. */
@Component
public final class DatabaseWatch {
    private static final String SOURCE = "state";

    private final DatabaseFile file;
    private final Revisions revisions;
    private final StandingFindings standing;

    /** The file's stamp when it last held the current revision. While that stays the same, a check needs no query. */
    private String checkedStamp = "";

    private long rewrittenAtRevision = -1;

    DatabaseWatch(DatabaseFile file, Revisions revisions, StandingFindings standing) {
        this.file = file;
        this.revisions = revisions;
        this.standing = standing;
    }

    /** Writes a deleted database again, and refuses if a new revision would not be kept. Returns any warning. */
    public synchronized List<Finding> check() {
        List<Finding> findings = look();
        standing.report(SOURCE, findings);
        if (Finding.anyError(findings)) {
            throw new Refusal(Refusal.Kind.UNAVAILABLE, findings);
        }
        return findings;
    }

    @EventListener(ContextClosedEvent.class)
    synchronized void lastLook() {
        look();
    }

    private List<Finding> look() {
        long current = revisions.current().revision();
        try {
            if (file.hadBeenDeleted()) {
                rewrittenAtRevision = current;
            }
            String stamp = FileStamp.of(file.path());
            if (!stamp.equals(checkedStamp) && (file.isReplaced() || !revisions.holdsCurrent())) {
                return List.of(Finding.error(
                        Code.STATE_UNUSABLE,
                        file.path() + " has been replaced or damaged while the service ran, so it takes no revision.",
                        "Restart the service. The published settings stay in force if they are newer than that file."));
            }
            checkedStamp = stamp;
        } catch (IOException e) {
            return List.of(Finding.error(
                    Code.STATE_UNUSABLE,
                    file.path() + " has been deleted, and cannot be written again: " + Text.cause(e) + ".",
                    "Save the history with belfry backup before the service stops, or make its directory writable."));
        }
        // The warning stays for one more revision. The next apply may be what noticed the deletion, and it must not
        // clear its own warning.
        return rewrittenAtRevision < 0 || current > rewrittenAtRevision + 1
                ? List.of()
                : List.of(Finding.warning(
                        Code.DATABASE_DELETED,
                        file.path() + " was deleted while the service ran. It has been written again, whole.",
                        "Find what deleted it. A restart clears this."));
    }
}
