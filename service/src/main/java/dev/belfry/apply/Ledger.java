package dev.belfry.apply;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Text;
import dev.belfry.node.history.Observer;
import dev.belfry.store.publish.Draft;
import dev.belfry.store.publish.PublishedFiles;
import dev.belfry.store.revisions.DatabaseWatch;
import dev.belfry.store.revisions.Revision;
import dev.belfry.store.revisions.Revisions;
import dev.belfry.store.revisions.Unrecorded;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.stereotype.Component;

/**
 * Keeps the published files and the history in step. An apply records its intent, renames the files into place, and
 * commits the revision. If that is cut short, the files are rewritten from the database. The exception is files that
 * name a later revision than the database knows: that revision was acknowledged and the database has lost it, so the
 * files are kept.
 */
@Component
public final class Ledger {
    private static final Logger LOG = LoggerFactory.getLogger(Ledger.class);

    private final Revisions revisions;
    private final DatabaseWatch database;
    private final PublishedFiles files;
    private final Unrecorded unrecorded;
    private final Observer observer;

    /** Whether the last attempt to set disk space aside for forced rollbacks succeeded. */
    private volatile boolean reserved = true;

    Ledger(
            Revisions revisions,
            DatabaseWatch database,
            PublishedFiles files,
            Unrecorded unrecorded,
            Observer observer) {
        this.revisions = revisions;
        this.database = database;
        this.files = files;
        this.unrecorded = unrecorded;
        this.observer = observer;
    }

    /**
     * Refuses a partial change while the published revision is lost. It would be merged into the history's older
     * settings, and bring them back.
     */
    void refuseIfLost() {
        if (unrecorded.lost().isPresent()) {
            throw new Refusal(Refusal.Kind.REFUSED, unrecorded.findings());
        }
    }

    void publish(Revision next, Draft draft) {
        database.check();
        if (revisions.intent().isPresent()) {
            // An earlier apply failed and could not be undone. Undo it before its intent is replaced, or its files
            // would be taken for a revision that the history has lost.
            republish(next.forced());
        }
        boolean recorded =
                revisions.current().revision() > 0 && unrecorded.lost().isEmpty();
        revisions.intend(next, recorded ? null : files.contents().orElse(null));
        orRecover(() -> {
            Draft numbered = files.numbered(draft, next.settings(), next.revision());
            if (next.forced()) {
                numbered.writeUrgently();
            } else {
                numbered.write();
            }
        });
    }

    void record(Revision next) {
        orRecover(() -> revisions.commit(next));
        LOG.info("Revision {} is live: {}", next.revision(), next.settings().variables());
        files.adoptWritten();
        reserveRoom();
    }

    /**
     * Writes the current revision, which has just been proved again, to the newly configured places that have not had
     * one yet. Returns whether there were any.
     */
    boolean publishInWaitingPlaces() {
        Revision current = revisions.current();
        if (current.revision() == 0
                || files.places().waiting().isEmpty()
                || unrecorded.lost().isPresent()) {
            return false;
        }
        files.checkWritable();
        files.draftWaiting(current.settings(), current.revision()).write();
        files.adoptWritten();
        reserveRoom();
        return true;
    }

    private void orRecover(Runnable step) {
        try {
            step.run();
        } catch (Refusal | DataAccessException failure) {
            // After a conflict nothing has been renamed, and the other writer must be left alone.
            if (failure instanceof Refusal refusal && refusal.findings().get(0).is(Code.PUBLISH_CONFLICT)) {
                revisions.dropIntent();
            } else {
                recover();
            }
            throw failure;
        }
    }

    /**
     * Writes the files again as they were last acknowledged. Returns whether they had to change.
     *
     * @param urgent whether the reserve may be used, as it is to undo an apply that was cut off
     */
    boolean republish(boolean urgent) {
        Revision current = revisions.current();
        Revisions.Intent intent = revisions.intent().orElse(null);
        if (intent == null) {
            files.adoptWritten();
        } else {
            files.withdrawFromWaiting(intent.revision());
        }
        boolean changed;
        if (files.revision() > (intent == null ? current.revision() : intent.revision())) {
            changed = false;
        } else if (intent != null && intent.replaces() != null) {
            changed = files.redraft(intent.replaces()).writeUrgently();
        } else if (current.revision() > 0) {
            Draft draft = files.redraft(current.settings(), current.revision());
            changed = (urgent || intent != null) ? draft.writeUrgently() : draft.write();
        } else {
            // With no history, remove a block only if an unfinished apply of ours wrote it.
            changed = intent != null && files.withdraw();
        }
        if (intent != null) {
            database.check();
            revisions.dropIntent();
        }
        return changed;
    }

    /** Recovers at start. A hand edit that was made while the service was down is recorded before it is overwritten. */
    void open() {
        Revision current = revisions.current();
        if (current.revision() > 0
                && revisions.intent().isEmpty()
                && unrecorded.lost().isEmpty()) {
            observer.beforeRepair(files.compare(current.settings(), current.revision()), current.revision());
        }
        recover();
        reserveRoom();
    }

    /** Writes a deleted database again, and refills the reserve. While all is well, it costs a few calls of stat. */
    void checkDatabaseAndReserve() {
        // A database that has just been restored from its open file has no journal yet. The journal is part of the
        // reserve, so refill that too.
        if (!database.check().isEmpty() || !reserved) {
            reserveRoom();
        }
    }

    /** As {@link #republish}, but a failure leaves the intent in place for the next attempt. */
    private void recover() {
        try {
            if (republish(false)) {
                LOG.info("Wrote {} again, as it was last acknowledged.", files.conf());
            }
        } catch (Refusal | DataAccessException e) {
            LOG.error(
                    "{} may not match revision {}: {}",
                    files.conf(),
                    revisions.current().revision(),
                    Text.cause(e));
        }
    }

    private void reserveRoom() {
        try {
            files.recordPlaces();
            // Until there is a revision, there is nothing to roll back.
            if (revisions.current().revision() > 0) {
                revisions.reserveRoom();
                files.reserveRoom();
            }
            reserved = true;
        } catch (IOException | DataAccessException e) {
            if (reserved) {
                LOG.warn("The room for forced rollbacks cannot be made whole yet: {}", Text.cause(e));
            }
            reserved = false;
        }
    }
}
