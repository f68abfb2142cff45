package dev.belfry.store.revisions;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.store.publish.Place;
import dev.belfry.store.publish.PublishedFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.springframework.stereotype.Component;

/** Finds published settings that are in no revision of the history, as after a database was lost or restored. */
@Component
public final class Unrecorded {
    private final Revisions revisions;
    private final PublishedFiles files;

    Unrecorded(Revisions revisions, PublishedFiles files) {
        this.revisions = revisions;
        this.files = files;
    }

    /** The published revision, if the history has lost it. */
    public OptionalLong lost() {
        // Read the files, then the intent, then the history. An apply that commits meanwhile is then seen in one of the
        // last two, so a caller with no lock does not mistake it for a lost revision.
        long published = files.revision();
        long inFlight = revisions
                .intent()
                .filter(intent -> intent.replaces() == null)
                .map(Revisions.Intent::revision)
                .orElse(0L);
        boolean known =
                published == inFlight || published <= revisions.current().revision();
        return known ? OptionalLong.empty() : OptionalLong.of(published);
    }

    /** Why jobs get settings that are in no revision of the history, if they do. */
    public List<Finding> findings() {
        long newest = revisions.current().revision();
        Place place = files.newest();
        String adopt = "To keep them, run belfry config import --apply " + place.env()
                + ". To replace them, apply others or roll back. Or stop the service, and run belfry restore on a newer backup.";
        List<Finding> findings = new ArrayList<>();
        lost().ifPresent(published -> findings.add(Finding.error(
                Code.HISTORY_LOST,
                "%s holds revision %d, but the history ends at %d. Jobs still get those settings, and nothing proves them."
                        .formatted(place.conf(), published, newest),
                adopt)));
        if (newest == 0 && files.hasBlock()) {
            findings.add(Finding.error(
                    Code.DRIFT_UNRECORDED,
                    place.conf() + " has a block of Belfry's, but the history is empty. Jobs get those settings, and"
                            + " the next apply replaces them.",
                    adopt));
        }
        return findings.stream().map(finding -> finding.inFile(place.conf())).toList();
    }
}
