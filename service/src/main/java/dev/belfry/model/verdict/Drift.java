package dev.belfry.model.verdict;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.model.effective.ShadowingLines;
import dev.belfry.model.ucxconf.PublishedFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * How the published files differ from the revision in force. Lines that others add outside the block are theirs, and
 * count only if they defeat it.
 *
 * @param repairable whether writing the files again would change anything
 */
public record Drift(List<Finding> findings, boolean repairable) {
    private static final int READ_BY_GROUP_OR_OTHERS = 0b000_100_100;

    public static Drift of(Snapshot now) {
        Published published = now.published();
        if (published.revision() == 0 || !published.unrecorded().isEmpty()) {
            return new Drift(published.unrecorded(), false);
        }
        List<Finding> findings = new ArrayList<>();
        published.files().forEach(file -> outOfStep(file, published.revision()).ifPresent(findings::add));
        if (findings.isEmpty()) {
            findings.addAll(now.ofEveryBuild(build -> ShadowingLines.find(published.settings(), build.config())));
        }
        for (PublishedFile file : published.files()) {
            if ((published.modes().getOrDefault(file.path(), READ_BY_GROUP_OR_OTHERS) & READ_BY_GROUP_OR_OTHERS) == 0) {
                findings.add(Finding.error(
                                Code.FILE_NOT_READ,
                                "Other users' jobs get none of the settings, because only its owner may read "
                                        + file.path() + ".",
                                "Run chmod 644 on it, and find what changed its mode.")
                        .inFile(file.path()));
            }
        }
        return new Drift(
                findings, !findings.isEmpty() && published.files().stream().anyMatch(PublishedFile::repairable));
    }

    private static Optional<Finding> outOfStep(PublishedFile file, long revision) {
        boolean conf = file.kind() == PublishedFile.Kind.CONF;
        String fix = "Write it again with belfry rollback " + revision + ", and find what else changes it.";
        Finding finding = switch (file.state()) {
            case IN_STEP -> null;
            case REMOVED ->
                Finding.error(
                        Code.DRIFT_REMOVED,
                        (conf ? "Belfry's block has been removed from " : "Something has removed ") + file.path() + ".",
                        fix);
            case EDITED ->
                Finding.error(
                        Code.DRIFT_EDITED,
                        (conf ? "Belfry's block has been edited in " : "Something has edited ") + file.path() + ".",
                        fix);
            case UNREADABLE ->
                Finding.error(
                        Code.PUBLISH_UNWRITABLE, String.valueOf(file.unreadable()), "Put a plain file in its place.");
        };
        return Optional.ofNullable(finding).map(each -> each.inFile(file.path()));
    }
}
