package dev.belfry.store.revisions;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Refusal;
import org.jspecify.annotations.Nullable;

/**
 * The revision that a rollback restores when its caller names none.
 *
 * @param current the history's newest revision, to send as If-Match so that a later apply is not undone unseen
 * @param undoesRollback whether the current revision was itself a rollback, so that restoring the target undoes it
 * @param furtherBack the revision before the one that such a rollback restored; null if there is none
 */
public record RollbackTarget(
        long revision,
        long current,
        boolean undoesRollback,
        @Nullable Long furtherBack) {
    /** Throws a {@link Refusal} if the history is empty. */
    static RollbackTarget choose(Revisions revisions, boolean publishedIsLost) {
        Revision current = revisions.current();
        long newest = current.revision();
        if (newest == 0) {
            throw Refusal.Kind.NOT_FOUND.refusal(
                    Code.NOT_FOUND,
                    publishedIsLost ? "The history has been lost." : "Nothing has been applied yet.",
                    publishedIsLost ? "belfry rollback 0 sets nothing." : "There is no revision to go back to.");
        }
        if (publishedIsLost) {
            // The published revision is later than any in the history, so the history's newest is one step back.
            return new RollbackTarget(newest, newest, false, null);
        }
        Long restored = current.restoredFrom();
        Long furtherBack = restored == null || restored == 0 ? null : before(revisions, restored);
        return new RollbackTarget(before(revisions, newest), newest, restored != null, furtherBack);
    }

    /** The previous revision is looked up, because the numbers have a gap where revisions were lost. */
    private static long before(Revisions revisions, long number) {
        return revisions.before(number, 1).stream()
                .mapToLong(Revision::revision)
                .findFirst()
                .orElse(0);
    }
}
